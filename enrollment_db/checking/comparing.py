"""What one probe shows against a subject or the gallery, before anything is counted or recorded."""

from __future__ import annotations

from dataclasses import dataclass, replace

import engine
from enrollment_db.gallery.gallery import Gallery, Known
from enrollment_db.gallery.replays import ProbeHashes
from enrollment_db.records import OTHER_SIDE, Capture, CheckResult, Decision
from enrollment_db.settings.values import is_admitted_here
from enrollment_db.store import Store, Transaction

RUNNERS_UP = 32
"""Captures among which a failed search looks for an active subject's score."""


@dataclass(frozen=True)
class CheckOptions:
    threshold: float
    frames: int
    """How many the attempt may compare."""
    refuses_passed: bool = False
    """Whether a photograph that has passed before is a replay, as an enrolled one always is."""
    continuous: bool = False
    """Whether probes are frames of a stream, in which a still eye looks as it did a moment before."""


@dataclass(frozen=True)
class ComparedProbe:
    """A check so far, and what it rests on."""

    check: CheckResult
    analysis: engine.Analysis | None = None
    probe_hashes: ProbeHashes | None = None
    """Of a probe that matches."""
    last_turn: int = 0
    """Of the passed photographs that it has been compared with."""
    wrong_pin_of: str | None = None
    """The pseudonym of the subject whose eye matched, with a PIN that was not theirs."""


def against_subject(analysis: engine.Analysis, known: Known, options: CheckOptions) -> ComparedProbe:
    compared = _against(analysis, known, options, chances=len(known.captures) * options.frames)
    sides = {capture.side for capture in known.captures}
    if compared.check.decision == Decision.NO_MATCH and sides == {OTHER_SIDE.get(analysis.side)}:
        message = f"This is a {analysis.side} eye, and only the {sides.pop()} eye is enrolled. Try that eye."
        return replace(compared, check=replace(compared.check, reason="side_not_enrolled", message=message))
    return compared


def against_gallery(
    analysis: engine.Analysis, store: Store, gallery: Gallery, options: CheckOptions
) -> ComparedProbe:
    view = gallery.view()
    size = max(view.size, 1)
    passing = engine.passing_score(options.threshold, options.frames, size)
    found = gallery.search(
        view, analysis.template, passing, start=0 if analysis.quality.is_retina else view.size
    )
    with store.read() as tx:
        passed = tx.captures.with_ids([capture for capture, score in found.items() if score >= passing])
        owners = {capture.pseudonym for capture in passed}
        known = gallery.known_of(owners.pop(), passed=options.refuses_passed) if len(owners) == 1 else None
        score = 0.0 if known else _best_active_score(tx, found)
    if known:
        compared = _against(analysis, known, options, chances=options.frames, gallery=size)
        if compared.check.decision == Decision.MATCH:
            return compared
    result = engine.decide(
        [engine.Comparison(score)],
        analysis.quality,
        threshold=options.threshold,
        chances=options.frames,
        gallery=size,
    )
    return ComparedProbe(_naming_nobody(_check(result), passed), analysis)


def _against(analysis: engine.Analysis, known: Known, options: CheckOptions, **odds: int) -> ComparedProbe:
    """A capture that is set aside matches nothing, but still knows the photographs used against it."""
    probe = engine.Probe(analysis.template)
    comparisons = {each: probe.compare(each.template) for each in known.references}
    enrolled = {
        each.capture.id: comparison for each, comparison in comparisons.items() if not each.capture.set_aside
    }
    result = engine.decide(list(enrolled.values()), analysis.quality, threshold=options.threshold, **odds)
    check = replace(
        _check(result), capture_id=max(enrolled, key=lambda each: enrolled[each].score, default=None)
    )
    if check.decision != Decision.MATCH:
        return ComparedProbe(check, analysis)
    same_eye = min(engine.passing_score(), result.score)
    probe_hashes = ProbeHashes.of(
        analysis,
        options.continuous,
        {each: found for each, found in comparisons.items() if found.score >= same_eye},
    )
    last_turn = max((used.turn for used in known.hashes), default=0)
    return ComparedProbe(
        replace(check, replay=probe_hashes.is_among(known.hashes)), analysis, probe_hashes, last_turn
    )


def _best_active_score(tx: Transaction, scores: dict[int, float]) -> float:
    """A score against a denied subject would let an impostor go on improving a forgery."""
    captures = tx.captures.with_ids(sorted(scores, key=scores.__getitem__)[-RUNNERS_UP:])
    active = tx.subjects.active_among({capture.pseudonym for capture in captures})
    admitted = {pseudonym for pseudonym, groups in active.items() if is_admitted_here(tx, groups)}
    return max((scores[capture.id] for capture in captures if capture.pseudonym in admitted), default=0.0)


def _naming_nobody(check: CheckResult, passed: list[Capture]) -> CheckResult:
    if len({capture.pseudonym for capture in passed}) > 1:
        message = "This eye matches more than one subject, so nobody is named. Check with an id."
        return replace(check, decision=Decision.NO_MATCH, reason="ambiguous", message=message, pose=None)
    if check.decision == Decision.RETAKE:
        return check
    message = "This eye matches nobody who is enrolled."
    return replace(check, decision=Decision.NO_MATCH, reason="different_eye", message=message, pose=None)


def _check(result: engine.MatchResult) -> CheckResult:
    return CheckResult(
        result.decision,
        score=float(result.score),
        fmr=float(result.fmr),
        reason=result.reason and str(result.reason),
        message=result.message,
        pose=result.pose,
    )
