import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from engine.tracing.tracer import trace_vessels
from tests.engine.views import capture, eye


def drawn(*lines):
    """Each line is (start, end, width), or those and a gray level."""
    image = np.full((200, 200), 255, np.uint8)
    for start, end, width, *gray in lines:
        cv2.line(image, start, end, gray[0] if gray else 0, width, cv2.LINE_AA)
    return cv2.GaussianBlur(image, (0, 0), 0.8)


def length(trace):
    return sum(np.hypot(*np.diff(vessel.points, axis=0).T).sum() for vessel in trace.vessels)


def test_a_line_is_traced_once_down_its_middle_with_its_width_and_direction():
    image = np.full((200, 200), 255, np.uint8)
    image[98:103, 20:180] = 0
    trace = trace_vessels(cv2.GaussianBlur(image, (0, 0), 0.8))
    assert len(trace.vessels) == 1
    assert length(trace) == pytest.approx(160, abs=8)
    assert np.abs(trace.points[:, 1] - 100).mean() < 0.2
    assert np.median(trace.widths) == pytest.approx(5, abs=0.5)
    assert np.abs(np.sin(trace.directions)).mean() < 0.05


def test_one_seed_traces_a_tree_and_the_thicker_branch_ranks_first():
    tree = drawn(((10, 100), (190, 100), 5), ((60, 100), (90, 20), 1), ((130, 100), (160, 180), 4))
    trace = trace_vessels(tree, seeds=[(20, 101)])
    assert length(trace) == pytest.approx(180 + 2 * 85, rel=0.08)
    np.testing.assert_allclose(trace.branches, [[130, 100], [60, 100]], atol=4)


def test_a_crossing_is_one_branch_point():
    trace = trace_vessels(drawn(((20, 20), (180, 180), 3), ((20, 180), (180, 20), 3)))
    np.testing.assert_allclose(trace.branches, [[100, 100]], atol=3)


def test_a_short_break_is_bridged_and_a_long_one_is_not():
    def traced(gap):
        return length(
            trace_vessels(drawn(((10, 50), (90, 50), 2), ((90 + gap, 50), (190, 50), 2)), seeds=[(30, 50)])
        )

    assert traced(5) > 170
    assert traced(25) < 90


def test_a_ring_is_traced_once():
    ring = cv2.circle(np.full((200, 200), 255, np.uint8), (100, 100), 60, 0, 3, cv2.LINE_AA)
    assert length(trace_vessels(ring)) == pytest.approx(2 * np.pi * 60, rel=0.05)


def test_a_known_edge_is_not_traced_but_a_vessel_across_it_is():
    image = drawn(((100, 10), (100, 190), 3), ((10, 100), (190, 100), 3, 70))
    trace = trace_vessels(image, edges=[np.array([[0, 100], [199, 100]], np.float32)])
    assert length(trace) == pytest.approx(180, abs=20)
    assert np.abs(trace.points[:, 0] - 100).max() < 15


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_flat_image_has_no_vessels(level):
    assert trace_vessels(np.full((64, 64), level, np.uint8)).vessels == []


def test_the_trace_of_a_synthetic_eye_lies_on_its_centerlines():
    analysis = capture(1)
    lines = eye(1).centerlines(0, 768)
    truth = np.vstack([np.linspace(line[:-1], line[1:], 6).reshape(-1, 2) for line in lines])
    gaps, _ = KDTree(truth).query(analysis.field.to_photograph(analysis.trace.points))
    assert len(gaps) > 1500
    assert (gaps < 2.5).mean() > 0.8
