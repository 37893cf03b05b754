"""Opening the window, and saying what is missing where Qt would abort or blame the wrong library."""

import ctypes
import os
import sys
from pathlib import Path

from engine.errors import RetinaIDError

PAINTING_PACKAGES = "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core"
WINDOW_PACKAGES = (
    f"{PAINTING_PACKAGES} libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-image0 libxcb-randr0 "
    "libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libx11-xcb1 libxkbcommon-x11-0"
)


class QtUnavailable(RetinaIDError):
    """Qt cannot paint, or cannot open a window, on this computer."""

    reason = "qt_unavailable"


def open_window(store: Path | None) -> int:
    require_qt(display=True)
    from gui.app import run

    return run(store)


def require_qt(display: bool) -> None:
    """Raise QtUnavailable unless Qt can paint overlays and, with `display`, open a window."""
    needs_x11 = display and _uses_x11()
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401

        if needs_x11:
            plugins = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath)
            ctypes.CDLL(f"{plugins}/platforms/libqxcb.so")
    except (ImportError, OSError) as error:
        raise QtUnavailable(
            f"{'The window needs' if display else 'Overlays need'} Qt's system libraries ({error}). "
            f"On Debian or Ubuntu: sudo apt install {WINDOW_PACKAGES if display else PAINTING_PACKAGES}"
        ) from error
    if needs_x11 and not _x11_answers():
        raise QtUnavailable(
            "The window needs a display, and there is none. Start RetinaID from a desktop, "
            "or use its commands: retinaid --help"
        )


def _uses_x11() -> bool:
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    return sys.platform == "linux" and platform == "xcb"


def _x11_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed
