"""What a gallery keeps in memory to be searched: projections by row, and patches by their keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Ints, Mask
from engine.kernels import kernel
from engine.matching.template import Template
from engine.search.codes import KEY_BITS, KEY_SHIFT, STORED, Words, stored_words
from engine.search.projection import project
from engine.search.shortlist import PROJECTION_SIZE, Projections

ENTRY = np.dtype([("projection", "i1", PROJECTION_SIZE), ("words", "<u8", STORED)])
BUCKETS = MOST_ROWS = 1 << KEY_BITS
FEW_ROWS = 512
"""A segment this small is copied in about the time that it takes to make another."""
MERGE_AT = 8
"""A larger one takes in the next once that has reached this fraction of it."""


def search_entry(template: Template) -> bytes:
    """What a store keeps beside a template, so that it can be found."""
    return project(template).tobytes() + stored_words(template).tobytes()


class Segment(NamedTuple):
    """Up to MOST_ROWS rows in a run."""

    projections: Projections
    starts: Ints
    """Where each bucket begins in `postings`, and then their count."""
    postings: Words
    """The stored words by key. Each has its row in place of its key."""


@dataclass(frozen=True, eq=False)
class Index:
    """It never changes, so any thread may search it while a longer one is made."""

    segments: tuple[Segment, ...] = ()

    def __len__(self) -> int:
        return sum(len(each.projections) for each in self.segments)

    def extended(self, entries: Sequence[bytes]) -> "Index":
        segments = list(self.segments)
        for first in range(0, len(entries), MOST_ROWS):
            rows = np.frombuffer(b"".join(entries[first : first + MOST_ROWS]), ENTRY)
            segments.append(Segment(rows["projection"].copy(), *_by_key(rows["words"].copy())))
            while len(segments) > 1 and _worth_merging(*(len(each.projections) for each in segments[-2:])):
                segments[-2:] = [_merged(*segments[-2:])]
        return Index(tuple(segments))

    def keeping(self, kept: Mask) -> "Index":
        """With nothing left of the other rows. That is far quicker than reading these again."""
        ends = np.cumsum([len(segment.projections) for segment in self.segments])
        parts = zip(self.segments, np.split(kept, ends[:-1]), strict=True)
        return Index(tuple(each if rows.all() else _pruned(each, rows) for each, rows in parts if rows.any()))


def _pruned(segment: Segment, kept: Mask) -> Segment:
    rows = (segment.postings >> KEY_SHIFT).view(np.int64)
    stays, moved_up = kept.take(rows), np.cumsum(~kept, dtype=np.uint64) << KEY_SHIFT
    postings = moved_up.take(rows)
    np.subtract(segment.postings, postings, out=postings)
    starts = segment.starts - np.flatnonzero(~stays).searchsorted(segment.starts).astype(np.int32)
    return Segment(segment.projections[kept], starts, postings[stays])


def _worth_merging(earlier: int, later: int) -> bool:
    return earlier + later <= MOST_ROWS and earlier <= max(FEW_ROWS, MERGE_AT * later)


def _merged(earlier: Segment, later: Segment) -> Segment:
    return Segment(
        np.concatenate([earlier.projections, later.projections]),
        earlier.starts + later.starts,
        _interleaved(earlier, later),
    )


@kernel
def _by_key(words: Words) -> tuple[Ints, Words]:
    """A counting sort, which leaves out the zeros."""
    ends = np.zeros(BUCKETS + 2, np.int32)
    for word in words.ravel():
        ends[(word >> KEY_SHIFT) + np.uint64(2)] += word > 0
    for key in range(BUCKETS):
        ends[key + 2] += ends[key + 1]
    postings = np.empty(ends[-1], np.uint64)
    for row in range(len(words)):
        for word in words[row]:
            if word:
                key = word >> KEY_SHIFT
                postings[ends[key + np.uint64(1)]] = word ^ (key ^ np.uint64(row)) << KEY_SHIFT
                ends[key + np.uint64(1)] += 1
    return ends[:-1], postings


@kernel
def _interleaved(earlier: Segment, later: Segment) -> Words:
    postings = np.empty(len(earlier.postings) + len(later.postings), np.uint64)
    shift = np.uint64(len(earlier.projections)) << KEY_SHIFT
    for key in range(BUCKETS):
        for at in range(earlier.starts[key], earlier.starts[key + 1]):
            postings[np.uint32(at + later.starts[key])] = earlier.postings[np.uint32(at)]
        for at in range(later.starts[key], later.starts[key + 1]):
            postings[np.uint32(at + earlier.starts[key + 1])] = later.postings[np.uint32(at)] + shift
    return postings
