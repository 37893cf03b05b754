"""What the window needs from the system. Qt aborts the process when it lacks something, so ask here first."""

import ctypes
import os
import sys

# Each of Qt's system libraries, with its package on Debian and Ubuntu.
BASE_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _lacking(user: str, libraries: dict[str, str]) -> str | None:
    packages = " ".join(package for library, package in libraries.items() if not _loads(library))
    if not packages:
        return None
    return f"{user} needs Qt's system libraries. On Debian or Ubuntu, run: sudo apt install {packages}"


def _x11_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


def painting_problem() -> str | None:
    """What PNG, SVG and PDF export lack, if anything. They need no display."""
    return _lacking("Drawing an overlay", BASE_LIBRARIES) if sys.platform == "linux" else None


def window_problem() -> str | None:
    """What the window lacks and how to get it, or None if it can open."""
    if sys.platform != "linux":
        return None
    wayland = "wayland" if os.environ.get("WAYLAND_DISPLAY") else ""
    if not (os.environ.get("QT_QPA_PLATFORM") or wayland or "xcb").startswith("xcb"):
        return _lacking("The window", BASE_LIBRARIES)
    lacking = _lacking("The window", BASE_LIBRARIES | X11_LIBRARIES)
    if not (display := os.environ.get("DISPLAY")):
        no_display = "The window needs a display: run RetinaID from a desktop session."
        return f"{no_display} {lacking}" if lacking else no_display
    if lacking or _x11_answers():
        return lacking
    return f"The window cannot connect to display {display}: run RetinaID from a desktop session."
