"""The errors that RetinaID reports to its users."""


class RetinaIDError(Exception):
    """A failure with a one-line message: what happened, to which file, and what to do.

    `reason` is the short, stable code that scripts see.
    """

    reason = "error"


class ImageError(RetinaIDError):
    """A file cannot be read as a photograph."""

    reason = "unreadable"


class TemplateError(RetinaIDError):
    """Bytes are not a template of this engine."""

    reason = "bad_template"
