"""The shipped engine against experts' marks: discs, centerlines, and Table II of Han et al."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from engine import Analysis, extract_file
from engine.arrays import Floats, Mask
from engine.disc.shape import Circle
from engine.lab.discs.borders import distances_to
from engine.lab.discs.examples import marked_photograph, read_mask
from engine.lab.experiments.disc_table import dice
from engine.lab.experiments.fibers import timed_trace
from engine.lab.experiments.results import Record, Table, percent

TOLERANCE = 0.005
"""Centerlines agree within this share of the photograph's shorter side."""
EDGE_REACH = 3
"""Working pixels from the disc's outline or the field's rim."""
TABLE_II_ROWS = 6


@dataclass(frozen=True)
class FoundDisc:
    center_inside: bool
    dice: float | None = None
    """None where the experts gave only a circle."""


@dataclass(frozen=True)
class FoundVessels:
    precision: float
    recall: float
    f1: float
    length_ratio: float
    """Traced length over the pixels that it covers. Well above 1, vessels were traced twice."""
    false_at_disc: float
    false_at_rim: float
    """Shares of the traced points that lie at that edge and on no marked vessel."""


def disc_against_mask(mask: Path) -> FoundDisc:
    analysis, truth = extract_file(marked_photograph(mask)), read_mask(mask) > 0
    if analysis.disc is None:
        return FoundDisc(False, 0)
    center = analysis.field.to_photograph([[analysis.disc.circle.x, analysis.disc.circle.y]])
    inside = bool(_values_at(truth, center)[0])
    return FoundDisc(inside, dice(analysis.field.to_photograph(analysis.disc.outline), truth))


def disc_against_circle(marked: tuple[Path, Circle]) -> FoundDisc:
    analysis, truth = extract_file(marked[0]), marked[1]
    if analysis.disc is None:
        return FoundDisc(False)
    x, y = analysis.field.to_photograph([analysis.disc.circle.x, analysis.disc.circle.y])
    return FoundDisc(bool(np.hypot(x - truth.x, y - truth.y) < truth.radius))


def disc_table(sets: Mapping[str, Sequence[FoundDisc]]) -> Table:
    records: list[Record] = []
    for name, discs in sets.items():
        record: Record = {
            "set": name,
            "images": len(discs),
            "center_inside": sum(d.center_inside for d in discs),
        }
        if overlaps := [disc.dice for disc in discs if disc.dice is not None]:
            record |= {"dice": round(float(np.mean(overlaps)), 4), "lowest_dice": round(min(overlaps), 3)}
        records.append(record)
    return Table("discs", "Discs as the shipped models find them", records)


def vessels_against_mask(mask: Path) -> FoundVessels:
    from skimage.morphology import skeletonize  # optional, like PyTorch

    analysis, marked = extract_file(marked_photograph(mask)), read_mask(mask) > 0
    truth, (drawn, length) = skeletonize(marked), _drawn(analysis)
    if not drawn.any():
        return FoundVessels(0, 0, 0, 1, 0, 0)
    reach = TOLERANCE * min(truth.shape)
    near_truth = distance_transform_edt(~truth) <= reach
    precision, recall = near_truth[drawn].mean(), (distance_transform_edt(~drawn)[truth] <= reach).mean()
    points = analysis.trace.points
    false = points[~_values_at(near_truth | marked, analysis.field.to_photograph(points))]
    return FoundVessels(
        precision,
        recall,
        2 * precision * recall / max(precision + recall, 1e-9),
        length / drawn.sum(),
        _count_near(false, analysis.disc.outline) / len(points) if analysis.disc else 0,
        _count_near(false, analysis.field.outline) / len(points),
    )


def centerline_table(sets: Mapping[str, Sequence[FoundVessels]]) -> Table:
    records: list[Record] = []
    for name, images in sets.items():
        mean = FoundVessels(*np.mean([astuple(image) for image in images], axis=0).tolist())
        records.append(
            {"set": name, "images": len(images)}
            | {key: round(getattr(mean, key), 3) for key in ("precision", "recall", "f1", "length_ratio")}
            | {"false_at_disc_percent": percent(mean.false_at_disc)}
            | {"false_at_rim_percent": percent(mean.false_at_rim)}
        )
    return Table("centerlines", "Traced centerlines against the experts' vessels", records)


def from_one_seed(mask: Path) -> Record:
    """The seed is the middle of the widest vessel."""
    path = marked_photograph(mask)
    analysis = extract_file(path)
    trace = analysis.trace
    seeds = trace.points[np.argsort(-trace.widths * trace.strengths)[:1]]
    return {"image": path.name} | timed_trace(analysis.vessel_image, seeds)


def table_two(sets: Mapping[str, Sequence[Record]]) -> Table:
    records = [{"set": name} | record for name, images in sets.items() for record in images]
    return Table("one-seed", "Working pixels traced from one seed (Han et al., Table II)", records)


def _drawn(analysis: Analysis) -> tuple[Mask, int]:
    """The centerlines in the photograph's pixels, and their length in steps from pixel to pixel."""
    lines = [np.rint(analysis.field.to_photograph(v.points)).astype(np.int32) for v in analysis.trace.vessels]
    drawn = cv2.polylines(np.zeros(analysis.size[::-1], np.uint8), lines, False, 1)
    return drawn > 0, sum(int(np.abs(np.diff(line, axis=0)).max(axis=1).sum()) for line in lines)


def _values_at(mask: Mask, points: np.typing.ArrayLike) -> Mask:
    x, y = np.rint(points).astype(int).clip(0, np.array(mask.shape[::-1]) - 1).T
    return np.asarray(mask[y, x])


def _count_near(points: Floats, edge: Floats) -> int:
    return int(np.sum(distances_to(points, np.ascontiguousarray(edge, np.float32)) < EDGE_REACH))
