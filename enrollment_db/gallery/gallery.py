"""The enrolled templates as the engine needs them: one subject's, or everyone's in search order."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import engine
from enrollment_db.access.session import is_door
from enrollment_db.errors import RebuildPending
from enrollment_db.gallery.extraction import extract_again
from enrollment_db.gallery.replays import Reference, enrolled_hashes, lacking
from enrollment_db.records import Capture
from enrollment_db.store import Store
from enrollment_db.store.used import StoredHash

if TYPE_CHECKING:
    from enrollment_db.store import Transaction

TEMPLATES_KEPT = 5_000
"""A gallery that is small enough to be compared in full stays in memory."""
LOAD_BATCH = 256


@dataclass(frozen=True)
class Known:
    """All that a probe is compared with, of one subject."""

    references: list[Reference]
    """Those that are set aside too."""
    hashes: list[StoredHash]

    @property
    def captures(self) -> list[Capture]:
        """Those that can match."""
        return [each.capture for each in self.references if not each.capture.set_aside]


@dataclass(frozen=True)
class Found:
    scores: dict[int, float]
    """By capture id, for each capture that was compared."""
    conclusive: bool
    """False if a probe without a disc could not be compared with everyone."""


@dataclass(frozen=True, eq=False)
class View:
    """The gallery at one moment. A later view of the same generation begins with the same rows."""

    generation: int | None = None
    size: int = 0
    capture_ids: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    projections: NDArray[np.int8] = field(default_factory=lambda: np.empty((0, 0), np.int8))
    """Like `capture_ids`, it has spare rows after `size`, so that one more capture copies nothing."""
    templates: dict[int, engine.Template] = field(default_factory=dict)
    last_capture: int = 0
    """The highest id that the store had given out."""


class Gallery:
    def __init__(self, store: Store, *, set_aside: bool = False) -> None:
        """With `set_aside`, its views hold what restores have taken off the roster, and nothing else."""
        self._store, self._set_aside = store, set_aside
        self._view = View()
        self._turn = threading.RLock()

    def references(self, captures: Sequence[Capture]) -> list[Reference]:
        """Those that another engine made are extracted again, so old and new are never compared."""
        with self._store.read() as tx:
            stored = tx.captures.templates([capture.id for capture in captures], engine.engine_version())
            stale = [capture.id for capture in captures if capture.id not in stored]
            images = {} if is_door(tx) else {capture: tx.captures.image(capture) for capture in stale}
        references = []
        for capture in captures:
            if capture.id in stored:
                template, placement = stored[capture.id]
                references.append(Reference(capture, engine.Template.from_bytes(template), placement))
            elif (image := images.get(capture.id)) and (analysis := extract_again(image)):
                hashes = enrolled_hashes(capture.uid, analysis, placement := engine.image_placement(analysis))
                references.append(Reference(capture, analysis.template, placement, tuple(hashes)))
        return references

    def known_of(self, pseudonym: str, *, passed: bool) -> Known:
        """With the hashes of the photographs that have `passed`, or only of the enrolled ones."""
        with self._store.read() as tx:
            references = self.references(tx.captures.of_subject(pseudonym, set_aside_too=True))
            hashes = tx.used.of_subject(pseudonym, passed=passed)
        return Known(
            references, [*hashes, *lacking((used for each in references for used in each.hashes), hashes)]
        )

    def view(self) -> View:
        """Catch up with every process's changes. Never call it after adding a capture in a transaction."""
        version = engine.engine_version()
        with self._store.read() as tx, self._turn:
            self.drop_if_outdated(tx)
            if (last_capture := tx.get("last_capture", 0)) <= self._view.last_capture:
                return self._view
            tx.require_same_engine()
            if tx.captures.stale(version, limit=1):
                raise RebuildPending(
                    "The templates must be rebuilt for this version of RetinaID. Until then only 1:1 checks "
                    "work. Wait for the rebuild, or run `retinaid rebuild`."
                )
            added = tx.captures.projections(after=self._view.last_capture, set_aside=self._set_aside)
            self._view = replace(
                _extended(self._view, added) if added else self._view, last_capture=last_capture
            )
            return self._view

    def drop_if_outdated(self, tx: Transaction) -> None:
        """Let go of everything in memory once a capture has been erased or rewritten."""
        with self._turn:
            if self._view.generation != tx.generation:
                self._view = View(tx.generation)

    def search(
        self, view: View, probe: engine.Template, passing: float, start: int = 0, skip: Collection[int] = ()
    ) -> Found:
        """Search the rows from `start` on, leaving out the captures in `skip`."""
        from engine.search import search

        if start == view.size:
            return Found({}, conclusive=True)
        capture_ids = view.capture_ids[start : view.size]

        def load(rows: Sequence[int]) -> Iterator[tuple[int, engine.Template]]:
            for first in range(0, len(rows), LOAD_BATCH):
                batch = {int(capture_ids[row]): row for row in rows[first : first + LOAD_BATCH]}
                templates = self._templates(view, [capture for capture in batch if capture not in skip])
                yield from (
                    (row, templates[capture]) for capture, row in batch.items() if capture in templates
                )

        result = search(probe, view.projections[start : view.size], load, passing)
        return Found(
            {int(capture_ids[row]): score for row, score in result.scores.items()}, result.conclusive
        )

    def _templates(self, view: View, capture_ids: list[int]) -> dict[int, engine.Template]:
        kept = {capture: view.templates[capture] for capture in capture_ids if capture in view.templates}
        if len(kept) == len(capture_ids):
            return kept
        with self._store.read() as tx:
            stored = tx.captures.templates(
                [each for each in capture_ids if each not in kept], engine.engine_version()
            )
        loaded = {capture: engine.Template.from_bytes(template) for capture, (template, _) in stored.items()}
        if len(view.templates) < TEMPLATES_KEPT:
            view.templates.update(loaded)
        return kept | loaded


def _extended(view: View, added: list[tuple[int, bytes]]) -> View:
    rows = np.frombuffer(b"".join([projection for _, projection in added]), np.int8).reshape(len(added), -1)
    size = view.size + len(added)
    capture_ids, projections = view.capture_ids, view.projections
    if size > len(capture_ids):
        room = size + size // 4 + 16
        capture_ids, projections = np.empty(room, np.int64), np.empty((room, rows.shape[1]), np.int8)
        if view.size:
            capture_ids[: view.size] = view.capture_ids[: view.size]
            projections[: view.size] = view.projections[: view.size]
    capture_ids[view.size : size] = [capture for capture, _ in added]
    projections[view.size : size] = rows
    return View(view.generation, size, capture_ids, projections, view.templates)
