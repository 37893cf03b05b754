"""How the light falls on the retina. No two captures share it, and no compression removes it."""

import cv2
import numpy as np

from engine.arrays import Doubles, Floats
from engine.field.geometry import SIZE, Field
from engine.replay.places import mapped

CELLS = 16
"""A side's cells, each 32 working pixels wide: too coarse to show a vessel. Finer ones tell no more."""
STEP = 4
"""Working pixels for each pixel of the reduced picture from which cells are read."""
LUMA = (0.114, 0.587, 0.299)
"""Blue, green and red, as JPEG and video weigh them."""
BLACK = 4
"""Gray levels added before the logarithm, so that noise in the darkest cells does not rule."""
USUAL_LEVEL = 64
"""Its logarithm is taken for zero, near which half-size floats are most exact."""
FEWEST_CELLS = 30
"""With fewer in common, nearly any lighting can be explained."""

# Luma survives compression and a change to gray. Green survives a brightening that clips red.
_CHANNELS = np.array([LUMA, (0, 1, 0)], np.float32)
_SIDE = SIZE // STEP
_TO_WORKING = np.array([[STEP, 0, (STEP - 1) / 2], [0, STEP, (STEP - 1) / 2], [0, 0, 1]])
_FROM_WORKING = np.linalg.inv(_TO_WORKING)[:2]
_Y, _X = (np.indices((CELLS, CELLS)).reshape(2, -1) + 0.5) / CELLS
_CENTERS = np.column_stack([_X, _Y]) * SIZE - 0.5
_SLOPES = np.column_stack([_X, _Y, _X * _X, _X * _Y, _Y * _Y])
_OUTSIDE = (np.nan,) * 4


class Lighting:
    """One photograph's, ready to be read in the cells of any other."""

    def __init__(self, field: Field) -> None:
        # OpenCV halves several times faster than it quarters.
        halved = cv2.resize(field.image, (2 * _SIDE, 2 * _SIDE), interpolation=cv2.INTER_AREA)
        reduced = cv2.resize(halved, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        self._levels = np.asarray(cv2.transform(reduced.astype(np.float32), _CHANNELS), np.float32)
        self._levels[field.mask[STEP // 2 :: STEP, STEP // 2 :: STEP] == 0] = np.nan

    def cells(self, to_ours: Doubles | None = None) -> Floats:
        """Log luma and log green in each cell of a photograph, our own by default. NaN where not in view."""
        levels = self._levels
        if to_ours is not None:
            view = _FROM_WORKING @ np.vstack([to_ours, (0, 0, 1)]) @ _TO_WORKING
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            warped = cv2.warpAffine(levels, view, (_SIDE, _SIDE), flags=flags, borderValue=_OUTSIDE)
            levels = np.asarray(warped, np.float32)
        means = cv2.resize(levels, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
        return np.asarray(np.log((means.reshape(-1, 2) + BLACK) / USUAL_LEVEL), np.float32)

    def likenesses(self, lumas: Floats, maps: Doubles) -> Floats:
        """Roughly, the correlation with the log luma cells of each of many photographs."""
        box = np.convolve(np.full(_SIDE // CELLS, CELLS / _SIDE), (0.5, 0.5))  # a cell, centered on a pixel
        means = np.log((cv2.sepFilter2D(self._levels[..., 0], -1, box, box) + BLACK) / USUAL_LEVEL)
        views = _FROM_WORKING[:, :2] @ maps
        views[..., 2] += _FROM_WORKING[:, 2]
        centers = mapped(views, _CENTERS).astype(np.float32)
        ours = cv2.remap(means, centers[..., 0], centers[..., 1], cv2.INTER_LINEAR, borderValue=_OUTSIDE)
        shared = np.isfinite(ours + lumas)
        count = np.maximum(shared.sum(axis=1), 1)
        a, b = np.where(shared, ours, 0), np.where(shared, lumas, 0)

        def scatter(first: Floats, second: Floats) -> Floats:
            return np.asarray(np.vecdot(first, second) - first.sum(axis=1) * second.sum(axis=1) / count)

        correlations = scatter(a, b) / np.sqrt(abs(scatter(a, a) * scatter(b, b)) + 1e-12)
        return np.asarray(np.where(count < FEWEST_CELLS, 0, correlations), np.float32)


def unexplained(used: Floats, probe: Floats, *, sloped: bool = False) -> float:
    """The share of one photograph's lighting, in the better channel, that no tone curve makes of the other's.

    If `sloped`, a gradient and a vignette are first taken out of both.
    """
    shared = np.isfinite(used[:, 0] + probe[:, 0])
    if shared.sum() < FEWEST_CELLS:
        return 1
    free = np.column_stack([np.ones(shared.sum()), _SLOPES[shared, : None if sloped else 0]])
    shares = []
    for theirs, ours in zip(used[shared].T, probe[shared].T, strict=True):
        tone = ours - ours.mean()
        # R's last column ends with what each power of the tone explains of `theirs`, and then what is left.
        r = np.linalg.qr(np.column_stack([free, tone, tone**2, tone**3, theirs]), "r")
        parts = np.asarray(r)[-4:, -1]
        shares.append(abs(parts[-1]) / np.linalg.norm(parts) if parts.any() else 1)
    return float(min(shares))
