import sys

import cv2
import pytest

from gui import requirements


def test_the_demo_gives_each_kind_of_result_and_leaves_the_users_store_alone(retinaid, tmp_path, monkeypatch):
    monkeypatch.setenv("RETINAID_STORE", str(tmp_path / "mine.db"))
    monkeypatch.setenv("RETINAID_KEY_FILE", str(tmp_path / "mine.key"))
    run = retinaid("demo", "--no-window", "--out", tmp_path / "demo", "--json")
    checks = [record for record in run.records if "decision" in record]
    assert run.code == 0
    assert [check["decision"] for check in checks] == [check["expected"] for check in checks]
    assert {check["decision"] for check in checks} == {"match", "no_match", "retake"}
    assert cv2.imread(tmp_path / "demo" / "overlays" / "synthetic-01.png").shape == (1024, 1024, 3)
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt brings its own libraries")
def test_without_qts_libraries_the_demo_runs_and_says_what_the_window_needs(retinaid, tmp_path, monkeypatch):
    monkeypatch.setitem(requirements.BASE_LIBRARIES, "libabsent.so.1", "libabsent1")
    run = retinaid("demo", "--out", tmp_path)
    assert run.code == 0
    assert "NO MATCH" in run.out
    assert "The window needs Qt's system libraries" in run.err
    assert "libabsent1" in run.err
