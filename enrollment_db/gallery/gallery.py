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
    from engine.search import Index
    from enrollment_db.store import Transaction

TEMPLATES_KEPT = 5_000
"""About 30 MB. Searches of a gallery of this size need not read the store."""
LOAD_BATCH = 32_768
"""Search entries read at a time, so that a large gallery is never in memory twice."""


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


@dataclass(frozen=True, eq=False)
class View:
    """The gallery at one moment. A later view of the same generation begins with the same rows."""

    generation: int | None = None
    edition: int | None = None
    capture_ids: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    index: Index | None = None
    """With a row for each of them. None while there are none, so that no kernel need be loaded."""
    templates: dict[int, engine.Template] = field(default_factory=dict)
    last_capture: int = 0
    """The highest id that the store had given out."""

    @property
    def size(self) -> int:
        return len(self.capture_ids)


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
            view = self._view
            while added := tx.captures.projections(view.last_capture, LOAD_BATCH, set_aside=self._set_aside):
                view = _extended(view, added)
            self._view = replace(view, last_capture=last_capture)
            return self._view

    def drop_if_outdated(self, tx: Transaction) -> None:
        """Let go of the captures that have been removed, and of all once any has been rewritten.

        Never call it after removing a capture in a transaction, which may yet be rolled back.
        """
        with self._turn:
            if self._view.edition != tx.edition:
                self._view = View(tx.generation, tx.edition)
            elif self._view.generation != tx.generation:
                self._view = replace(_without_removed(self._view, tx), generation=tx.generation)

    def search(
        self, view: View, probe: engine.Template, passing: float, start: int = 0, skip: Collection[int] = ()
    ) -> dict[int, float]:
        """Search the rows from `start` on, except the captures in `skip`. Returns scores by capture id."""
        from engine.search import search

        def load(rows: Sequence[int]) -> Iterator[tuple[int, engine.Template]]:
            wanted = {int(view.capture_ids[row]): row for row in rows}
            templates = self._templates(view, [capture for capture in wanted if capture not in skip])
            return ((wanted[capture], template) for capture, template in templates.items())

        scores = search(probe, view.index, load, passing, start) if view.index else {}
        return {int(view.capture_ids[row]): score for row, score in scores.items()}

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
    from engine.search import Index

    capture_ids, entries = zip(*added, strict=True)
    index = (view.index or Index()).extended(entries)
    ids = np.append(view.capture_ids, capture_ids)
    return replace(view, capture_ids=ids, index=index, last_capture=capture_ids[-1])


def _without_removed(view: View, tx: Transaction) -> View:
    """The transaction may be older than the view, and so lack its newest captures."""
    if view.index is None:
        return view
    kept = np.isin(view.capture_ids, tx.captures.ids()) | (view.capture_ids > tx.get("last_capture", 0))
    removed = set(view.capture_ids[~kept].tolist())
    templates = {capture: each for capture, each in view.templates.copy().items() if capture not in removed}
    index = view.index.keeping(kept) if kept.any() else None
    return replace(view, capture_ids=view.capture_ids[kept], index=index, templates=templates)
