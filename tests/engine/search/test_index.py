import numpy as np
import pytest

from engine.matching.samples import MOST_SAMPLES
from engine.matching.template import BLANK, MOST_BRANCHES
from engine.search import Index
from engine.search.index import ENTRY, MOST_ROWS


def entries(count):
    """Random ones, a tenth of whose words are missing."""
    random = np.random.default_rng(0)
    rows = np.frombuffer(random.bytes(count * ENTRY.itemsize), ENTRY).copy()
    rows["words"][random.random(rows["words"].shape) < 0.1] = 0
    return rows


@pytest.mark.parametrize(
    "steps",
    [[5], [1] * 40, [600, 1, 1, 90, 3], [MOST_ROWS - 2, 1, 5, 1]],
    ids=["once", "singly", "mixed", "full"],
)
def test_every_word_is_under_its_key_and_row_however_the_index_grew(steps):
    rows, index = entries(sum(steps)), Index()
    for step in steps:
        earlier, index = (
            index,
            index.extended([row.tobytes() for row in rows[len(index) : len(index) + step]]),
        )
        assert len(index) == len(earlier) + step
    first = 0
    for segment in index.segments:
        expected = rows[first : (first := first + len(segment.projections))]
        np.testing.assert_array_equal(segment.projections, expected["projection"])
        keys = np.repeat(np.arange(MOST_ROWS, dtype=np.uint64), np.diff(segment.starts))
        words, owners = keys << 48 | segment.postings & (2**48 - 1), (segment.postings >> 48).astype(int)
        assert len(words) == np.count_nonzero(expected["words"])
        assert (expected["words"][owners[::97]] == words[::97, None]).any(axis=1).all()
        assert np.bitwise_xor.reduce(words) == np.bitwise_xor.reduce(expected["words"], axis=None)


def test_single_enrollments_leave_few_segments():
    index = Index()
    for row in entries(3000):
        index = index.extended([row.tobytes()])
    assert len(index.segments) <= 3


def test_the_largest_template_and_its_search_entry_fit_in_8_kb():
    assert len(BLANK.to_bytes()) + 4 * (MOST_SAMPLES + MOST_BRANCHES) + ENTRY.itemsize <= 8192
