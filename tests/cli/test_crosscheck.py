import base64
import html
import re

import cv2
import numpy as np
import pytest

from engine.crosscheck.findings import COLUMNS
from engine.documents.tables import read_table, write_table
from tests.engine.crosscheck.archives import Archive


@pytest.fixture
def archive(tmp_path, photograph):
    return Archive(tmp_path, photograph)


def contents(folder):
    return {
        file: (file.stat().st_mtime_ns, file.is_file() and file.read_bytes()) for file in folder.rglob("*")
    }


def test_a_sound_archive_exits_with_0_and_needs_no_store(retinaid, archive, tmp_path):
    archive.file(a="1R0 1R1", b="2R0")

    run = retinaid("crosscheck", archive.folder, "--out", archive.out, "--store", tmp_path / "store.db")

    assert (run.code, run.out, (tmp_path / "store.db").exists()) == (0, "", False)
    assert read_table(archive.out / "findings.csv", COLUMNS) == []
    assert "Nothing was found" in (archive.out / "report.html").read_text("utf-8")


def test_a_finding_is_in_the_table_and_shown_aligned_and_the_archive_is_unchanged(retinaid, archive):
    turn = cv2.getRotationMatrix2D((512, 512), 9, 1)
    cv2.imwrite(
        odd := archive.path("b/OD.jpg"), cv2.warpAffine(cv2.imread(archive.shot("1R1")), turn, (1024, 1024))
    )
    before = contents(archive.file(a="1R0", b="2R0").folder)

    run = retinaid("crosscheck", archive.folder, "--out", archive.out, "--json")

    (row,), (record,) = read_table(archive.out / "findings.csv", COLUMNS), run.records
    expected = [
        "misfiled",
        str(odd),
        "b",
        str(archive.path("a/OD_1R0.jpg")),
        "a",
        str(record["score"]),
        "yes",
    ]
    assert (run.code, [row[name] for name in COLUMNS[:7]], contents(archive.folder)) == (1, expected, before)
    page = (archive.out / "report.html").read_text("utf-8")
    assert "Move it to subject a." in page
    jpegs = (np.frombuffer(base64.b64decode(text), np.uint8) for text in re.findall('base64,([^"]+)', page))
    greens = (
        cv2.imdecode(jpeg, cv2.IMREAD_COLOR)[110:-110, 110:-110, 1].astype(np.float32) for jpeg in jpegs
    )
    vessels = [(green - cv2.GaussianBlur(green, (0, 0), 5)).ravel() for green in greens]
    assert np.corrcoef(vessels)[0, 1] > 0.7


def test_subjects_ids_stay_text(retinaid, archive, tmp_path):
    formula, markup = "=1+{other}", "<script>alert(1)</script>"
    rows = [(archive.shot("1R0"), markup), (archive.shot("1R1"), formula), (archive.shot("2R0"), formula)]
    write_table(tmp_path / "list.csv", ["file", "subject"], [])
    with (tmp_path / "list.csv").open("a") as table:
        table.writelines(f"{file},{subject}\n" for file, subject in [*rows, ("absent.jpg", "c")])

    assert retinaid("crosscheck", tmp_path / "list.csv", "--out", archive.out).code == 1

    page, rows = (
        (archive.out / "report.html").read_text("utf-8"),
        read_table(archive.out / "findings.csv", COLUMNS),
    )
    assert (markup in page, html.escape(markup) in page) == (False, True)
    assert [(row["kind"], row["subject"]) for row in rows] == [("misfiled", f"'{formula}"), ("unfit", "c")]


def test_an_error_exits_with_2_and_writes_nothing(retinaid, archive):
    run = retinaid("crosscheck", archive.folder, "--out", archive.out)

    assert (run.code, "does not exist" in run.err, archive.out.exists()) == (2, True, False)
