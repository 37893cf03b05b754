"""Misses on real pairs, and what marks, splices and other changes do to those of held-out subjects."""

import functools
from itertools import combinations

import numpy as np
import pytest

from engine import Probe, decide, extract_file
from engine.batch import in_order
from engine.capture.files import read_photograph
from engine.lab.evaluation.labels import read_labels
from engine.lab.training.photographs import is_held_out
from tests.engine.changes import CHANGES
from tests.engine.marks import LARGEST_OFFSET, MARKS, SPLICES, marked, spliced
from tests.engine.views import analyze, resized, verdict

SETS = ("ridb", "fire", "grape", "hygd", "deepdrid", "grape-disc")
EYES = {"ridb": 2, "fire": 3, "grape": 12, "hygd": 12, "deepdrid": 11}
"""How many held-out eyes of each set are marked and changed."""
STRANGERS = 1000


def genuine_pairs(folder):
    return [
        (a, b) for a, b in combinations(read_labels(folder / "labels.csv", pytest.fail), 2) if a.eye == b.eye
    ]


@functools.cache
def held_out_pixels(data):
    """For each set, two photographs of each of some eyes, drawn without a look at them."""
    chosen, random = {}, np.random.default_rng(0)
    for name, count in EYES.items():
        pairs = {a.eye: (a, b) for a, b in genuine_pairs(data / "identity" / name) if is_held_out(a.subject)}
        chosen[name] = [
            [resized(read_photograph(each.path, full_size=True).pixels, 1024) for each in pairs[eye]]
            for eye in random.permutation(list(pairs))[:count]
        ]
    return chosen


def all_pairs(data):
    return [pair for pairs in held_out_pixels(data).values() for pair in pairs]


@functools.cache
def enrolled(data):
    return [analyze(first) for first, _ in all_pairs(data)]


@pytest.mark.parametrize("name", SETS)
def test_genuine_pairs(real_data, figure, name):
    pairs = genuine_pairs(real_data / "identity" / name)
    labels = list(dict.fromkeys(label for pair in pairs for label in pair))
    kept = in_order(lambda label: ((each := extract_file(label.path)).template, each.quality), labels)
    templates, qualities = (dict(zip(labels, column, strict=True)) for column in zip(*kept, strict=True))
    figure(f"{name}: unfit to enroll, of {len(labels)}", sum(not q.fit_to_enroll for q in qualities.values()))
    for part, held_out in (("held out", True), ("others", False)):
        found = [
            decide([Probe(templates[a]).compare(templates[b])], qualities[a], qualities[b])
            for a, b in pairs
            if is_held_out(a.subject) == held_out
        ]
        outcomes = [each.decision for each in found]
        figure(f"{name}, {part}: missed, of {len(found)}", len(found) - outcomes.count("match"))
        figure(f"{name}, {part}:   called no match", outcomes.count("no_match"))
        figure(f"{name}, {part}:   lowest score", min(each.score for each in found))


@pytest.mark.parametrize("mark", MARKS)
def test_shared_marks(real_data, figure, mark):
    """Half the pictures have the mark in one place, and half at an offset."""
    random, pixels = np.random.default_rng(1), [each for pair in all_pairs(real_data) for each in pair]
    offsets = (
        random.integers(-LARGEST_OFFSET, LARGEST_OFFSET, (len(pixels), 2))
        * (np.arange(len(pixels)) // 2 % 2)[:, None]
    )
    views = list(in_order(lambda i: analyze(marked(pixels[i], mark, offsets[i])), range(len(pixels))))
    genuine = [verdict(*views[i : i + 2]).decision == "match" for i in range(0, len(views), 2)]
    others = random.permutation([(i, j) for i, j in combinations(range(len(views)), 2) if i // 2 != j // 2])
    strangers = list(in_order(lambda pair: verdict(views[pair[0]], views[pair[1]]), others[:STRANGERS]))
    figure(f"{mark}: genuine pairs matched, of {len(genuine)}", 100 * np.mean(genuine), "%", at_least=95)
    figure(
        f"{mark}: strangers matched, of {len(strangers)}",
        sum(v.decision == "match" for v in strangers),
        at_most=0,
    )


@pytest.mark.parametrize("change", ["none", *CHANGES])
def test_changed_pictures(real_data, figure, change):
    changed = in_order(lambda pair: analyze(CHANGES.get(change, np.asarray)(pair[1])), all_pairs(real_data))
    found = [verdict(*pair).decision == "match" for pair in zip(changed, enrolled(real_data), strict=True)]
    figure(f"{change}: matched, of {len(found)}", sum(found), at_least=len(found))


def test_spliced_pictures(real_data, figure):
    both = []
    for pairs in held_out_pixels(real_data).values():
        views = [[analyze(each) for each in pair] for pair in pairs]
        alike = [(a, b) for a, b in combinations(views, 2) if a[0].side == b[0].side]
        for (first, second), pattern in zip(alike, [*SPLICES] * 4, strict=False):
            picture = analyze(spliced(first[0].field.image, second[0].field.image, pattern))
            both.append(all(verdict(each[1], picture).decision == "match" for each in (first, second)))
    figure(f"Spliced pictures that pass both people, of {len(both)}", sum(both), at_most=0)
