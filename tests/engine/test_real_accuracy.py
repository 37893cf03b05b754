"""The default threshold on real photographs. Whole sets are scored by `retinaid evaluate`."""

import functools
from itertools import combinations

import numpy as np
import pytest

from engine import Probe, decide, extract_file, is_replay
from engine.batch import in_order
from engine.capture.files import read_photograph
from engine.documents.tables import read_table
from tests.engine.views import analyze, narrowed, verdict


@functools.cache
def analyzed(folder):
    rows = read_table(folder / "labels.csv", ["file", "eye_id"])
    return rows, list(in_order(lambda row: extract_file(row.path("file")), rows))


def genuine_pairs(rows):
    return [(i, j) for i, j in combinations(range(len(rows)), 2) if rows[i]["eye_id"] == rows[j]["eye_id"]]


@pytest.mark.parametrize(
    ("name", "misses", "unfit"),
    [("ridb", 0, 0.01), ("fire", 0, 0.01), ("grape", 0, 0.01), ("hygd", 0, 0.03), ("grape-disc", 0, 0.02)],
)
def test_eyes_match_themselves_and_no_other(real_data, name, misses, unfit):
    rows, analyses = analyzed(real_data / "identity" / name)
    genuine = genuine_pairs(rows)
    assert np.mean([verdict(analyses[i], analyses[j]).decision != "match" for i, j in genuine]) <= misses
    assert not any(is_replay(analyses[i].photo_hash, analyses[j].photo_hash) for i, j in genuine)
    assert np.mean([not each.quality.fit_to_enroll for each in analyses]) <= unfit
    for each in analyses:
        assert np.convolve(each.trace.strengths < 0.1, np.ones(20), "valid").max() < 20, "a trace leaps a gap"
    for i, row in enumerate(rows):
        probe = Probe(analyses[i].template)
        for j in range(max(0, i - 12), i):
            if rows[j]["eye_id"] != row["eye_id"]:
                assert decide([probe.compare(analyses[j].template)]).decision != "match"


@pytest.mark.parametrize("name", ["ridb", "fire", "grape"])
def test_a_narrower_turned_red_free_camera_matches(real_data, name):
    rows, analyses = analyzed(real_data / "identity" / name)
    random, outcomes = np.random.default_rng(0), []
    for i, j in random.permutation(genuine_pairs(rows))[:20]:
        field, pixels = analyses[j].field, read_photograph(rows[j].path("file"), full_size=True).pixels
        across = 512 * field.scale / random.choice([1.3, 1.7])
        view = narrowed(
            pixels[..., [1, 1, 1]], field.to_photograph([256, 256]), across, random.uniform(-20, 20)
        )
        other = analyze(view)
        outcomes += [verdict(other, analyses[i]).decision, verdict(analyses[i], other).decision]
    assert outcomes.count("match") >= 0.95 * len(outcomes)
