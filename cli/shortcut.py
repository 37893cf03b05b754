"""`retinaid shortcut`: an entry in the system's menu that opens the window, with no console."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

from cli import output
from engine.errors import RetinaIDError

NAME = "RetinaID"
PURPOSE = "Recognize people by their retinal vessels"
PROGRAM = "retinaid-window"
ICON = Path(__file__).parent.parent / "assets" / "icon.svg"
ICON_PIXELS = 512


class NotInstalled(RetinaIDError):
    """RetinaID is being run from its source folder."""

    reason = "not_installed"


def shortcut() -> None:
    """Add RetinaID to the Start menu, or on Linux and macOS to your applications.

    The entry opens the store that --store or RETINAID_STORE names now, or else the default one.
    """
    import platformdirs

    store = output.options.store
    command = [str(installed_program()), *(["--store", str(store.absolute())] if store else [])]
    folder = platformdirs.user_applications_path()
    folder.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        entry = _write_windows_link(folder, command)
    else:
        entry = (write_app_bundle if sys.platform == "darwin" else write_desktop_entry)(folder, command)
    output.result({"shortcut": entry}, f"{NAME} is in the menu. To take it out, delete {entry}")
    if "RETINAID_KEY_FILE" in os.environ:
        output.note("The entry sees RETINAID_KEY_FILE only if it is set for your whole account.")


def installed_program() -> Path:
    """From the installer's own record, since the scripts' folder need not be on the path."""
    from importlib.metadata import distributions

    for distribution in distributions(name="retinaid"):
        for file in distribution.files or []:
            if file.name in (PROGRAM, f"{PROGRAM}.exe"):
                return Path(file.locate()).resolve()
    raise NotInstalled(f"{PROGRAM} is not installed. In RetinaID's folder, run: python -m pip install .")


def write_desktop_entry(folder: Path, command: list[str]) -> Path:
    """By freedesktop.org's Desktop Entry Specification, which escapes the words and then the whole value."""
    words = ('"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"' for word in command)
    fields = {
        "Type": "Application",
        "Name": NAME,
        "Comment": PURPOSE,
        "Exec": " ".join(words),
        "Icon": str(ICON),
        "Terminal": "false",
        "Categories": "Utility;",
        "StartupWMClass": NAME,
    }
    lines = (f"{name}={value}".replace("\\", r"\\").replace("\n", r"\n") for name, value in fields.items())
    entry = folder / "retinaid.desktop"
    entry.write_bytes(os.fsencode("\n".join(["[Desktop Entry]", *lines, ""])))
    return entry


def write_app_bundle(folder: Path, command: list[str]) -> Path:
    bundle = folder / f"{NAME}.app"
    script = bundle / "Contents" / "MacOS" / NAME
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_bytes(os.fsencode(f"#!/bin/sh\nexec {shlex.join(command)}\n"))
    script.chmod(0o755)
    facts = {
        "CFBundleName": NAME,
        "CFBundleIdentifier": "retinaid.window",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": script.name,
        "CFBundleIconFile": _write_icon(bundle / "Contents" / "Resources" / "icon.icns").name,
        # macOS stops an app that opens a camera without giving a reason.
        "NSCameraUsageDescription": "RetinaID photographs the retina to recognize a person.",
    }
    (bundle / "Contents" / "Info.plist").write_bytes(plistlib.dumps(facts))
    return bundle


if sys.platform == "win32":

    def _write_windows_link(folder: Path, command: list[str]) -> Path:
        import platformdirs
        import pythoncom
        from win32com.shell import shell

        link = pythoncom.CoCreateInstance(
            shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
        )
        link.SetPath(command[0])
        link.SetArguments(subprocess.list2cmdline(command[1:]))
        link.SetWorkingDirectory(str(Path.home()))
        link.SetDescription(PURPOSE)
        link.SetIconLocation(str(_write_icon(platformdirs.user_data_path("retinaid") / "icon.ico")), 0)
        entry = folder / f"{NAME}.lnk"
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(entry), True)
        return entry


def _write_icon(file: Path) -> Path:
    """In the format of the file's suffix, at all of its sizes."""
    from PIL import Image
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(ICON_PIXELS, ICON_PIXELS))
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromqimage(reader.read()).save(file)
    return file
