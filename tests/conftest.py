"""Fixtures for every test. No test touches the user's store, settings, keyring or screen."""

import functools
import json
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings
from PySide6.QtCore import QThread

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
# The layer that aborts on parallel kernels called from several threads, which some users have.
os.environ["NUMBA_THREADING_LAYER"] = "workqueue"
# The kernels stay in the user's cache, so that they are compiled once.
os.environ.setdefault("NUMBA_CACHE_DIR", str(platformdirs.user_cache_path("retinaid") / "kernels"))

# Qt takes the first thread it meets for the main one. Were that a worker exporting a PDF, dialogs would hang.
QThread.currentThread()

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("RETINAID_DATA") or ROOT.parent / "shared" / "data")
UNDER_WINE = "WINEPREFIX" in os.environ and sys.platform == "win32"
FOLDER_VARIABLES = (
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "WIN_PD_OVERRIDE_LOCAL_APPDATA",
    "WIN_PD_OVERRIDE_PROGRAMS",
)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def command_line(*words):
    """As a user of this system would type it."""
    return (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)([str(word) for word in words])


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    for name in [name for name in os.environ if name.startswith("RETINAID_")]:
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    for name in FOLDER_VARIABLES:
        monkeypatch.setenv(name, str(home / name.lower()))


@pytest.fixture(params=["signs", "long", *(["extended", "share"] if sys.platform == "win32" else [])])
def awkward_folder(request, tmp_path):
    """With signs that mean something in a URI or a pattern, over 260 characters, or in Windows' own forms."""
    if request.param == "share":
        if "TEST_SHARE" not in os.environ:
            pytest.skip(r"needs a folder such as \\server\share in TEST_SHARE")
        with tempfile.TemporaryDirectory(dir=os.environ["TEST_SHARE"] + os.sep) as folder:
            yield Path(folder)
        return
    if request.param == "long" and UNDER_WINE:
        pytest.skip("Wine 8 cannot resolve a path of over 260 characters")
    extended = "\\\\?\\" if sys.platform == "win32" else ""
    folder = {
        "signs": tmp_path / "Łódź 眼 [1] #2 %41 $HOME",
        "extended": Path(extended + str(tmp_path), "short"),
        "long": Path(extended + str(tmp_path), *["long name " * 9 + "end"] * 3),
    }[request.param]
    folder.mkdir(parents=True)
    yield folder


@pytest.fixture(scope="session")
def real_data():
    if not (DATA / "identity").is_dir():
        pytest.skip(f"needs real photographs: {DATA} has none, and RETINAID_DATA names no other folder")
    return DATA


@pytest.fixture(scope="session")
def photograph(tmp_path_factory):
    """photograph(seed, capture=0, side=None) is the path of a synthetic JPEG that tests share."""
    import cv2

    from engine.lab.synthetic import SyntheticEye

    folder = tmp_path_factory.mktemp("photographs")
    eye = functools.cache(SyntheticEye)

    def make(seed, capture=0, side=None):
        path = folder / f"synthetic-{seed}-{side or 'any'}-{capture}.jpg"
        if not path.exists():
            path.write_bytes(cv2.imencode(".jpg", eye(seed, side).photograph(capture))[1])
        return path

    return make


@dataclass(frozen=True)
class Run:
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def retinaid(capfd):
    """retinaid(*arguments) runs a command in this process."""
    from cli.app import run

    def command(*arguments):
        capfd.readouterr()
        code = run([str(argument) for argument in arguments])
        return Run(code, *capfd.readouterr())

    return command
