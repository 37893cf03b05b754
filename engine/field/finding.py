"""Finds the camera's field in a photograph and brings it to working size."""

import math

import cv2
import numpy as np

from engine.arrays import Bytes, Doubles, Floats
from engine.capture.photograph import Photograph
from engine.field.geometry import SIZE, Field
from engine.field.rim import RAYS, consensus_circle, steepest_edges

THUMBNAIL = 128
FLAT = 4
"""Gray levels by which a surround varies, through JPEG noise."""
DARKEST_RETINA = 48
"""Uneven corners darker than this are taken for a surround: scanned slides have such."""
GLOWS = (0, 6, 20)
"""Gray levels of stray light around the field, tried in turn until the rim is clear."""
LEAST_RIM, CLEAR_RIM = 0.2, 0.6
"""Shares of a circle that show as an edge."""
CROP_DIAGONAL = 1.15 * SIZE
"""A picture with no rim was cut from a field at least as wide as its diagonal."""
RIM_WIDTH = 4
"""Working pixels inside the rim that are left out, since its edge looks like a vessel."""

NO_RIM = (0.0, 0.0, 0.0, 0.0)
_SPECK = np.ones((3, 3), np.uint8)
_TURN = np.linspace(0, 2 * np.pi, 60, endpoint=False, dtype=np.float32)
_CIRCLE = (SIZE - 1) / 2 + (SIZE / 2 - RIM_WIDTH) * np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def find_field(photograph: Photograph) -> Field:
    pixels = np.ascontiguousarray(photograph.pixels)
    step = max(1, round(max(pixels.shape[:2]) / THUMBNAIL))
    outline, rim = _outline_and_rim(pixels, step)
    hull = cv2.convexHull(outline.astype(np.float32))[:, 0].astype(np.float64)
    center, span = (np.array(rim[:2]), 2 * rim[2]) if rim else _crop_square(hull, step)

    scale = span / SIZE
    origin = center - scale * (SIZE - 1) / 2
    reduction = photograph.reduction
    x, y = origin * reduction + (reduction - 1) / 2
    inner = _inner_outline((hull - origin) / scale)
    mask = np.zeros((SIZE, SIZE), np.uint8)
    cv2.fillPoly(mask, [np.round(inner).astype(np.int32)], 255)
    return Field(_resample(pixels, scale, origin), mask, inner, scale * reduction, (float(x), float(y)))


def _outline_and_rim(pixels: Bytes, step: int) -> tuple[Doubles, tuple[float, ...] | None]:
    """The outline of the region that is not surround, and the circle that bounds it if there is one."""
    sampled = pixels[::step, ::step]
    thumbnail = np.maximum(np.maximum(sampled[..., 0], sampled[..., 1]), sampled[..., 2])
    thumbnail, left, top = _without_padding(thumbnail)
    height, width = thumbnail.shape
    corner = np.array([left, top], float)
    best = (corner + np.array([[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]])) * step
    surround = _surround(thumbnail)
    if surround is None:
        return best, None
    level, spread = surround
    from_surround = np.abs(thumbnail.astype(np.int16) - level)
    rim: tuple[float, ...] = (0.0, 0.0, 0.0, -1.0)
    for glow in GLOWS:
        lit = cv2.morphologyEx((from_surround > spread + glow).view(np.uint8), cv2.MORPH_OPEN, _SPECK)
        outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        if not outlines:
            break
        outline = (max(outlines, key=cv2.contourArea)[:, 0] + corner) * step
        circle = _fit_rim(pixels, outline, step)
        if rim[3] < 0 or circle[3] > max(LEAST_RIM, 1.2 * rim[3]):
            best, rim = outline, circle
        if rim[3] >= CLEAR_RIM:
            break
    return best, rim if rim[3] >= LEAST_RIM else None


def _without_padding(thumbnail: Bytes) -> tuple[Bytes, int, int]:
    """Drop flat rows and columns at the edges, in rounds: padding and surround may differ in color."""
    left = top = 0
    for _ in range(3):
        rows = np.flatnonzero(np.ptp(thumbnail, axis=1) > FLAT)
        columns = np.flatnonzero(np.ptp(thumbnail, axis=0) > FLAT)
        if min(len(rows), len(columns)) < 8:
            break
        trimmed = thumbnail[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        if trimmed.shape == thumbnail.shape:
            break
        thumbnail, left, top = trimmed, left + columns[0], top + rows[0]
    return thumbnail, left, top


def _surround(thumbnail: Bytes) -> tuple[int, int] | None:
    """The surround's gray level and how far it strays, from the corners. One of them may hold text."""
    side = max(1, min(thumbnail.shape) // 14)
    ends = (slice(side), slice(-side, None))
    corners = np.sort([thumbnail[rows, columns].ravel() for rows in ends for columns in ends])
    middles = np.sort(corners[:, corners.shape[1] // 2]).tolist()
    if middles[0] <= FLAT:
        return 0, FLAT + min(middles[2], 2 * FLAT)
    level = middles[1]
    spread = min(middles[2] - middles[0], middles[3] - middles[1])
    if level < DARKEST_RETINA:
        return level, FLAT + spread + level // 3
    return (level, 2 * FLAT) if spread <= 1 else None


def _fit_rim(pixels: Bytes, outline: Doubles, step: int) -> tuple[float, ...]:
    """The rim's x, y and radius, and the share of it that shows."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    curved = outline[((outline > low) & (outline < high)).all(axis=1)]
    if len(curved) < 16:
        return NO_RIM
    x, y, radius, agreeing = consensus_circle(curved, 0.8 * step)
    half = max(high - low) / 2
    widest = math.dist(low, high) if agreeing > 0.7 * len(curved) else 1.1 * half
    if not 0.9 * half < radius < widest:
        (x, y), radius = (low + high) / 2, half
    for reach in (4 * step + 2, 4):
        edges = steepest_edges(pixels, x, y, radius, reach)
        x, y, radius, agreeing = consensus_circle(edges, max(0.6, radius / 300))
    return (x, y, radius, agreeing / RAYS) if 0.85 * half < radius < 1.1 * widest else NO_RIM


def _crop_square(hull: Doubles, step: int) -> tuple[Doubles, float]:
    """The center and side of the working image, for a field without a rim."""
    low, high = hull.min(axis=0), hull.max(axis=0)
    center = (low + high) / 2
    across = 2 * np.hypot(*(hull - center).T).max()
    return center, float(max(max(high - low) + step, across * SIZE / CROP_DIAGONAL))


def _resample(pixels: Bytes, scale: float, origin: Doubles) -> Bytes:
    while scale > 1.7 and min(pixels.shape[:2]) > 1:  # averaging first keeps noise from folding in
        height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
        halved = cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        pixels, scale, origin = np.asarray(halved, np.uint8), scale / 2, (origin - 0.5) / 2
    to_pixels = np.array([[scale, 0, origin[0]], [0, scale, origin[1]]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(pixels, to_pixels, (SIZE, SIZE), flags=flags), np.uint8)


def _inner_outline(hull: Doubles) -> Floats:
    """The part of a convex hull that lies within the working image's circle, less the rim."""
    middle = hull.mean(axis=0)
    outward = hull - middle
    shrunk = hull - outward * (RIM_WIDTH - 1) / np.maximum(np.hypot(*outward.T), RIM_WIDTH)[:, None]
    area, shared = cv2.intersectConvexConvex(cv2.convexHull(shrunk.astype(np.float32)), _CIRCLE)
    return np.asarray(shared, np.float32).reshape(-1, 2) if area > 0 else _CIRCLE
