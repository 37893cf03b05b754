"""The search for another subject with the same eye."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import engine
from enrollment_db.enrolling.eyes import Refusal
from enrollment_db.gallery.gallery import Gallery, View
from enrollment_db.store import Transaction


@dataclass(frozen=True)
class DuplicateSearch:
    """How far the search has come. The long part runs before the write, and the rest inside it."""

    generation: int | None = None
    rows_searched: int = 0
    skipped: frozenset[int] = frozenset()
    passing: dict[int, float] = field(default_factory=dict)
    """Scores by capture id."""

    def continued(
        self, gallery: Gallery, view: View, probe: engine.Template, own: frozenset[int], threshold: float
    ) -> DuplicateSearch:
        """Search what has been enrolled since, leaving out the subject's `own` captures."""
        so_far = self if self.generation == view.generation and self.skipped <= own else DuplicateSearch()
        passing = engine.passing_score(threshold, gallery=max(view.size, 1))
        found = gallery.search(view, probe, passing, start=so_far.rows_searched, skip=own)
        scores = so_far.passing | {capture: score for capture, score in found.items() if score >= passing}
        others = {capture: score for capture, score in scores.items() if capture not in own}
        return DuplicateSearch(view.generation, view.size, own, others)

    def refusal(self, tx: Transaction) -> Refusal | None:
        if captures := tx.captures.with_ids(self.passing):
            owner = max(captures, key=lambda capture: self.passing[capture.id]).subject
            return Refusal("duplicate", f"This eye is already enrolled as {owner}.", owner)
        return None


def set_aside_with_eyes(
    tx: Transaction, set_aside: Gallery, probes: Iterable[engine.Template], threshold: float
) -> set[str]:
    """The pseudonyms of the subjects whom a restore has set aside, and who have one of these eyes."""
    view = set_aside.view()
    searches = (
        DuplicateSearch().continued(set_aside, view, probe, frozenset(), threshold) for probe in probes
    )
    matching = {capture for search in searches for capture in search.passing}
    return tx.captures.set_aside_owners(matching) if matching else set()
