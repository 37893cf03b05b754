"""What one probe shows against a subject or the gallery, before anything is counted or recorded."""

from __future__ import annotations

from dataclasses import dataclass, replace

import engine
from enrollment_db.gallery import Gallery, Reference
from enrollment_db.records import OTHER_SIDE, Capture, Check, Decision
from enrollment_db.replays import is_among
from enrollment_db.store import Store


@dataclass(frozen=True)
class Finding:
    check: Check
    analysis: engine.Analysis | None = None


def against_subject(
    analysis: engine.Analysis, references: list[Reference], threshold: float, frames: int
) -> Finding:
    probe = engine.Probe(analysis.template)
    comparisons = {each.capture.id: probe.compare(each.template) for each in references}
    closest = max(comparisons, key=lambda capture: comparisons[capture].score)
    verdict = engine.decide(
        list(comparisons.values()), analysis.quality, threshold=threshold, chances=len(references) * frames
    )
    check = replace(_check(verdict), capture_id=closest, replay=_is_enrolled(analysis, references))
    sides = {each.capture.side for each in references}
    if check.decision == Decision.NO_MATCH and sides == {OTHER_SIDE.get(analysis.side)}:
        message = f"This is a {analysis.side} eye, and only the {sides.pop()} eye is enrolled. Try that eye."
        check = replace(check, reason="side_not_enrolled", message=message)
    return Finding(check, analysis)


def against_gallery(
    analysis: engine.Analysis, store: Store, gallery: Gallery, threshold: float, frames: int
) -> Finding:
    view = gallery.view()
    size = max(view.size, 1)
    passing = engine.passing_score(threshold, frames, size)
    found = gallery.search(
        view, analysis.template, passing, start=0 if analysis.quality.is_retina else view.size
    )
    with store.read() as tx:
        passed = [tx.captures.with_id(capture) for capture, score in found.scores.items() if score >= passing]
    captures = sorted(filter(None, passed), key=lambda capture: -found.scores[capture.id])
    failed = (score for score in found.scores.values() if score < passing)
    score = found.scores[captures[0].id] if captures else max(failed, default=0.0)
    check = _check(
        engine.decide(
            [engine.Comparison(score)], analysis.quality, threshold=threshold, chances=frames, gallery=size
        )
    )
    if check.decision == Decision.MATCH:
        check = _named(replace(check, replay=_is_enrolled(analysis, gallery.references(captures))), captures)
    elif check.decision == Decision.NO_MATCH and not found.conclusive:
        message = "The optic disc is not in view. Take it again with the disc in view, or check with an id."
        check = replace(check, decision=Decision.RETAKE, reason="no_disc", message=message)
    elif check.decision == Decision.NO_MATCH:
        check = replace(check, message="This eye matches nobody who is enrolled.")
    return Finding(check, analysis)


def _named(check: Check, captures: list[Capture]) -> Check:
    if len({capture.subject for capture in captures}) == 1:
        return replace(check, capture_id=captures[0].id)
    message = "This eye matches more than one subject, so nobody is named. Check with an id."
    return replace(check, decision=Decision.NO_MATCH, reason="ambiguous", message=message)


def _check(verdict: engine.Verdict) -> Check:
    return Check(
        Decision(verdict.outcome),
        score=float(verdict.score),
        fmr=float(verdict.fmr),
        reason=verdict.reason and str(verdict.reason),
        message=verdict.message,
    )


def _is_enrolled(analysis: engine.Analysis, references: list[Reference]) -> bool:
    return any(is_among(analysis.fingerprint, each.fingerprints) for each in references)
