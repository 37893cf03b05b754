"""Each finding's message and action. `{subject}`, `{other}` and the like are filled in."""

from typing import NamedTuple

from engine.crosscheck.findings import Kind

CANNOT_SAY = "The evidence cannot say which"


class FindingText(NamedTuple):
    kind: Kind
    certain: bool
    message: str
    action: str


MISFILED = FindingText(
    Kind.MISFILED, True, "It shows an eye of subject {other}.", "Move it to subject {other}."
)
EITHER_MISFILED = FindingText(
    Kind.MISFILED,
    False,
    f"One eye is filed under {{subject}} and {{other}}, who are two people. {CANNOT_SAY} file is wrong.",
    "Look up whose eye it is in the visits' records, and move the file that is wrong.",
)
MISFILED_OR_TWO_IDS = FindingText(
    Kind.MISFILED,
    False,
    "It shows an eye of subject {other}. It is misfiled, or {subject} and {other} are one person. "
    f"{CANNOT_SAY}.",
    "Compare the two subjects' records. Move it to subject {other}, or merge the ids.",
)
TWO_IDS = FindingText(
    Kind.TWO_IDS,
    True,
    "Subjects {subject} and {other} share an eye, and have none that differ: they are one person.",
    "Confirm it in their records, and merge the ids.",
)
TWO_IDS_OR_MISFILED = FindingText(
    Kind.TWO_IDS,
    False,
    f"{{subject}} and {{other}} share an eye. They are one person, or a file is misfiled. {CANNOT_SAY}.",
    "Compare the two subjects' records. Merge the ids, or move the file that is wrong.",
)
WRONG_SIDE = FindingText(
    Kind.WRONG_SIDE,
    True,
    "It is named or tagged as the other eye, and shows a {side} eye.",
    "Name and tag it as the {side} eye, unless the picture is mirrored or upside down.",
)
EITHER_SIDE = FindingText(
    Kind.WRONG_SIDE,
    False,
    f"One eye is named or tagged as both left and right. {CANNOT_SAY} is wrong.",
    "Correct the wrong one. In an upright picture, a right eye has its disc to the right of its macula.",
)
WRONG_SIDE_OR_STRAY = FindingText(
    Kind.WRONG_SIDE,
    False,
    "It is named or tagged as the other eye, and looks like a {side} eye, but not this subject's. It is "
    f"mirrored, upside down or someone else's. {CANNOT_SAY}.",
    "Compare it with the camera's original. Turn it, or take it out.",
)
COPY = FindingText(Kind.COPY, True, "It is a copy of {other_file}.", "Keep one of the two.")
FOREIGN_COPY = FindingText(
    Kind.COPY,
    True,
    "It is a copy of {other_file}, an eye of subject {other}.",
    "Take it out of subject {subject}.",
)
EITHER_COPY = FindingText(
    Kind.COPY,
    False,
    f"One photograph is filed under {{subject}} and {{other}}. {CANNOT_SAY} file is wrong.",
    "Look up whose eye it is in the visits' records, and take out the file that is wrong.",
)
STRAY = FindingText(
    Kind.STRAY,
    True,
    "It contradicts the eyes of subject {subject}, and matches nobody else.",
    "Take it out of subject {subject}, and look up whose it is.",
)
EITHER_STRAY = FindingText(
    Kind.STRAY,
    False,
    f"It and {{other_file}} cannot both be of {{subject}}, and match nobody else. {CANNOT_SAY} is wrong.",
    "Compare both with a new photograph or with the records, and take out the wrong one.",
)
NOBODYS = FindingText(
    Kind.STRAY, True, "It is filed under no subject, and matches nobody.", "Look up whose it is, and file it."
)
