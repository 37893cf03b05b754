import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from engine.lab.synthetic import SyntheticEye
from engine.tables import read_table

SVG = "{http://www.w3.org/2000/svg}"


def points_of(file):
    return np.concatenate([vessel["points"] for vessel in json.loads(file.read_text())["vessels"]])


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Large enough to be decoded at a fraction of its size, and off center."""
    pixels = cv2.resize(SyntheticEye(1).photograph(), None, fx=2, fy=2)
    path = tmp_path_factory.mktemp("large") / "large.jpg"
    cv2.imwrite(str(path), cv2.copyMakeBorder(pixels, 0, 60, 300, 0, cv2.BORDER_CONSTANT))
    return path


def test_json_and_csv_are_in_the_photographs_own_pixels(retinaid, large, tmp_path):
    run = retinaid("trace", large, "--out", tmp_path, "--format", "json, CSV", "--json")

    assert run.records == [
        {"source": str(large), "files": [str(tmp_path / f"large.{f}") for f in ("json", "csv")]}
    ]
    trace, points = json.loads((tmp_path / "large.json").read_text()), points_of(tmp_path / "large.json")
    lines = [np.linspace(line[:-1], line[1:], 12).reshape(-1, 2) for line in SyntheticEye(1).centerlines()]
    truth = np.concatenate(lines) * 2 + 0.5 + (300, 0)
    assert np.median(KDTree(truth).query(points)[0]) < 2
    assert [branch["rank"] for branch in trace["branches"]] == list(range(1, len(trace["branches"]) + 1))
    assert set(trace["features"]) == {"angles", "ring_counts", "distances", "inner_products"}
    assert np.mean(trace["disc"]["outline"], axis=0) == pytest.approx(trace["disc"]["center"], abs=10)
    rows = read_table(tmp_path / "large.csv", ["kind", "x", "y"])
    assert [[float(row["x"]), float(row["y"])] for row in rows if row["kind"] == "vessel"] == points.tolist()


def test_the_png_is_full_size_and_drawn_where_the_json_says(retinaid, large, tmp_path):
    retinaid("trace", large, "--out", tmp_path, "--format", "png,json", "--layers", "centerlines")

    drawn, original = cv2.imread(str(tmp_path / "large.png")), cv2.imread(str(large))
    changed = (drawn != original).any(axis=2)
    x, y = np.round(points_of(tmp_path / "large.json")).astype(int).T
    assert changed[y, x].mean() > 0.98
    assert changed.mean() < 0.1


def trace_in_new_process(*arguments):
    script = "import sys, cli.app; assert not cli.app.run(sys.argv[1:]); print('PySide6' in sys.modules)"
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-c", script, "trace", *arguments]
    root = Path(__file__).parents[2]
    return subprocess.run(
        command, cwd=root, env=environment, capture_output=True, text=True, check=True
    ).stdout


def test_pictures_need_no_display_and_keep_the_overlay_as_vectors(photograph, tmp_path):
    trace_in_new_process(photograph(1), "--out", tmp_path, "--format", "png,svg,pdf", "--layers", "all")

    svg = ElementTree.parse(next(tmp_path.glob("*.svg")))
    assert len(svg.findall(f".//{SVG}polyline")) > 20
    assert svg.find(f"{SVG}image").get("width") == "1024"
    assert next(tmp_path.glob("*.pdf")).read_bytes().startswith(b"%PDF")


def test_data_formats_do_not_load_qt(photograph, tmp_path):
    assert trace_in_new_process(photograph(1), "--out", tmp_path, "--format", "json,csv").endswith("False\n")


def test_no_two_inputs_share_a_name(retinaid, photograph, tmp_path):
    inputs = [tmp_path / name for name in ("a/eye.jpg", "b/EYE.jpg", "a/eye-2.jpg", "a/eye.jpeg")]
    for path in inputs:
        path.parent.mkdir(exist_ok=True)
        shutil.copy(photograph(1), path)

    run = retinaid("trace", *inputs, "--out", tmp_path / "out", "--format", "json", "--json")

    assert [Path(record["files"][0]).stem for record in run.records] == ["eye", "EYE-3", "eye-2", "eye-4"]


def test_no_input_is_overwritten(retinaid, photograph, tmp_path):
    inputs = [tmp_path / "eye.jpg", tmp_path / "eye.png"]
    for path in inputs:
        shutil.copy(photograph(1), path)

    assert retinaid("trace", *inputs, "--out", tmp_path).code == 0
    assert inputs[1].read_bytes() == photograph(1).read_bytes()
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_a_bad_file_stops_nothing_and_a_blank_one_is_traced(retinaid, tmp_path):
    (tmp_path / "bad.jpg").write_text("not a photograph")
    cv2.imwrite(str(tmp_path / "blank.png"), np.zeros((300, 400, 3), np.uint8))
    out = tmp_path / "out"

    run = retinaid(
        "trace",
        tmp_path / "bad.jpg",
        tmp_path / "blank.png",
        "--out",
        out,
        "--format",
        "png,svg,pdf,json,csv",
    )

    assert (run.code, "bad.jpg" in run.err, len(list(out.iterdir()))) == (2, True, 5)
    assert json.loads((out / "blank.json").read_text())["vessels"] == []


@pytest.mark.parametrize(("option", "value"), [("--format", "gif"), ("--format", ","), ("--layers", "veins")])
def test_an_unknown_format_or_layer_is_refused(retinaid, photograph, tmp_path, option, value):
    assert retinaid("trace", photograph(1), "--out", tmp_path / "out", option, value).code == 2
    assert not (tmp_path / "out").exists()


def test_a_batch_large_enough_for_processes_exports_each_photograph_and_reports_a_bad_one(
    retinaid, photograph, tmp_path, monkeypatch
):
    monkeypatch.setattr("gui.export.MANY_PICTURES", 2)
    (bad := tmp_path / "bad.jpg").write_text("not a picture")
    run = retinaid("trace", photograph(1), bad, photograph(2), "--out", tmp_path / "out", "--format", "png")
    assert run.code == 2
    assert "bad.jpg" in run.err
    assert sorted(file.stem for file in (tmp_path / "out").iterdir()) == [photograph(n).stem for n in (1, 2)]
