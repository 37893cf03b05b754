"""Taking rows out of a search index, which is far quicker than reading the others again."""

import numpy as np
from numpy.typing import NDArray

from engine.search.codes import KEY_SHIFT
from engine.search.index import Index, Segment


def pruned(index: Index, kept: NDArray[np.bool_]) -> Index:
    """With nothing left of the rows that are not `kept`. The others close up."""
    ends = np.cumsum([len(segment.projections) for segment in index.segments])
    parts = zip(index.segments, np.split(kept, ends[:-1]), strict=True)
    return Index(tuple(each if rows.all() else _pruned(each, rows) for each, rows in parts if rows.any()))


def _pruned(segment: Segment, kept: NDArray[np.bool_]) -> Segment:
    rows = (segment.postings >> KEY_SHIFT).view(np.int64)
    stays, moved_up = kept.take(rows), np.cumsum(~kept, dtype=np.uint64) << KEY_SHIFT
    postings = moved_up.take(rows)
    np.subtract(segment.postings, postings, out=postings)
    starts = segment.starts - np.flatnonzero(~stays).searchsorted(segment.starts).astype(np.int32)
    return Segment(segment.projections[kept], starts, postings[stays])
