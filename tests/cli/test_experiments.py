import json
import shutil
import sys

import cv2
import numpy as np
import pytest

from engine.documents.tables import read_table, write_table
from engine.lab.discs import fitting
from engine.lab.experiments import disc_table, recall
from engine.lab.synthetic import SyntheticEye

SIZE = 1024
MARKUP = "&lt;b&gt;clinic" if sys.platform == "win32" else "<b>clinic"  # Windows allows no angle brackets.


@pytest.fixture(scope="module")
def folder(tmp_path_factory, photograph):
    """Three eyes, three captures each, with their disc masks and one vessel mask; and an eye seen once."""
    folder = tmp_path_factory.mktemp("data") / MARKUP
    folder.mkdir()
    rows = []
    for seed in (1, 2, 3, 4):
        eye = SyntheticEye(seed)
        for capture in range(3 if seed < 4 else 1):
            name = f"{seed}-{capture}"
            shutil.copy(photograph(seed, capture), folder / f"{name}.jpg")
            x, y, radius = map(round, eye.disc(capture, SIZE))
            cv2.imwrite(folder / f"{name}.disc.png", cv2.circle(blank(), (x, y), radius, 255, -1))
            rows.append((f"{name}.jpg", seed))
    lines = [line.round().astype(np.int32) for line in SyntheticEye(1).centerlines(0, SIZE)]
    cv2.imwrite(folder / "1-0.vessels.png", cv2.polylines(blank(), lines, False, 255, 3))
    write_table(folder / "labels.csv", ["file", "eye_id"], rows)
    return folder


def blank():
    return np.zeros((SIZE, SIZE), np.uint8)


def rows_of(run, table):
    return [record for record in run.records if record.get("table") == table]


def test_study_reports_each_feature_set_beside_the_signature_and_matcher(retinaid, folder, tmp_path):
    run = retinaid("study", folder / "labels.csv", "--out", tmp_path, "--json")
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (run.code, run.records) == (0, [summary])
    assert (summary["genuine_pairs"], summary["impostor_pairs"]) == (9, 36)
    assert list(summary["features"]) == ["angles", "ring_counts", "distances", "inner_products"]
    assert summary["matcher_eer"] == 0
    assert summary["signature_eer"] < 0.1
    report = (tmp_path / "report.html").read_text("utf-8")
    assert report.count("data:image/svg+xml") == 4
    assert MARKUP not in report


def test_study_goes_on_past_a_missing_file_and_without_genuine_pairs(retinaid, folder, tmp_path):
    files = [*(folder / f"{seed}-0.jpg" for seed in (1, 2, 3, 4)), "gone.jpg"]
    write_table(tmp_path / "labels.csv", ["file", "eye_id"], [(file, i) for i, file in enumerate(files)])
    run = retinaid("study", tmp_path / "labels.csv", "--out", tmp_path)
    assert run.code == 2
    assert "gone.jpg" in run.err
    assert json.loads((tmp_path / "summary.json").read_text())["matcher_eer"] is None


def test_study_refuses_too_few_photographs(retinaid, folder, tmp_path):
    write_table(tmp_path / "labels.csv", ["file", "eye_id"], [(folder / "1-0.jpg", 1)] * 5)
    run = retinaid("study", tmp_path / "labels.csv", "--out", tmp_path)
    assert run.code == 2
    assert "at least 4 different photographs" in run.err


def test_reproduce_measures_a_users_own_folder(retinaid, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(recall, "SYNTHETIC_EYES", 500)
    only = [word for name in ("vessels", "discs", "pairs", "search") for word in ("--only", name)]
    run = retinaid("reproduce", folder, "--out", tmp_path, "--json", *only)
    assert run.code == 0
    (discs,), (centerlines,) = rows_of(run, "discs"), rows_of(run, "centerlines")
    assert (discs["set"], discs["images"], discs["center_inside"]) == (folder.name, 10, 10)
    assert discs["dice"] > 0.9
    assert centerlines["f1"] > 0.6
    assert rows_of(run, "one-seed")[0]["traced_px"] > 500
    assert rows_of(run, "disc-centers")[0]["agree_percent"] == 100
    assert rows_of(run, "branches")[0]["in_template"] > 5
    assert {row["first_8"] for row in rows_of(run, "search-recall")} == {100}
    assert float(read_table(tmp_path / "discs.csv", ["dice"])[0]["dice"]) == discs["dice"]


def test_table_one_scores_every_image_by_every_method(retinaid, folder, tmp_path, monkeypatch):
    training = pytest.importorskip("engine.lab.training.outline", reason="needs PyTorch")
    for module, name, small in (
        (training, "VIEWS", 20),
        (training, "STEPS", 12),
        (fitting, "SAMPLED_PATCHES", 32),
        (fitting, "TRIAL_PATCHES", 3),
        (disc_table, "POOL", ("intensity Lr 2", "network")),
        (disc_table, "PUBLISHED", ("intensity L 1", "red-green Lx 1")),
    ):
        monkeypatch.setattr(module, name, small)
    rows = rows_of(
        retinaid("reproduce", folder, "--out", tmp_path, "--json", "--only", "table1"), "disc-table-1"
    )
    assert [row["images"] for row in rows] == [10] * 5
    assert rows[1]["dice"] > 0.85


def test_reproduce_names_bad_masks_and_says_what_it_skips(retinaid, folder, tmp_path):
    for name in ("1-0.jpg", "1-0.disc.png", "2-0.jpg", "3-0.jpg"):
        shutil.copy(folder / name, tmp_path)
    cv2.imwrite(tmp_path / "2-0.disc.png", blank()[:100] + 255)
    cv2.imwrite(tmp_path / "3-0.disc.png", blank())
    cv2.imwrite(tmp_path / "alone.disc.png", blank())
    run = retinaid("reproduce", tmp_path, "--out", tmp_path, "--json", "--only", "discs", "--only", "pairs")
    assert run.code == 2
    assert rows_of(run, "discs")[0]["images"] == 1
    for message in ("is not the size of", "marks nothing", "has no photograph", "Skipped pairs"):
        assert message in run.err
