"""The built wheel, installed, and used from a folder whose own modules have the packages' names."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from engine.library.build_hook import PACKAGES, with_moved_imports
from tests.conftest import ROOT

PROGRAM = """
import json, sys, cv2
import engine

cv2.setNumThreads(3)
path = list(sys.path)
import retinaid

analysis = retinaid.extract(sys.argv[1])
result = retinaid.compare(sys.argv[2], analysis)
import cli

print(json.dumps({
    "file": retinaid.__file__,
    "decision": result.decision,
    "found": [bool(analysis.disc), len(analysis.vessels) > 20, len(analysis.branches) > 5],
    "owners": [engine.OWNER, cli.OWNER],
    "threads": cv2.getNumThreads(),
    "same_path": sys.path == path,
    "qt": "PySide6" in sys.modules,
}))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, pytestconfig):
    """Always the same folder, so that its kernels are compiled once."""
    built, folder = tmp_path_factory.mktemp("wheel"), pytestconfig.cache.mkdir("wheel") / "site"
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", built], cwd=ROOT, check=True
    )
    options = ["--no-deps", "--no-index", "--no-compile", "--quiet", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *built.iterdir()], check=True)
    return folder


@pytest.fixture
def python(site, tmp_path):
    for name in PACKAGES:
        (tmp_path / f"{name}.py").write_text("OWNER = 'user'")

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_library_works_and_disturbs_nothing(python, site, photograph):
    assert json.loads(python("-c", PROGRAM, photograph(1), photograph(1, 1))) == {
        "file": str(site / "retinaid" / "__init__.py"),
        "decision": "match",
        "found": [True, True, True],
        "owners": ["user", "user"],
        "threads": 3,
        "same_path": True,
        "qt": False,
    }


def test_the_command_works_and_keeps_opencv_to_one_thread(python, photograph, tmp_path):
    script = "import cv2; cv2.setNumThreads(3); import retinaid.__main__ as m; assert m.main() == 0;"
    script += "print(cv2.getNumThreads())"

    out = python("-c", script, "trace", photograph(1), "--out", "traces", "--format", "png")

    assert (tmp_path / "traces" / f"{photograph(1).stem}.png").exists()
    assert out.endswith("\n1\n")


def test_the_wheel_is_one_typed_package_that_imports_no_generic_name(site):
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} - {"bin"} == {"retinaid"}
    assert (site / "retinaid" / "py.typed").exists()
    generic = re.compile(rf"^\s*(from|import) ({'|'.join(PACKAGES)})\b", re.MULTILINE)
    assert not [file for file in site.rglob("*.py") if generic.search(file.read_text("utf-8"))]


@pytest.mark.parametrize(
    ("code", "moved"),
    [
        ("from gui.theme import Tone", "from retinaid.gui.theme import Tone"),
        (
            "é = 1; import engine as e; import cli",
            "é = 1; from retinaid import engine as e; from retinaid import cli",
        ),
        ('import_module(f"engine.lab.{stage}")', 'import_module(f"retinaid.engine.lab.{stage}")'),
        (
            "import click; from . import cli; 'import engine'",
            "import click; from . import cli; 'import engine'",
        ),
    ],
)
def test_imports_move_and_nothing_else(code, moved):
    assert with_moved_imports(code.encode()).decode() == moved


def test_an_import_that_cannot_move_stops_the_build():
    with pytest.raises(SyntaxError, match=r"engine\.batch"):
        with_moved_imports(b"import engine.batch")
