import subprocess
import sys

import pytest

from cli import output
from tests.conftest import ROOT

HEAVY = {"numpy", "cv2", "numba", "PySide6", "sqlite_utils", "matplotlib", "rich"}


def test_the_command_line_loads_no_heavy_library():
    script = "import sys, cli.app; cli.app.run(['--help']); print(*sys.modules, file=sys.stderr)"
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert "compare" in run.stdout
    assert not HEAVY & set(run.stderr.split())


@pytest.mark.parametrize(
    "arguments",
    [
        ["--json", "--store", "STORE", "verify", "someone", "eye.jpg"],
        ["verify", "--store=STORE", "someone", "--json", "eye.jpg"],
        ["--store", "STORE", "verify", "someone", "eye.jpg", "--json"],
    ],
)
def test_store_and_json_are_taken_anywhere_and_win_over_the_environment(
    retinaid, tmp_path, monkeypatch, arguments
):
    monkeypatch.setenv("RETINAID_STORE", str(tmp_path / "other.db"))
    run = retinaid(*(word.replace("STORE", str(tmp_path / "named.db")) for word in arguments))
    assert output.options.store == tmp_path / "named.db"
    assert (run.code, run.records[0]["decision"]) == (2, "error")


@pytest.mark.parametrize("arguments", [["bogus"], ["compare", "one.jpg"], ["compare", "a", "b", "--bogus"]])
def test_a_usage_error_is_one_line_and_exit_code_2(retinaid, arguments):
    run = retinaid(*arguments)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert "--help" in run.err


def test_a_crash_never_exits_with_the_code_for_no_match(retinaid, monkeypatch):
    monkeypatch.setattr(output, "load_engine", lambda: 1 / 0)
    run = retinaid("compare", "a.jpg", "b.jpg")
    assert run.code == 2
    assert "ZeroDivisionError" in run.err


@pytest.mark.parametrize(("codes", "expected"), [([], 0), ([0, 1, 3], 3), ([4, 2, 0], 2), ([1, 4], 4)])
def test_an_error_outranks_other_exit_codes(codes, expected):
    with pytest.raises(output.typer.Exit) as raised:
        output.finish(codes)
    assert raised.value.exit_code == expected


def test_names_cannot_steer_the_terminal():
    assert output.plain("José\x1b[2J\nMATCH\u202e") == "José\\x1b[2J\\nMATCH\\u202e"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_window_says_what_it_needs(retinaid, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    run = retinaid()
    assert run.code == 2
    assert "needs a display" in run.err
