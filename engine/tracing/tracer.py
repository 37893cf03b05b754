"""MW-CTTS: from a gray image with dark fibers to centerlines and ranked branches."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bytes, Floats
from engine.kernels import kernel
from engine.tracing.following import Work, follow_all
from engine.tracing.graph import Trace
from engine.tracing.records import POINT, SECTION, Records
from engine.tracing.seeds import grid_seeds
from engine.tracing.splines import sample_splines
from engine.tracing.window import LAPS

PIXELS_PER_POINT = 24
"""Room for control points. A retina needs about one for every 150 pixels."""
MOST_VESSELS = 4000
"""Bounds the work on a picture of noise. A retina has a few hundred."""
SAME_BRANCH = 5.0
"""Joints nearer than this many pixels are one branch point, as the two halves of a crossing are."""
EDGE_WIDTH = 7
"""Pixels about a known edge, within which its shading may pass for a vessel."""


def trace_vessels(image: Bytes, seeds: ArrayLike | None = None, edges: Sequence[Floats] = ()) -> Trace:
    """Trace the dark fibers on a white background, from the grid's seeds unless (x, y) `seeds` are given.

    Nothing is traced along `edges`: closed outlines, such as the disc's.
    """
    image = np.ascontiguousarray(image)
    starts = np.array(grid_seeds(image) if seeds is None else seeds, np.float64, order="C").reshape(-1, 2)
    work, grown = _blank_work(image), np.empty_like(starts)
    cv2.polylines(work.known_edges, [np.round(edge).astype(np.int32) for edge in edges], True, 1, EDGE_WIDTH)
    vessels, sprouted = follow_all(work, starts, grown)
    points = work.points[: work.bounds[vessels]]
    windows = points[points["window"] > 0]
    return Trace(
        *sample_splines(image, points, work.bounds[: vessels + 1]),
        branches=_ranked_branches(work.joints[: 2 * vessels]),
        seeds=grown[:sprouted].astype(np.float32),
        window_centers=_places(windows),
        window_sides=windows["window"].astype(np.float32),
    )


def _blank_work(image: Bytes) -> Work:
    return Work(
        image=image,
        owners=np.zeros(image.shape, np.uint16),
        known_edges=np.zeros(image.shape, np.uint8),
        points=np.empty(image.size // PIXELS_PER_POINT + 8, POINT),
        bounds=np.zeros(MOST_VESSELS + 1, np.int64),
        joints=np.empty(2 * MOST_VESSELS, POINT),
        pending=np.empty(MOST_VESSELS, POINT),
        pending_count=np.zeros(1, np.int64),
        edge=np.empty(LAPS, np.int64),
        sections=np.empty(LAPS // 2, SECTION),
    )


def _places(records: Records) -> Floats:
    return np.column_stack([records["x"], records["y"]]).astype(np.float32)


def _ranked_branches(joints: Records) -> Floats:
    """Section II-E: the larger its cross sections, the higher a branch point ranks."""
    joints = joints[joints["width"] > 0]
    _merge_neighbors(joints)
    joints = joints[joints["width"] > 0]
    return _places(joints[np.argsort(-joints["width"], kind="stable")])


@kernel
def _merge_neighbors(joints: Records) -> None:
    for i in range(len(joints)):
        for j in range(i):
            a, b = joints[j], joints[i]
            if a.width > 0 and (a.x - b.x) ** 2 + (a.y - b.y) ** 2 < SAME_BRANCH**2:
                a.x, a.y, a.width, b.width = (a.x + b.x) / 2, (a.y + b.y) / 2, max(a.width, b.width) + 1, 0
                break
