"""Brings each of a photograph's fields to working size."""

import cv2
import numpy as np

from engine.arrays import Bytes, Doubles, Floats
from engine.capture.photograph import Photograph
from engine.field.geometry import SIZE, Field
from engine.field.regions import Region, find_regions
from engine.field.surround import Thumbnail

CROP_DIAGONAL = 1.15 * SIZE
"""A picture with no rim was cut from a field at least as wide as its diagonal."""
RIM_WIDTH = 4
"""Working pixels inside the rim that are left out, since its edge looks like a vessel."""
MOST_SKIPPED = 1.7
"""A picture that shrinks by more than this is halved first, since averaging keeps noise from folding in."""

_MIDDLE = (SIZE - 1) / 2
_TURN = np.linspace(0, 2 * np.pi, 60, endpoint=False, dtype=np.float32)
_CIRCLE = _MIDDLE + (SIZE / 2 - RIM_WIDTH) * np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def find_fields(photograph: Photograph) -> list[Field]:
    """At least one, the largest first. A stereo pair has two."""
    pixels = np.ascontiguousarray(photograph.pixels)
    thumbnail = Thumbnail.of(pixels)
    return [_field(photograph, pixels, region, thumbnail.step) for region in find_regions(pixels, thumbnail)]


def shrunk(field: Field, factor: float) -> Field:
    """The field `factor` times smaller, in the middle of the working image."""
    scales, origin = np.full(2, factor), np.full(2, _MIDDLE * (1 - factor))
    outline = _inner_outline((field.outline - origin) / factor, margin=1)
    across, down = np.multiply(field.scales, factor).tolist()
    x, y = field.to_photograph(origin).tolist()
    return Field(_resample(field.image, scales, origin), _filled(outline), outline, (across, down), (x, y))


def _field(photograph: Photograph, pixels: Bytes, region: Region, step: int) -> Field:
    rim = region.rim
    hull = cv2.convexHull(np.vstack([region.outline, rim.edges], dtype=np.float32))[:, 0].astype(np.float64)
    # A rim shows the pixels' true shape, whatever the file says of it.
    center, spans = (rim.center, 2 * rim.radii) if rim.support else _crop_box(hull, step, photograph.aspect)
    scales = spans / SIZE
    origin = center - scales * _MIDDLE
    outline = _inner_outline((hull - origin) / scales, RIM_WIDTH - 1)
    reduction = photograph.reduction
    across, down = (scales * reduction).tolist()
    x, y = (origin * reduction + (reduction - 1) / 2).tolist()
    return Field(_resample(pixels, scales, origin), _filled(outline), outline, (across, down), (x, y))


def _crop_box(hull: Doubles, step: int, aspect: float) -> tuple[Doubles, Doubles]:
    """The center, width and height of what becomes the working image, for a field without a rim."""
    low, high = hull.min(axis=0), hull.max(axis=0)
    center, pixel = (low + high) / 2, np.array([1, aspect])
    diagonal = 2 * np.hypot(*((hull - center) * pixel).T).max()
    return center, max(max((high - low + step) * pixel), diagonal * SIZE / CROP_DIAGONAL) / pixel


def _resample(pixels: Bytes, scales: Doubles, origin: Doubles) -> Bytes:
    while (factors := 1 + ((scales > MOST_SKIPPED) & (np.array(pixels.shape[1::-1]) > 1))).max() > 1:
        width, height = (pixels.shape[1::-1] // factors).tolist()
        even = pixels[: factors[1] * height, : factors[0] * width]
        pixels = np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
        scales, origin = scales / factors, (origin + 0.5) / factors - 0.5
    to_pixels, flags = np.column_stack([np.diag(scales), origin]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(pixels, to_pixels, (SIZE, SIZE), flags=flags), np.uint8)


def _inner_outline(hull: Doubles, margin: int) -> Floats:
    """The part of a convex hull, less a margin, that lies within the working image's circle."""
    outward = hull - hull.mean(axis=0)
    inner = hull - outward * margin / np.maximum(np.hypot(*outward.T), RIM_WIDTH)[:, None]
    area, shared = cv2.intersectConvexConvex(cv2.convexHull(inner.astype(np.float32)), _CIRCLE)
    return np.asarray(shared, np.float32).reshape(-1, 2) if area > 0 else _CIRCLE


def _filled(outline: Floats) -> Bytes:
    mask = np.zeros((SIZE, SIZE), np.uint8)
    cv2.fillPoly(mask, [np.round(outline).astype(np.int32)], 255)
    return mask
