"""Tracing synthetic lines, curves and spirals (Han et al., Fig. 5), and the time that it takes."""

import time
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from engine.arrays import Bytes, Doubles
from engine.lab.experiments.results import Record, Table, percent
from engine.tracing.graph import Trace
from engine.tracing.tracer import trace_vessels

SIDE = 256
BANDS = ((10, 50), (50, 100), (100, 150), (150, 200), (200, 250))
"""Gray levels on black. A fiber brightens from the first to the second along its length."""
NOISES = (0.002, 0.004, 0.008, 0.02)
"""Variances, on a scale from 0 to 1."""
RADII = (2.0, 4.0)
TRIALS = 5
FOUND_WITHIN = 2.0
"""Pixels: the thinnest fiber's radius."""
SPIRAL_START, SPIRAL_PITCH = 6, 15.5
"""A curvature of 0.17 at the start, and 2,900 pixels of fiber within the image."""
FINE = 0.1
"""Pixels between the points of a true centerline."""


@dataclass(frozen=True)
class Accuracy:
    error: float
    """The mean distance from a traced point to the true centerline. NaN if nothing was traced."""
    found: float
    """The share of the true centerline with a traced point nearby."""


def line() -> Doubles:
    return _evenly([-100, 100])


def curve() -> Doubles:
    x = np.linspace(-100, 100, 2000)
    return _evenly(x + 26j * np.sin(np.pi * x / 100))


def spiral(radius: float = 120) -> Doubles:
    radii = np.linspace(SPIRAL_START, radius, 100_000)
    return _evenly(radii * np.exp(2j * np.pi * radii / SPIRAL_PITCH))


def fiber_accuracy() -> Table:
    random = np.random.default_rng(0)
    records: list[Record] = []
    for shape, band in product((line, curve, spiral), BANDS):
        trials: dict[float, list[Accuracy]] = {noise: [] for noise in NOISES}
        for _ in range(TRIALS):
            centerline = placed(random, shape(), SIDE)
            fiber = draw_fiber(centerline, band, SIDE)
            for noise in NOISES:
                trace = trace_vessels(as_vessel_image(with_noise(random, fiber, noise)))
                trials[noise].append(accuracy(trace, centerline))
        records += [
            {
                "fiber": shape.__name__,
                "gray_levels": f"{band[0]}-{band[1]}",
                "noise": noise,
                "error_px": round(float(np.mean([trial.error for trial in results])), 2),
                "error_sd": round(float(np.std([trial.error for trial in results])), 2),
                "found_percent": percent(np.mean([trial.found for trial in results])),
            }
            for noise, results in trials.items()
        ]
    return Table("fibers", "Synthetic fibers, traced from the grid's seeds (Han et al., Fig. 5)", records)


def time_against_length() -> Table:
    """Ever longer spirals in images of one size, each from one seed."""
    side, records = 2 * SIDE, []
    for radius in (60, 85, 120, 170, 240):
        centerline = spiral(radius) + side / 2
        image = as_vessel_image(draw_fiber(centerline, BANDS[-1], side))
        records.append({"fiber_px": round(len(centerline) * FINE)} | timed_trace(image, centerline[100]))
    return Table("linear-time", "Tracing time against the length of a synthetic spiral", records)


def timed_trace(image: Bytes, seed: ArrayLike) -> Record:
    """Table II's columns. The time is the best of several runs, less that of a run without a seed."""
    length = sum(
        float(np.linalg.norm(np.diff(vessel.points, axis=0), axis=1).sum())
        for vessel in trace_vessels(image, seeds=seed).vessels
    )
    microseconds = 1e6 * (_best_time(image, seed) - _best_time(image, []))
    return {"traced_px": round(length), "us_per_px": round(microseconds / max(length, 1), 3)}


def placed(random: Generator, centerline: Doubles, side: int) -> Doubles:
    """Turned at random, and moved to within a pixel of the image's center."""
    turn = cv2.getRotationMatrix2D((0, 0), random.uniform(0, 360), 1)[:, :2]
    return np.asarray(centerline @ turn + side / 2 - random.random(2))


def draw_fiber(centerline: Doubles, band: tuple[int, int], side: int) -> Doubles:
    """A bright fiber on black, which widens and brightens along its length."""
    pixels = np.mgrid[:side, :side][::-1].reshape(2, -1).T
    distance, nearest = KDTree(centerline).query(pixels, distance_upper_bound=RADII[1] + 1)
    along = nearest / len(centerline)
    covered = np.clip(np.interp(along, (0, 1), RADII) + 0.5 - distance, 0, 1)
    return np.asarray(covered * np.interp(along, (0, 1), band)).reshape(side, side)


def with_noise(random: Generator, image: Doubles, variance: float) -> Doubles:
    return np.asarray(np.clip(image + random.normal(0, 255 * np.sqrt(variance), image.shape), 0, 255))


def as_vessel_image(image: Doubles) -> Bytes:
    """The paper's 5 × 5 Gaussian filter, then dark on white at full contrast, as the tracer expects."""
    smooth = cv2.GaussianBlur(image, (5, 5), 1.5)
    background, fiber = np.percentile(smooth, (50, 99.9))
    return np.asarray(np.interp(smooth, (background, fiber), (255, 0)), np.uint8)


def accuracy(trace: Trace, centerline: Doubles) -> Accuracy:
    if not len(trace.points):
        return Accuracy(np.nan, 0)
    errors, _ = KDTree(centerline).query(trace.points)
    gaps, _ = KDTree(trace.points).query(centerline)
    return Accuracy(float(errors.mean()), float(np.mean(gaps <= FOUND_WITHIN)))


def _evenly(places: ArrayLike) -> Doubles:
    path = np.asarray(places, np.complex128)
    along = np.concatenate([[0], np.abs(np.diff(path)).cumsum()])
    points = np.interp(np.arange(0, along[-1], FINE), along, path)
    return np.column_stack([points.real, points.imag])


def _best_time(image: Bytes, seeds: ArrayLike) -> float:
    times = []
    for _ in range(25):
        start = time.perf_counter()
        trace_vessels(image, seeds=seeds)
        times.append(time.perf_counter() - start)
    return min(times)
