import numpy as np
import pytest

from engine.disc.outline import circle_of
from engine.disc.patch import GUESS_RADIUS, SIDE, Patch
from engine.disc.polar import ANGLES, DISTANCE, OFFSETS, RADII, unwrap
from engine.disc.pool import PUBLISHED, feature_maps
from engine.disc.shape import Circle
from engine.disc.spline import closed_spline
from engine.disc.vessel_removal import CleanPatch, mirror_fill

EVERYWHERE = np.ones((SIDE, SIDE), bool)
X, Y = OFFSETS


def features_of(plane, *names):
    planes = np.array([plane] * 3, np.float32)
    patch = Patch(Circle(0, 0, 1), planes, np.zeros_like(plane), EVERYWHERE)
    return feature_maps(names, CleanPatch(patch, EVERYWHERE, planes), network=None)


def test_mirror_filling_paints_out_a_vessel_and_keeps_the_edge_that_it_crosses():
    scene = np.where(X > 0, 2, 1).astype(np.float32)[None]
    valid = np.abs(Y) > 2
    filled = mirror_fill(scene * valid, valid, EVERYWHERE)
    far_from_edge = np.abs(X) > 6
    assert np.allclose(filled[0, far_from_edge], scene[0, far_from_edge])
    assert filled.min() >= 1
    assert (filled[0, valid] == scene[0, valid]).all()


def test_unwrapping_turns_circles_into_columns():
    assert np.allclose(unwrap(DISTANCE, EVERYWHERE), RADII, atol=0.01)


def test_unwrapping_skips_vessel_pixels():
    vessel = (np.abs(Y - 0.5) < 0.1) & (X > 0)
    image = np.where(vessel, 0, 1).astype(np.float32)
    assert unwrap(image, EVERYWHERE).min() < 0.7
    assert unwrap(image, ~vessel).min() > 0.95


def test_the_spline_follows_an_oval_but_not_its_stair_steps():
    oval = np.column_stack([1.1 * np.cos(ANGLES), 0.9 * np.sin(ANGLES)])
    stepped = oval * (1 + 0.03 * (-1) ** np.arange(len(oval)))[:, None]
    spline = closed_spline(stepped) + np.array([5, 7])
    assert np.allclose(np.hypot(*((spline - (5, 7)) / (1.1, 0.9)).T), 1, atol=0.005)
    circle = circle_of(spline.astype(np.float32))
    assert (circle.x, circle.y, circle.radius) == pytest.approx((5, 7, np.sqrt(0.99)), abs=0.005)


def test_derivatives_of_a_paraboloid_are_as_calculus_says():
    names = [f"intensity {operator} 1" for operator in ("Lx", "Lw", "Lr", "Lrr", "Lww", "Laplacian")]
    ring = (DISTANCE > 0.5) & (DISTANCE < 1.2)
    radius = DISTANCE * GUESS_RADIUS
    for found, expected in zip(features_of(radius**2 / 2, *names), (X, radius, radius, 1, 1, 2), strict=True):
        assert np.abs(found - expected)[ring].max() < 0.02


def test_every_published_feature_is_finite_on_a_blank_patch():
    assert np.isfinite(features_of(np.zeros((SIDE, SIDE), np.float32), *PUBLISHED)).all()
