"""Opening the window. Qt aborts the process when it lacks something, so that is checked first."""

from pathlib import Path

from engine.errors import RetinaIDError


class NoWindow(RetinaIDError):
    """This computer cannot open the window."""

    reason = "no_window"


def open_window(store: Path | None) -> int:
    from gui.requirements import window_problem

    if problem := window_problem():
        raise NoWindow(f"{problem} The commands work without it: retinaid --help")
    from gui.app import run

    return run(store)
