"""Fits the projection that orders a gallery: a Mahalanobis metric on signatures, then kernel Isomap."""

from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.linalg import eigh

from engine import Template, extract_file
from engine.arrays import Doubles, Floats
from engine.batch import in_order
from engine.capture.files import is_photograph_name
from engine.lab.aligning import aligning_anchor
from engine.lab.embedding import fit_isomap
from engine.lab.training.photographs import learnable_captures
from engine.models import save_model
from engine.search.projection import Metric, Projector
from engine.search.shortlist import PROJECTION_SIZE
from engine.search.signature import Anchor, Pattern, signatures

SEED = 5
SINGLE_CAPTURE_SETS = ("disc/drishti", "disc/idrid", "vessels/hrf", "vessels/chase")
PAIRS = 16_000
SHIFT, TURN, ZOOM = 0.07, 1.8, 0.06
"""Standard deviations of what the nearest anchor leaves: in radii, degrees and log scale."""
SHRINKAGE = 0.05
"""Of the mean variance within an eye, added to each, so that no direction is trusted for its luck."""
LEVELING = 0.7
"""How far the kept directions are brought to one variance. Left alone, a few of them decide every order."""
LANDMARKS, NEIGHBORS = 1500, 750
"""In 256 dimensions a geodesic mostly says whether two points are neighbors, so half of them are."""

Pair = tuple[Pattern, Pattern]


def train(data: Path) -> None:
    captures = learnable_captures(data) + [
        (path, str(path))
        for folder in SINGLE_CAPTURE_SETS
        for path in sorted((data / folder).iterdir())
        if is_photograph_name(path) and len(path.suffixes) == 1
    ]
    templates = list(in_order(lambda capture: extract_file(capture[0]).template, captures))
    pairs = aligned_pairs(templates, [eye for _, eye in captures])
    first, second = varied_signatures(pairs)
    metric = fit_metric(first, second)
    isomap = fit_isomap(metric(first[:LANDMARKS]).astype(np.float64), NEIGHBORS, PROJECTION_SIZE).isomap
    save_model("projection", Projector(metric, isomap).to_model())


def aligned_pairs(templates: Sequence[Template], eyes: Sequence[str]) -> list[Pair]:
    """Each capture with itself, and with the others of its eye as seen from the anchor that aligns them."""
    patterns = {i: pattern for i, each in enumerate(templates) if (pattern := Pattern.of(each))}
    pairs = [(pattern, pattern) for pattern in patterns.values()]
    for i, j in permutations(patterns, 2):
        if eyes[i] == eyes[j] and (anchor := aligning_anchor(templates[i], templates[j])):
            pairs.append((patterns[i].seen_from(anchor), patterns[j]))
    return pairs


def varied_signatures(pairs: Sequence[Pair]) -> tuple[Floats, Floats]:
    """A few hundred eyes become thousands when they are mirrored, turned and zoomed."""
    random = np.random.default_rng(SEED)
    rows = np.array([signatures(_varied(random, pairs[i])) for i in random.integers(len(pairs), size=PAIRS)])
    return rows[:, 0], rows[:, 1]


def fit_metric(first: Floats, second: Floats) -> Metric:
    """Keep the directions in which eyes differ most for how much captures of one eye do."""
    mean = first.mean(axis=0)
    total, within = _covariance(first - mean), _covariance(first - second) / 2
    within += SHRINKAGE * within.diagonal().mean() * np.eye(len(mean))
    variances, axes = eigh(total, within, subset_by_index=(len(mean) - PROJECTION_SIZE, len(mean) - 1))
    return Metric(mean, (axes / variances ** (LEVELING / 2)).astype(np.float32))


def _covariance(rows: Floats) -> Doubles:
    return np.asarray(rows.T @ rows, np.float64) / len(rows)


def _varied(random: Generator, pair: Pair) -> Pair:
    if random.random() < 0.5:
        pair = pair[0].mirrored(), pair[1].mirrored()
    turn = random.choice([0, 180]) + random.uniform(-25, 25)
    x, y = random.normal(0, 0.15, 2)
    both = Anchor(x, y, turn, np.exp(random.normal(0, 0.12)))
    x, y, turn, zoom = random.normal(0, (SHIFT, SHIFT, TURN, ZOOM))
    return pair[0].seen_from(both), pair[1].seen_from(both).seen_from(Anchor(x, y, turn, np.exp(zoom)))
