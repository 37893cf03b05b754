"""Enrolling captures: judged first, then stored in one transaction."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import zip_longest

import engine
from engine.batch import core_count, in_order
from engine.capture.photograph import Side
from engine.errors import ImageError
from enrollment_db import clock, text
from enrollment_db.chain import record
from enrollment_db.configuration import read_settings
from enrollment_db.enrolling import eyes
from enrollment_db.enrolling.duplicates import Screening
from enrollment_db.enrolling.eyes import Member, Refusal
from enrollment_db.enrolling.imports import ImportRow
from enrollment_db.errors import InvalidInput
from enrollment_db.extracted import encode_image, extracted
from enrollment_db.gallery import Gallery
from enrollment_db.lookup import subject_if_enrolled
from enrollment_db.records import Enrollment
from enrollment_db.store import Store, Transaction
from enrollment_db.store.captures import Extracted
from enrollment_db.supervisor import Supervisor

OTHERS_REFUSED = Refusal("others_refused", "Not saved, because another capture was refused.")


@dataclass(frozen=True)
class Request:
    subject_id: str
    name: str = ""
    consent: str = ""
    new_eye: bool = False


@dataclass(frozen=True)
class Candidate:
    """A capture with the slow work done, so that the write is short."""

    analysis: engine.Analysis
    side: Side
    image: bytes
    made: Extracted
    screening: Screening


@dataclass(frozen=True)
class Standing:
    """What the store holds of a subject at one moment."""

    members: list[Member]
    capture_ids: frozenset[int]
    threshold: float


class Enroller:
    def __init__(self, store: Store, supervisor: Supervisor, gallery: Gallery) -> None:
        self._store = store
        self._supervisor = supervisor
        self._gallery = gallery

    def review(
        self,
        subject_id: str,
        analyses: Sequence[engine.Analysis],
        *,
        new_eye: bool = False,
        sides: Sequence[Side | None] = (),
    ) -> list[Enrollment]:
        """What `enroll` would say of each capture. Nothing is stored."""
        request = Request(text.normalized(subject_id), new_eye=new_eye)
        candidates = self._candidates(request, analyses, sides)
        with self._store.read() as tx:
            return _results(request, candidates, self._judge(tx, request, candidates))

    def enroll(
        self,
        subject_id: str,
        analyses: Sequence[engine.Analysis],
        *,
        consent: str,
        name: str = "",
        new_eye: bool = False,
        sides: Sequence[Side | None] = (),
        all_or_nothing: bool = False,
    ) -> list[Enrollment]:
        """Enroll a subject, or add captures to one. Takes the supervisor.

        A new subject may bring both eyes. For an enrolled one, an eye that matches none of theirs takes
        `new_eye`. `sides` overrides the sides that were detected.
        """
        self._supervisor.require()
        request = _checked_request(subject_id, name, consent, new_eye)
        return self._commit(request, self._candidates(request, analyses, sides), all_or_nothing)

    def import_rows(
        self,
        rows: Iterable[ImportRow],
        *,
        consent: str,
        new_eye: bool = False,
        cancel: threading.Event | None = None,
    ) -> Iterator[Enrollment]:
        """Enroll each row by itself, in order, on all cores. Takes the supervisor.

        Every row has its own typed id, so a subject's second eye takes `new_eye` here.
        """
        self._supervisor.require()
        return self._import(rows, text.paragraphs(consent, "consent"), new_eye, cancel)

    def _import(
        self, rows: Iterable[ImportRow], consent: str, new_eye: bool, cancel: threading.Event | None
    ) -> Iterator[Enrollment]:
        def prepare(row: ImportRow) -> tuple[ImportRow, tuple[Request, Candidate] | Enrollment]:
            try:
                request = _checked_request(row.subject, row.name, consent, new_eye)
                return row, (request, self._candidate(request, engine.extract_file(row.file), None))
            except (ImageError, InvalidInput) as error:
                message = f"Line {row.line}: {error}" if row.line else str(error)
                return row, Enrollment(row.subject, False, reason=error.reason, message=message)

        workers = core_count() + 1  # One is usually waiting for a commit to reach the disk.
        with closing(in_order(prepare, rows, workers)) as prepared:
            for row, work in prepared:
                if cancel and cancel.is_set():
                    return
                result = work if isinstance(work, Enrollment) else self._commit(work[0], [work[1]])[0]
                yield replace(result, source=str(row.file))

    def _candidates(
        self, request: Request, analyses: Sequence[engine.Analysis], sides: Sequence[Side | None]
    ) -> list[Candidate]:
        return list(in_order(lambda pair: self._candidate(request, *pair), zip_longest(analyses, sides)))

    def _candidate(self, request: Request, analysis: engine.Analysis, side: Side | None) -> Candidate:
        own, screening = self._standing(request), Screening()
        if analysis.quality.fit_to_enroll and not eyes.is_member(analysis, own.members):
            view = self._gallery.view()
            screening = screening.continued(
                self._gallery, view, analysis.template, own.capture_ids, own.threshold
            )
        return Candidate(
            analysis, side or analysis.side, encode_image(analysis), extracted(analysis), screening
        )

    def _standing(self, request: Request) -> Standing:
        with self._store.read() as tx:
            subject, threshold = subject_if_enrolled(tx, request.subject_id), read_settings(tx).threshold
            captures = tx.captures.of_subject(subject.pseudonym) if subject else []
        members = [
            Member(each.capture.eye, each.capture.side, each.template, each.fingerprints)
            for each in self._gallery.references(captures)
        ]
        return Standing(members, frozenset(capture.id for capture in captures), threshold)

    def _judge(
        self, tx: Transaction, request: Request, candidates: list[Candidate]
    ) -> list[Member | Refusal]:
        view, own = self._gallery.view(), self._standing(request)
        members, new_eye = list(own.members), request.new_eye or not own.members

        def judge(candidate: Candidate) -> Member | Refusal:
            analysis, quality = candidate.analysis, candidate.analysis.quality
            if eyes.is_member(analysis, members):
                return eyes.ALREADY_ENROLLED
            if not quality.fit_to_enroll:
                return Refusal(str(quality.reason or "poor_quality"), quality.message)
            screening = candidate.screening.continued(
                self._gallery, view, analysis.template, own.capture_ids, own.threshold
            )
            return screening.refusal(tx) or eyes.place(
                analysis, candidate.side, members, own.threshold, new_eye=new_eye
            )

        verdicts = []
        for verdict in map(judge, candidates):
            verdicts.append(verdict)
            if isinstance(verdict, Member):
                members.append(verdict)
        return verdicts

    def _commit(
        self, request: Request, candidates: list[Candidate], all_or_nothing: bool = False
    ) -> list[Enrollment]:
        with self._store.write() as tx:
            verdicts = self._judge(tx, request, candidates)
            refusals = [verdict for verdict in verdicts if isinstance(verdict, Refusal)]
            if refusals and all_or_nothing:
                verdicts = [
                    verdict if isinstance(verdict, Refusal) else OTHERS_REFUSED for verdict in verdicts
                ]
            accepted = [(c, v) for c, v in zip(candidates, verdicts, strict=True) if isinstance(v, Member)]
            if accepted:
                _store_captures(tx, request, accepted)
            for refusal in refusals:
                _record_refusal(tx, request, refusal)
        return _results(request, candidates, verdicts)


def _checked_request(subject_id: str, name: str, consent: str, new_eye: bool) -> Request:
    checked_name = text.line(name, "name", required=False)
    return Request(text.line(subject_id, "id"), checked_name, text.paragraphs(consent, "consent"), new_eye)


def _store_captures(tx: Transaction, request: Request, accepted: list[tuple[Candidate, Member]]) -> None:
    if subject := subject_if_enrolled(tx, request.subject_id):
        pseudonym = subject.pseudonym
        tx.subjects.rename(pseudonym, subject.id, request.name or subject.name)
        tx.subjects.update(pseudonym, last_seen_at=clock.now())
    else:
        pseudonym = tx.subjects.add(request.subject_id, request.name)
    tx.subjects.add_consent(pseudonym, request.consent, read_settings(tx).acting_operator)
    for candidate, member in accepted:
        quality = candidate.analysis.quality.score
        tx.captures.add(pseudonym, member.eye, member.side, quality, candidate.image, candidate.made)
        tx.captures.set_side(pseudonym, member.eye, member.side)
        record(tx, "enroll", pseudonym, detail=f"{member.side} eye, quality {quality}")


def _record_refusal(tx: Transaction, request: Request, refusal: Refusal) -> None:
    """A duplicate goes into the history of the subject whose eye it is."""
    if refusal != eyes.ALREADY_ENROLLED:
        subject = subject_if_enrolled(tx, refusal.duplicate_of or request.subject_id)
        record(tx, "enroll", subject.pseudonym if subject else None, outcome="refused", reason=refusal.reason)


def _results(
    request: Request, candidates: list[Candidate], verdicts: list[Member | Refusal]
) -> list[Enrollment]:
    return [
        Enrollment(request.subject_id, True, verdict.side, candidate.analysis.quality.score)
        if isinstance(verdict, Member)
        else Enrollment(
            request.subject_id, False, candidate.side, candidate.analysis.quality.score, **vars(verdict)
        )
        for candidate, verdict in zip(candidates, verdicts, strict=True)
    ]
