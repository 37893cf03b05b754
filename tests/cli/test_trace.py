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
from PIL import Image
from scipy.spatial import KDTree

from engine.documents.tables import read_table
from engine.lab.synthetic import SyntheticEye
from gui.export.summary import COLUMNS

SVG = "{http://www.w3.org/2000/svg}"


def points_of(file):
    return np.concatenate([vessel["points"] for vessel in json.loads(file.read_text())["vessels"]])


def summary_of(out):
    return read_table(out / "summary.csv", COLUMNS)


def filed(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / name)
    return folder


def listing(folder):
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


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

    assert (run.code, "bad.jpg" in run.err, len(list(out.iterdir()))) == (2, True, 6)
    assert json.loads((out / "blank.json").read_text())["vessels"] == []


@pytest.mark.parametrize(("option", "value"), [("--format", "gif"), ("--format", ","), ("--layers", "veins")])
def test_an_unknown_format_or_layer_is_refused(retinaid, photograph, tmp_path, option, value):
    assert retinaid("trace", photograph(1), "--out", tmp_path / "out", option, value).code == 2
    assert not (tmp_path / "out").exists()


def test_a_batch_large_enough_for_processes_exports_each_photograph_and_reports_a_bad_one(
    retinaid, photograph, tmp_path, monkeypatch
):
    monkeypatch.setattr("gui.export.traces.MANY_PICTURES", 2)
    (bad := tmp_path / "bad.jpg").write_text("not a picture")
    run = retinaid("trace", photograph(1), bad, photograph(2), "--out", tmp_path / "out", "--format", "png")
    assert run.code == 2
    assert "bad.jpg" in run.err
    assert sorted(file.stem for file in (tmp_path / "out").glob("*.png")) == [
        photograph(n).stem for n in (1, 2)
    ]
    assert [row["flag"] for row in summary_of(tmp_path / "out")] == ["", "unreadable", ""]


def test_nested_folders_are_mirrored_and_a_second_run_skips_its_own_traces(retinaid, photograph, tmp_path):
    filed(
        tmp_path, {"p1/OD.jpg": photograph(1), "p2/2024/OD.jpg": photograph(2), "summary.jpg": photograph(1)}
    )

    for _ in range(2):
        assert retinaid("trace", tmp_path, "--out", tmp_path / "out").code == 0

    assert listing(tmp_path / "out") == ["p1/OD.png", "p2/2024/OD.png", "summary.csv", "summary.png"]
    assert [row["files"] for row in summary_of(tmp_path / "out")] == [
        "p1/OD.png",
        "p2/2024/OD.png",
        "summary.png",
    ]


def test_several_folders_keep_their_names(retinaid, photograph, tmp_path):
    filed(tmp_path, {"p1/OD.jpg": photograph(1), "p2/OD.jpg": photograph(2)})

    retinaid("trace", tmp_path / "p1", tmp_path / "p2", "--out", tmp_path / "out", "--format", "json")

    assert listing(tmp_path / "out") == ["p1/OD.json", "p2/OD.json", "summary.csv"]


@pytest.mark.parametrize("name", ["png", "svg", "pdf", "json", "csv"])
def test_a_later_run_replaces_its_own_trace_and_never_another_patients(
    retinaid, photograph, tmp_path, monkeypatch, name
):
    patients = ["Zoë & <1>, =x" if os.name != "nt" else "Zoë & 1", "p2"]
    filed(tmp_path, {f"{patient}/OD.jpg": photograph(seed) for seed, patient in enumerate(patients, 1)})
    out = tmp_path / "out"

    for patient in patients * 2:
        monkeypatch.chdir(tmp_path / patient)
        run = retinaid("trace", "OD.jpg", "--out", out, "--format", name)

    assert "identifies the person" in run.err
    assert listing(out) == [f"OD-2.{name}", f"OD.{name}", "summary.csv"]
    for patient, stem, row in zip(patients, ("OD", "OD-2"), summary_of(out), strict=True):
        source, written = tmp_path / patient / "OD.jpg", (out / f"{stem}.{name}").read_bytes()
        assert source.as_uri().encode() in written
        assert b"identifies the person" in written
        assert (row["source"], row["files"]) == (str(source), f"{stem}.{name}")


def test_one_name_never_holds_two_patients_formats(retinaid, photograph, tmp_path):
    filed(tmp_path, {"p1/OD.jpg": photograph(1), "p2/OD.jpg": photograph(2)})

    retinaid("trace", tmp_path / "p1", "--out", tmp_path / "out", "--format", "json")
    retinaid("trace", tmp_path / "p2", "--out", tmp_path / "out", "--format", "csv")

    assert listing(tmp_path / "out") == ["OD-2.csv", "OD.json", "summary.csv"]


def test_the_users_own_files_are_never_overwritten(retinaid, photograph, tmp_path):
    (mine := tmp_path / f"{photograph(1).stem}.json").write_text("mine")
    assert retinaid("trace", photograph(1), "--out", tmp_path, "--format", "json").code == 0
    (summary := tmp_path / "summary.csv").write_text("patient,age\n1,50\n")

    run = retinaid("trace", photograph(2), "--out", tmp_path, "--format", "json")

    assert (run.code, "summary.csv" in run.err) == (2, True)
    assert (mine.read_text(), summary.read_text()) == ("mine", "patient,age\n1,50\n")


def test_the_summary_measures_what_the_json_holds(retinaid, large, tmp_path):
    retinaid("trace", large, "--out", tmp_path, "--format", "json")

    (row,), trace = summary_of(tmp_path), json.loads((tmp_path / "large.json").read_text())
    lengths = [cv2.arcLength(np.float32(vessel["points"]), False) for vessel in trace["vessels"]]
    measured = {
        "quality": trace["quality"],
        "disc_x_px": trace["disc"]["center"][0],
        "disc_y_px": trace["disc"]["center"][1],
        "disc_diameter_px": 2 * np.sqrt(cv2.contourArea(np.float32(trace["disc"]["outline"])) / np.pi),
        "traced_length_px": sum(lengths),
        "median_width_px": np.median(np.concatenate([vessel["widths"] for vessel in trace["vessels"]])),
        "branch_count": len(trace["branches"]),
    }
    assert {name: float(row[name]) for name in measured} == pytest.approx(measured, rel=0.01)
    assert (row["source"], row["side"], row["flag"]) == (trace["source"], trace["side"], "")


def test_a_poor_or_empty_trace_is_flagged_everywhere(retinaid, photograph, tmp_path):
    pixels = cv2.imread(photograph(1))
    pixels[:, 300:] = cv2.GaussianBlur(pixels, (0, 0), 30)[:, 300:]
    pixels[300:] = cv2.GaussianBlur(pixels, (0, 0), 30)[300:]
    cv2.imwrite(tmp_path / "a.jpg", pixels)
    cv2.imwrite(tmp_path / "b.jpg", pixels * 0)

    run = retinaid("trace", tmp_path, "--out", out := tmp_path / "out")

    assert run.code == 0
    assert [row["flag"] for row in summary_of(out)] == ["poor", "empty"]
    for stem, words in ("a", "Poor trace"), ("b", "Empty trace"):
        assert f"{stem}.jpg: {words}" in run.err
        with Image.open(out / f"{stem}.png") as picture:
            assert words in picture.text["Description"]
            assert picture.getpixel((1020, 5)) == (255, 190, 60)


def test_a_folder_without_photographs_is_refused(retinaid, tmp_path):
    run = retinaid("trace", tmp_path, "--out", tmp_path / "out")

    assert (run.code, "holds no photographs" in run.err, listing(tmp_path)) == (2, True, [])


def test_a_photograph_named_summary_keeps_its_trace(retinaid, photograph, tmp_path):
    filed(tmp_path, {"summary.jpg": photograph(1)})

    retinaid("trace", tmp_path, "--out", tmp_path / "out", "--format", "csv")

    assert listing(tmp_path / "out") == ["summary-2.csv", "summary.csv"]


def test_the_picture_shows_the_frame_that_was_traced(retinaid, photograph, tmp_path):
    sharp = cv2.imread(photograph(1))
    cv2.imwritemulti(tmp_path / "eye.tif", [sharp * 0, sharp])

    retinaid("trace", tmp_path / "eye.tif", "--out", tmp_path, "--format", "png,json", "--layers", "disc")

    assert json.loads((tmp_path / "eye.json").read_text())["frame"] == 1
    assert (cv2.imread(tmp_path / "eye.png") == sharp).mean() > 0.99


def test_a_rerun_keeps_a_column_that_was_added_to_the_summary(retinaid, photograph, tmp_path):
    retinaid("trace", photograph(1), "--out", tmp_path, "--format", "json")
    header, row = (tmp_path / "summary.csv").read_text("utf-8").splitlines()
    (tmp_path / "summary.csv").write_text(f"grade,{header}\n01,{row}\n", "utf-8")

    retinaid("trace", photograph(1), photograph(2), "--out", tmp_path, "--format", "csv")

    rows = read_table(tmp_path / "summary.csv", ["grade", "files"])
    assert [(row["grade"], Path(row["files"]).suffix) for row in rows] == [("01", ".csv"), ("", ".csv")]
