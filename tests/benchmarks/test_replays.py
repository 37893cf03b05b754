"""The copies that the replay guard catches, the real captures that it takes for copies, and its cost.

DeepDRiD holds eight photographs twice, as both views of an eye: those of its subjects 34, 96, 104 and 330.
They count here as real captures that are refused.
"""

from collections import defaultdict
from itertools import combinations

import numpy as np

from engine import Probe, decide, read_aligned_hash
from engine.capture.files import read_photograph
from engine.documents.tables import read_table
from engine.lab.synthetic import Conditions
from engine.lab.synthetic.optics import add_noise
from engine.lab.training.photographs import is_held_out
from tests.benchmarks.timing import median_ms
from tests.engine import copies
from tests.engine.views import analyze, capture, eye

SETS = ("ridb", "fire", "grape", "hygd", "deepdrid", "grape-disc")
ASKED = (*copies.CHANGES, copies.combined)
"""The changes that the target covers."""


def shaded_and_combined(pixels, random):
    return copies.combined(copies.shaded(pixels, random), random)


def sloped_and_combined(pixels, random):
    return copies.combined(copies.sloped(pixels, random), random)


SINGLE = (
    *copies.CHANGES,
    copies.noisy,
    copies.sloped,
    copies.shaded,
    sloped_and_combined,
    shaded_and_combined,
)


def aligned_hash(probe, enrolled):
    """None if the probe does not match, and so never meets the guard."""
    if probe is enrolled:
        return read_aligned_hash(probe)
    comparison = Probe(probe.template).compare(enrolled.template)
    return (
        read_aligned_hash(probe, comparison.alignment) if decide([comparison]).decision == "match" else None
    )


def answers(probe, used, enrolled, frame=False):
    """Whether the probe is taken for a copy of `used`, under each enrolled capture that both match."""
    pairs = [(aligned_hash(probe, each), aligned_hash(used, each)) for each in enrolled]
    return [new.is_among([old.to_bytes()], frame=frame) for new, old in pairs if new and old]


def eyes_of(folder):
    eyes = defaultdict(list)
    for row in read_table(folder / "labels.csv", ["file", "subject", "eye_id"]):
        eyes[row["eye_id"]].append(row)
    return [rows for rows in eyes.values() if len(rows) > 1]


def test_real_photographs(real_data, figure):
    random = np.random.default_rng(7)
    caught, mistaken = defaultdict(list), defaultdict(list)
    for name in SETS:
        for rows in eyes_of(real_data / "identity" / name):
            part = "held-out subjects" if is_held_out(rows[0]["subject"]) else "other subjects"
            pixels = [read_photograph(row.path("file"), full_size=True).pixels for row in rows]
            analyses = [analyze(each) for each in pixels]
            for used, probe in combinations(analyses, 2):
                third = [each for each in analyses if each not in (used, probe)][:1]
                for group in (part, name):
                    mistaken[group] += answers(probe, used, [used, *third])
            for change in (copies.combined, random.choice(SINGLE)):
                found = answers(
                    analyze(change(pixels[0], random)),
                    analyses[0],
                    analyses[:2],
                    frame=change is copies.filmed,
                )
                for group in (part, name, change.__name__) if change in ASKED else (change.__name__,):
                    caught[group] += found
    for group, found in sorted(caught.items()):
        target = 98 if group.endswith("subjects") else None
        figure(f"Copies caught: {group}, of {len(found)}", 100 * np.mean(found), "%", at_least=target)
    for group, found in sorted(mistaken.items()):
        figure(f"Real captures refused: {group}, of {len(found)}", 100 * np.mean(found), "%", at_most=1)


def test_a_real_eye_held_perfectly_still(real_data, figure):
    """Each photograph stands for the eye, and two frames of it differ only in a camera's noise."""
    random = np.random.default_rng(7)
    for name in SETS:
        found = []
        for rows in eyes_of(real_data / "identity" / name)[:20]:
            scene, deviation = read_photograph(rows[0].path("file")).pixels, random.uniform(2, 5)
            first, second = (analyze(add_noise(scene, deviation, random)) for _ in range(2))
            found += answers(second, first, [first], frame=True)
        figure(f"Still frames refused: {name}, of {len(found)}", 100 * np.mean(found), "%", at_most=1)


def test_a_live_synthetic_eye(figure):
    random, found = np.random.default_rng(8), []
    for seed in range(31, 51):
        conditions, goal, before = Conditions.random(random), Conditions.random(random), None
        for _ in range(30):
            conditions = conditions.toward(goal, 0.06)
            frame = analyze(eye(seed).photograph(conditions, 640))
            found += answers(frame, before, [capture(seed)], frame=True) if before else []
            before = frame
    figure(f"Consecutive frames refused, of {len(found)}", 100 * np.mean(found), "%", at_most=1)


def test_a_subject_with_many_passes(figure):
    enrolled = capture(1)
    probes = [analyze(eye(1).photograph(number, 640)) for number in range(1, 301)]
    stored, found = [], []
    for new in (aligned_hash(probe, enrolled) for probe in probes):
        found.append(new.is_among(stored))
        stored.append(new.to_bytes())
    figure("Refused in 300 passes of a synthetic eye", 100 * np.mean(found), "%")
    random, caught = np.random.default_rng(7), []
    for number in range(1, 301, 3):
        copy = aligned_hash(analyze(copies.combined(eye(1).photograph(number, 640), random)), enrolled)
        caught += [copy.is_among(stored)] if copy else []
    figure(f"Copies caught among them, of {len(caught)}", 100 * np.mean(caught), "%", at_least=98)

    fresh = [aligned_hash(capture(1, number), enrolled) for number in range(301, 321)]
    figure(
        "Reading an aligned hash",
        median_ms(lambda each: read_aligned_hash(each).to_bytes(), probes[:20]),
        "ms",
    )
    for count in (1, 300):
        milliseconds = median_ms(lambda each, count=count: each.is_among(stored[:count]), fresh)
        figure(f"Testing it against {count}", milliseconds, "ms")
