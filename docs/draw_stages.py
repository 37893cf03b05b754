"""Draws each stage of the engine on a synthetic eye, into docs/images. Run: python -m docs.draw_stages"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from engine import Analysis, Probe, extract
from engine.arrays import Bytes, Floats
from engine.capture.photograph import Photograph
from engine.disc.classifier import NeighborVotes
from engine.disc.closed_path import closed_path, region_cost
from engine.disc.patch import GUESS_RADIUS, SIDE, cut_patch
from engine.disc.polar import unwrap
from engine.disc.shape import Circle, Disc
from engine.disc.vessel_removal import remove_vessels
from engine.lab.synthetic import SyntheticEye
from engine.models import load_model
from engine.search.signature import PARTS, Pattern, signatures
from gui.export.pictures import as_png
from gui.overlay.layers import Layer
from gui.overlay.painter import Overlay

IMAGES = Path(__file__).parent / "images"
SEED = 3
TILE = 256
PATH_COLOR, APART_COLOR, AGREEING_COLOR = (255, 163, 77), (255, 255, 255), (212, 245, 69)


def main() -> None:
    eye = SyntheticEye(SEED)
    pixels = eye.photograph(0, 768)
    analysis, second = (extract(Photograph.from_pixels(each)) for each in (pixels, eye.photograph(2, 768)))
    assert analysis.disc
    pictures = {
        "field": analysis.field.image & analysis.field.mask[..., None],
        "vessel-image": analysis.vessel_image,
        "disc": _overlay(pixels, analysis, Layer.DISC | Layer.PROBABILITY),
        "disc-steps": _disc_steps(analysis, analysis.disc),
        "windows": _overlay(pixels, analysis, Layer.SEEDS | Layer.WINDOWS),
        "trace": _overlay(pixels, analysis, Layer.CENTERLINES | Layer.WIDTHS),
        "branches": _overlay(pixels, analysis, Layer.BRANCHES | Layer.TRIANGLES),
        "comparison": _comparison(second, analysis),
        "signature": np.vstack(
            [_signature(analysis), np.full((8, 3 * TILE, 3), 255, np.uint8), _signature(second)]
        ),
    }
    for name, picture in pictures.items():
        cv2.imwrite(str(IMAGES / f"stage-{name}.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 85])


def _overlay(pixels: Bytes, analysis: Analysis, layers: Layer) -> Bytes:
    encoded = np.frombuffer(as_png(pixels, Overlay(analysis), layers), np.uint8)
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR), np.uint8)


def _disc_steps(analysis: Analysis, disc: Disc) -> Bytes:
    """The patch, the same without vessels, the probabilities, those unwrapped, and the cost with its path."""
    guess: Circle = replace(disc.patch, radius=disc.patch.radius * 2 * GUESS_RADIUS / SIDE)
    patch = cut_patch(analysis.field, analysis.vessel_image, guess)
    clean = remove_vessels(patch, NeighborVotes.from_model(load_model("outline"), "vessel"))
    unwrapped = unwrap(disc.probability, clean.valid)
    cost = region_cost(unwrapped)
    tiles = [
        _tile(values) for values in (patch.planes[0], clean.planes[0], disc.probability, unwrapped, cost)
    ]
    path = np.column_stack([closed_path(cost), np.arange(len(cost))]) + 0.5
    cv2.polylines(tiles[-1], [(path * TILE / cost.shape[::-1]).astype(np.int32)], False, PATH_COLOR, 2)
    return np.hstack(tiles)


def _comparison(probe: Analysis, reference: Analysis) -> Bytes:
    """The reference's centerlines on the probe, colored where they agree."""
    prepared = Probe(probe.template)
    comparison = prepared.compare(reference.template)
    assert comparison.alignment
    picture = probe.field.image.copy()
    points = np.rint(comparison.alignment.apply(reference.template.points)).astype(int).tolist()
    for point, agrees in zip(points, prepared.agreeing(reference.template, comparison), strict=True):
        cv2.circle(picture, point, 1, AGREEING_COLOR if agrees else APART_COLOR, -1, cv2.LINE_AA)
    return picture


def _signature(analysis: Analysis) -> Bytes:
    """The ring crossings: a row for each ring, and a column for each sector and slant."""
    pattern = Pattern.of(analysis.template)
    assert pattern
    rings, sectors, slants = PARTS["crossings"]
    crossings = signatures([pattern])[0, : rings * sectors * slants].reshape(rings, -1)
    return _tile(crossings, (3 * TILE, TILE // 2))


def _tile(values: Floats, size: tuple[int, int] = (TILE, TILE)) -> Bytes:
    gray = np.interp(values, (values.min(), values.max()), (0, 255)).astype(np.uint8)
    return np.dstack([cv2.resize(gray, size, interpolation=cv2.INTER_NEAREST)] * 3).astype(np.uint8)


if __name__ == "__main__":
    main()
