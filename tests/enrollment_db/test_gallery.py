"""What a process keeps in memory to search, as captures leave the store."""

import numpy as np
import pytest

from engine.search import Index
from engine.search.index import ENTRY
from enrollment_db.store.captures import CaptureRows
from enrollment_db.store.embedded.file import StoreFile
from tests.enrollment_db.conftest import enroll, on
from tests.enrollment_db.eyes import ONE, ONE_LEFT, STRANGER_LEFT, TWO, TWO_LEFT, seen


def contents(index):
    return [[(part.dtype, part.tobytes()) for part in segment] for segment in index.segments]


@pytest.mark.parametrize("gone", [[0], [3, 4, 19], [9, 10], range(10), range(1, 20)])
def test_a_pruned_index_is_one_that_never_had_those_rows(gone):
    entries = [np.random.default_rng(seed).bytes(ENTRY.itemsize) for seed in range(20)]

    def in_two_segments(rows):
        halves = ([entries[row] for row in rows if row // 10 == half] for half in (0, 1))
        return Index(sum((Index().extended(half).segments for half in halves), ()))

    kept = ~np.isin(range(20), gone)
    expected = in_two_segments(np.flatnonzero(kept))
    assert contents(in_two_segments(range(20)).keeping(kept)) == contents(expected)


def test_an_erased_eye_leaves_every_memory_and_no_other_is_read_again(registry, open_registry, monkeypatch):
    enroll(registry, "synthetic-03", seen(STRANGER_LEFT))
    both = registry, open_registry()
    assert [each.checks.identify(seen(ONE_LEFT, 1)).subject for each in both] == [ONE, ONE]
    registry.subjects.erase(ONE)
    both[1].revision()
    fresh = open_registry()._gallery.view()
    for view in (each._gallery._view for each in both):
        assert contents(view.index) == contents(fresh.index)
        assert sorted(view.templates) == view.capture_ids.tolist() == fresh.capture_ids.tolist()
    monkeypatch.delattr(CaptureRows, "projections")
    assert [both[1].checks.identify(seen(eye, 1)).subject for eye in (ONE_LEFT, TWO_LEFT)] == [None, TWO]


def test_an_erasure_that_fails_leaves_the_subject_to_be_found(registry, monkeypatch):
    registry.prepare()
    monkeypatch.setattr(StoreFile, "remove_copies", lambda _: open(""))  # noqa: PTH123, SIM115
    with pytest.raises(FileNotFoundError):
        registry.subjects.erase(ONE)
    assert registry.checks.identify(seen(ONE_LEFT, 1)).subject == ONE


@on("site")
def test_an_older_transaction_takes_no_newer_capture_for_a_removed_one(registry, open_registry):
    with open_registry()._store.read() as older:
        registry.subjects.erase(ONE)
        enroll(registry, "synthetic-03", seen(STRANGER_LEFT))
        registry.prepare()
        registry._gallery.drop_if_outdated(older)
    assert registry.checks.identify(seen(STRANGER_LEFT, 1)).subject == "synthetic-03"
