import configparser
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest
from PIL import Image

from cli import shortcut

CLOSE_AT_ONCE = """
import os, sys, time, gui.app, gui.station.maintenance
def instead(maintenance):
    print("A library's message"), sys.stderr.write("Its warning"), sys.stdin.isatty()
    open(os.environ["SHOWN"], "w").write(str([one.title() for one in gui.app.QApplication.topLevelWindows()]))
    time.sleep(2 * gui.app.SIZED_MS / 1000)  # The welcome form is due as the window closes.
    gui.app.QApplication.closeAllWindows()
gui.station.maintenance.Maintenance.start = instead
sys.stdin = sys.stdout = sys.stderr = None
import main
sys.exit(main.main())
"""


@pytest.fixture(autouse=True)
def _own_menu(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_applications_path", lambda: tmp_path / "menu")


def command_of(entry):
    if entry.suffix == ".lnk":
        import pythoncom
        from win32com.shell import shell

        link = pythoncom.CoCreateInstance(
            shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
        )
        link.QueryInterface(pythoncom.IID_IPersistFile).Load(str(entry))
        with Image.open(link.GetIconLocation()[0]) as icon:
            assert icon.format == "ICO"
        return f'"{link.GetPath(0)[0]}" {link.GetArguments()}'
    if entry.suffix == ".app":
        return shlex.split((entry / "Contents" / "MacOS" / "RetinaID").read_text("utf-8"))[2:]
    return shlex.split(fields_of(entry)["Exec"])


def fields_of(entry):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(entry, "utf-8")
    return parser["Desktop Entry"]


def test_the_entry_starts_the_installed_program_on_the_chosen_store(retinaid, tmp_path, monkeypatch):
    monkeypatch.setenv("RETINAID_KEY_FILE", str(tmp_path / "key"))
    monkeypatch.chdir(tmp_path)
    retinaid("shortcut")
    [made] = retinaid("shortcut", "--store", "north gate.db", "--json").records
    assert [Path(made["shortcut"])] == list((tmp_path / "menu").iterdir())

    command, more = command_of(Path(made["shortcut"])), "settings station=north"
    (elsewhere := tmp_path / "elsewhere").mkdir()
    command = f"{command} {more}" if isinstance(command, str) else command + more.split()
    subprocess.run(command, cwd=elsewhere, check=True)
    assert "north" in retinaid("--store", "north gate.db", "settings").out


def test_the_window_opens_and_closes_with_no_standard_streams(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("RETINAID_KEY_FILE", str(tmp_path / "key"))
    monkeypatch.setenv("SHOWN", str(tmp_path / "shown"))
    subprocess.run([sys.executable, "-c", CLOSE_AT_ONCE], cwd=pytestconfig.rootpath, check=True, timeout=120)
    assert "RetinaID" in (tmp_path / "shown").read_text()


def test_without_an_installation_it_says_how_to_install(retinaid, monkeypatch, tmp_path):
    monkeypatch.setattr(shortcut, "PROGRAM", "no-such-program")
    run = retinaid("shortcut")
    assert (run.code, "pip install ." in run.err, (tmp_path / "menu").exists()) == (2, True, False)


def test_a_desktop_entry_escapes_as_its_specification_says(tmp_path):
    fields = fields_of(shortcut.write_desktop_entry(tmp_path, ["/my apps/run", '50% of $5 "a\\b"']))
    assert fields["Exec"] == r'''"/my apps/run" "50%% of \\$5 \\"a\\\\b\\""'''
    assert fields["Terminal"] == "false"


def test_an_app_bundle_has_its_program_its_icon_and_a_reason_for_the_camera(tmp_path):
    bundle = shortcut.write_app_bundle(tmp_path, ["/my apps/run", "it's"])
    facts = plistlib.loads((bundle / "Contents" / "Info.plist").read_bytes())
    assert facts["NSCameraUsageDescription"]
    assert (bundle / "Contents" / "MacOS" / facts["CFBundleExecutable"]).is_file()
    assert command_of(bundle) == ["/my apps/run", "it's"]
    with Image.open(bundle / "Contents" / "Resources" / facts["CFBundleIconFile"]) as icon:
        assert (icon.format, len(icon.convert("RGB").getcolors(1 << 24)) > 2) == ("ICNS", True)
