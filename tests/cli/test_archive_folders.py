"""Every command that takes a folder of photographs accounts for all that is in it."""

import os
import shutil
from pathlib import Path

import pytest

from engine.capture.files import find_photographs
from engine.documents.tables import read_table
from enrollment_db import read_import_folders


@pytest.fixture
def archive(tmp_path, photograph, monkeypatch):
    """No mode keeps root out of a folder, so the system's refusal to list one named `shut` is played."""
    for name, seed in ("a/eye.jpg", 1), ("a/shut/eye.jpg", 2), ("shut/eye.jpg", 3):
        (file := tmp_path / "archive" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photograph(seed), file)
    scandir = os.scandir

    def refusing(path):
        if Path(str(path)).name == "shut":
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    return tmp_path / "archive"


def test_trace_reports_a_folder_that_it_cannot_list_and_goes_on(retinaid, archive, tmp_path):
    run = retinaid("trace", archive, "--out", tmp_path / "out", "--format", "json")

    rows = read_table(tmp_path / "out" / "summary.csv", ["source", "flag"])
    assert [(Path(row["source"]), row["flag"]) for row in rows] == [
        (archive / "a" / "eye.jpg", ""),
        (archive / "a" / "shut", "unreadable"),
        (archive / "shut", "unreadable"),
    ]
    assert (run.code, run.err.count("shut cannot be opened: Permission denied")) == (2, 2)


def test_a_cross_check_does_not_call_such_an_archive_clean(retinaid, archive, tmp_path):
    run = retinaid("crosscheck", archive, "--out", tmp_path / "out", "--json")

    assert run.code == 1
    assert "cannot be listed" in retinaid("crosscheck", archive / "shut", "--out", tmp_path / "out").err
    assert [(each["kind"], each["subject"], each["message"]) for each in run.records] == [
        ("unfit", subject, "It cannot be opened: Permission denied.") for subject in ("a", "shut")
    ]


def test_an_import_has_a_row_to_refuse_for_such_a_folder(archive):
    assert [(row.subject, row.file.name) for row in read_import_folders(archive)] == [
        ("a", "eye.jpg"),
        ("a", "shut"),
        ("shut", "shut"),
    ]


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege there")
def test_links_are_followed_but_not_in_circles_and_a_broken_one_is_reported(tmp_path):
    for name in "archive", "elsewhere":
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere" / "eye.jpg").touch()
    for link, target in ("archive/a", "elsewhere"), ("elsewhere/back", "archive"), ("archive/b", "unmounted"):
        (tmp_path / link).symlink_to(tmp_path / target)

    assert find_photographs(tmp_path / "archive") == [tmp_path / "archive/a/eye.jpg", tmp_path / "archive/b"]


def test_traces_that_were_exported_into_an_archive_are_no_photographs(retinaid, photograph, tmp_path):
    (tmp_path / "archive" / "a").mkdir(parents=True)
    shutil.copy(photograph(1), tmp_path / "archive" / "a" / "eye.jpg")
    retinaid("trace", tmp_path / "archive", "--out", tmp_path / "archive")

    assert (tmp_path / "archive" / "a" / "eye.png").exists()
    assert retinaid("crosscheck", tmp_path / "archive", "--out", tmp_path / "out").code == 0
    assert [row.file.name for row in read_import_folders(tmp_path / "archive")] == ["eye.jpg"]


def test_a_destination_that_cannot_be_written_is_one_error(retinaid, photograph, tmp_path):
    (tmp_path / "file").touch()

    run = retinaid("trace", photograph(1), photograph(2), "--out", tmp_path / "file" / "out", "--json")

    assert (run.code, [each["reason"] for each in run.records]) == (2, ["export_failed"])


def test_one_photograph_is_no_archive(retinaid, photograph, tmp_path):
    assert "is one photograph" in retinaid("crosscheck", photograph(1), "--out", tmp_path).err
