import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from engine.evidence import Evidence
from gui.inspect.screen import LAYER_NAMES
from gui.overlay.layers import Layer
from gui.overlay.shapes import pixels_of
from gui.widgets.pair_view import agreement_of


@pytest.fixture
def inspecting(operator, photograph):
    operator.go("Inspect")
    operator.drop(photograph(1))
    operator.wait(lambda: operator.screen.photo_area.view.overlay_image)
    return operator


def test_each_layer_draws_something_and_none_draws_nothing(inspecting):
    view, switches = inspecting.screen.photo_area.view, inspecting.screen.switches

    def is_inked():
        return pixels_of(view.overlay_image.image)[..., 3].any()

    assert set(LAYER_NAMES) == set(Layer)
    for switch in switches.values():
        switch.setChecked(False)
    for switch in switches.values():
        inspecting.wait(lambda: not is_inked())
        switch.setChecked(True)
        inspecting.wait(is_inked)
        switch.setChecked(False)


def test_zoom_keeps_the_point_under_the_pointer_and_keys_pan(inspecting, qtbot):
    view = inspecting.screen.photo_area.view
    pointer = QPointF(view.width() / 2 + 60, view.height() / 2 - 40)

    def under_pointer():
        place, scale = view.placement()
        return ((pointer - place.topLeft()) / scale).toTuple()

    before = under_pointer()
    view.zoom_by(4, pointer)
    assert under_pointer() == pytest.approx(before)
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert under_pointer()[0] > before[0]
    qtbot.keyClick(view, Qt.Key.Key_0)
    assert under_pointer() == pytest.approx(before)


def test_export_writes_the_layers_in_view_at_full_resolution(inspecting, photograph, will_choose, tmp_path):
    will_choose(tmp_path / "marked.png", tmp_path / "bare.png")
    inspecting.choose("Export", "PNG")
    inspecting.read("marked.png")
    for switch in inspecting.screen.switches.values():
        switch.setChecked(False)
    inspecting.choose("Export", "PNG")
    inspecting.read("bare.png")

    original, marked, bare = (
        cv2.imread(str(f)) for f in (photograph(1), tmp_path / "marked.png", tmp_path / "bare.png")
    )
    assert np.array_equal(bare, original)
    assert marked.shape == original.shape
    assert not np.array_equal(marked, original)


def test_export_refuses_to_overwrite_the_photograph(operator, photograph, will_choose, tmp_path):
    cv2.imwrite(str(file := tmp_path / "eye.png"), cv2.imread(str(photograph(1))))
    before = file.read_bytes()
    operator.go("Inspect")
    operator.drop(file)
    will_choose(file)
    operator.choose("Export", "PNG")
    operator.read("is the photograph itself")

    assert file.read_bytes() == before


def test_a_folder_is_exported_past_a_bad_file(operator, photograph, will_choose, tmp_path):
    ((folder := tmp_path / "eyes") / "p1").mkdir(parents=True)
    shutil.copy(photograph(1), folder / "p1" / "good.jpg")
    (folder / "bad.jpg").write_text("not a photograph")
    will_choose(folder, tmp_path / "out")
    operator.go("Inspect")
    operator.press("Export a folder…")
    operator.read("identifies the person")
    operator.press("JSON")
    operator.press("Choose destination…")
    operator.read("Finished: 1 of 2 exported, 1 refused.")
    operator.wait(lambda: operator.front.table.model().index(0, 1).data() == str(Path("eyes/bad.jpg")))

    assert sorted(file.name for file in (tmp_path / "out" / "p1").iterdir()) == ["good.json", "good.png"]
    assert "bad.jpg" in (tmp_path / "out" / "summary.csv").read_text()


def test_a_frame_of_a_video_is_frozen_and_exported(operator, photograph, will_choose, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "eye.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 15, (1024, 1024))
    for capture in range(2):
        writer.write(cv2.imread(str(photograph(1, capture))))
    writer.release()
    operator.go("Inspect")
    operator.use(tmp_path / "eye.avi")
    operator.wait(lambda: operator.screen.photo_area.view.overlay_image)
    operator.press("Freeze this frame")
    will_choose(tmp_path / "frame.json")
    operator.choose("Export", "JSON")
    operator.read("Exported")

    assert json.loads((tmp_path / "frame.json").read_text())["vessels"]


def test_a_folder_is_stepped_through_past_a_bad_file(operator, photograph, tmp_path):
    for name, seed in ("p1", 1), ("p3", 2):
        (tmp_path / "eyes" / name).mkdir(parents=True)
        shutil.copy(photograph(seed), tmp_path / "eyes" / name / "OD.jpg")
    (tmp_path / "eyes" / "p2.jpg").write_text("not a photograph")
    photo_area = operator.go("Inspect").photo_area

    operator.drop(tmp_path / "eyes")
    operator.wait(lambda: photo_area.view.badge == str(Path("p1/OD.jpg")))
    operator.press("Next photograph")
    operator.wait(lambda: "p2.jpg" in photo_area.view.placeholder[2] and not photo_area.held)
    operator.press("Next photograph")
    operator.wait(lambda: photo_area.view.badge == str(Path("p3/OD.jpg")))
    operator.read("3 of 3")
    operator.press("Export all 3…")
    operator.read("Export 3 photographs")


@pytest.mark.parametrize(("seed", "words"), [(1, "Match, score"), (2, "No match, score")])
def test_any_two_photographs_are_compared(inspecting, photograph, will_choose, seed, words):
    will_choose(photograph(seed, 1))
    inspecting.press("Compare with…")
    inspecting.read(words)
    pair = inspecting.front.pair
    inspecting.wait(lambda: all(view.picture for view in pair.views))

    assert (pair.evidence.agreeing.mean() > 0.5) == (seed == 1)


@pytest.mark.parametrize("size", [(910, 512), (1366, 768), (1920, 1080)])
def test_the_comparison_fits_the_window_and_uses_it(inspecting, photograph, will_choose, size):
    inspecting.resize(*size)
    will_choose(photograph(1, 1))
    inspecting.press("Compare with…")
    inspecting.read("Match, score")
    inspecting.wait(lambda: all(view.picture for view in inspecting.front.pair.views))

    assert size[0] * 0.6 < inspecting.front.width() <= size[0]
    assert inspecting.front.height() <= size[1]


def test_vessels_outside_the_overlap_do_not_count_against_the_agreement():
    left_half = np.zeros((512, 512, 3), np.uint8)
    left_half[:, :256] = 90
    points = np.float32([(x, 256) for x in (10, 20, 30, 40, 300, 400)])
    evidence = Evidence(left_half, left_half, points, np.arange(6) < 3, is_aligned=True)

    assert "75%" in agreement_of(evidence)
