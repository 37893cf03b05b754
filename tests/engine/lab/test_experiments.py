import cv2
import numpy as np
import pytest

from engine import Probe, extract_file, passing_score
from engine.lab.aligning import aligning_anchor
from engine.lab.crowd import Crowd
from engine.lab.experiments import fibers
from engine.lab.experiments.disc_table import agreement
from engine.lab.experiments.recall import Attempt, place_in_search
from engine.lab.training.projection import fit_metric
from engine.matching.template import BLANK
from engine.search import Index, search_entry
from engine.tracing.tracer import trace_vessels


@pytest.mark.parametrize(
    ("shape", "length"), [(fibers.line, 200), (fibers.curve, 230), (fibers.spiral, 2900)]
)
def test_noisy_fibers_of_the_papers_lengths_are_traced_within_half_a_pixel(shape, length):
    random = np.random.default_rng(0)
    centerline = fibers.placed(random, shape(), fibers.SIDE)
    image = fibers.with_noise(random, fibers.draw_fiber(centerline, (100, 150), fibers.SIDE), 0.008)
    trace = trace_vessels(fibers.as_vessel_image(image))
    assert len(centerline) * fibers.FINE == pytest.approx(length, rel=0.01)
    assert fibers.accuracy(trace, centerline).error < 0.5
    assert fibers.accuracy(trace, centerline).found > 0.98
    assert fibers.accuracy(trace, centerline + np.array([5, -5])).error > 1


@pytest.mark.parametrize(("radius", "signed", "accuracy"), [(110, 0.1, 0.974), (90, -0.1, 0.905)])
def test_agreement_of_concentric_circles(radius, signed, accuracy):
    truth = cv2.circle(np.zeros((500, 500), np.float32), (250, 250), 100, 1, -1)
    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    found = agreement((250 + radius * np.column_stack([np.cos(angles), np.sin(angles)])).astype("f4"), truth)
    assert (found.signed, found.absolute, found.rms) == pytest.approx((signed, 0.1, 0.1), abs=0.005)
    assert found.accuracy == pytest.approx(accuracy, abs=0.006)
    assert found.dice == pytest.approx(2 * min(radius, 100) ** 2 / (radius**2 + 100**2), abs=0.006)


def test_the_metric_discounts_what_differs_between_captures_of_one_eye():
    random = np.random.default_rng(0)
    eyes = random.standard_normal((3000, 300), np.float32)
    noise = np.where(np.arange(300) < 40, 10, 0.1).astype(np.float32)
    first, second = eyes + noise * random.standard_normal((2, *eyes.shape), np.float32)
    metric = fit_metric(first, second)
    assert np.vecdot(metric(first), metric(second)).mean() > 0.9
    assert abs(np.vecdot(metric(first), metric(second[::-1])).mean()) < 0.05


def test_only_captures_of_one_eye_are_aligned_and_their_discs_agree(photograph):
    first, second, other = (extract_file(photograph(*which)).template for which in ((1, 0), (1, 1), (2, 0)))
    anchor = aligning_anchor(first, second)
    assert np.hypot(anchor.x, anchor.y) < 0.1
    assert aligning_anchor(first, other) is None


def test_an_eye_comes_first_in_a_crowd_unless_its_search_entry_is_anothers(photograph):
    enrolled, probe, *donors = (
        extract_file(photograph(*which)).template for which in ((1, 0), (1, 1), (2, 0), (3, 0))
    )
    crowd = Crowd(donors)
    entries = [search_entry(crowd[row]) for row in range(300)]

    def place(entry):
        index = Index().extended([*entries, entry])
        return place_in_search(
            Attempt(probe, 300, 9, ()), index, lambda row: crowd[row] if row < 300 else enrolled
        )

    assert place(search_entry(enrolled)) == 0
    assert place(search_entry(BLANK)) == np.inf


def test_the_crowd_holds_strangers_even_to_its_donor(photograph):
    donor = extract_file(photograph(1)).template
    assert max(Probe(donor).compare(Crowd([donor])[number]).score for number in range(30)) < passing_score()
