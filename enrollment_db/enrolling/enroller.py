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
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session
from enrollment_db.enrolling import eyes
from enrollment_db.enrolling.duplicates import DuplicateSearch, set_aside_with_eyes
from enrollment_db.enrolling.eyes import OwnCapture, Refusal
from enrollment_db.enrolling.imports import ImportRow
from enrollment_db.enrolling.storing import (
    Candidate,
    Request,
    complete_record,
    record_refusal,
    store_captures,
)
from enrollment_db.errors import InvalidInput, UnknownSubject
from enrollment_db.gallery.extraction import encode_image, extracted
from enrollment_db.gallery.gallery import Gallery, Known
from enrollment_db.gallery.replays import enrolled_hashes
from enrollment_db.records import Enrollment, Subject
from enrollment_db.settings.values import read_settings
from enrollment_db.store import Transaction
from enrollment_db.subjects.lookup import subject_if_enrolled
from enrollment_db.support import pins, text
from enrollment_db.support.days import parse_end_date

OTHERS_REFUSED = Refusal("others_refused", "Not saved, because another capture was refused.")


@dataclass(frozen=True)
class StoredSubject:
    """What the store holds of a subject at one moment."""

    subject: Subject | None
    captures: list[OwnCapture]
    capture_ids: frozenset[int]
    threshold: float


class Enroller:
    def __init__(self, session: Session, gallery: Gallery, set_aside: Gallery) -> None:
        self._session = session
        self._gallery, self._set_aside = gallery, set_aside
        self._recorded: set[int] = set()
        """The duplicates that reviews have recorded, since the same captures are reviewed many times."""

    def review(
        self,
        subject_id: str,
        analyses: Sequence[engine.Analysis],
        *,
        new_eye: bool = False,
        sides: Sequence[Side | None] = (),
    ) -> list[Enrollment]:
        """What `enroll` would say of each capture. Nothing is stored, but a duplicate is recorded."""
        request = Request(text.normalized(subject_id), new_eye=new_eye)
        candidates = self._candidates(request, analyses, sides)
        with self._session.read(Permission.REVIEW) as tx:
            judged = self._judge(tx, request, candidates)
        for candidate, refusal in zip(candidates, judged, strict=True):
            if isinstance(refusal, Refusal) and refusal.duplicate_of:
                seen = hash((candidate.analysis.photo_hash, refusal.duplicate_of))
                if seen not in self._recorded:
                    with self._session.write(Permission.REVIEW) as tx:
                        record_refusal(tx, request, refusal)
                    self._recorded.add(seen)
        return _results(request, candidates, judged)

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
        groups: Iterable[str] = (),
        pin: str | None = None,
    ) -> list[Enrollment]:
        """Enroll a subject, or add captures to one.

        A new subject may bring both eyes. For an enrolled one, an eye that matches none of theirs takes
        `new_eye`. `sides` overrides the sides that were detected. `groups` and `pin` replace theirs.
        """
        self._session.require(Permission.ENROLL)
        request = _checked_request(subject_id, name, consent, new_eye)
        request = replace(
            request, groups=text.groups(",".join(groups)), pin=pins.new_hash(pin) if pin else None
        )
        return self._commit(request, self._candidates(request, analyses, sides), all_or_nothing)

    def import_rows(
        self,
        rows: Iterable[ImportRow],
        *,
        consent: str,
        new_eye: bool = False,
        groups: Iterable[str] = (),
        cancel: threading.Event | None = None,
    ) -> Iterator[Enrollment]:
        """Enroll each row by itself, in order, on all cores. Every row's subject joins `groups`.

        A subject whom this list has enrolled may bring a left and a right eye. Any other new eye needs
        `new_eye`, so that a mistyped id gives nobody an enrolled subject's identity.
        """
        self._session.require(Permission.ENROLL)
        consent, groups = text.paragraphs(consent, "consent"), text.groups(",".join(groups))
        return self._import(rows, Request("", "", consent, new_eye, groups=groups), cancel)

    def _import(
        self, rows: Iterable[ImportRow], common: Request, cancel: threading.Event | None
    ) -> Iterator[Enrollment]:
        def prepare(row: ImportRow) -> tuple[ImportRow, tuple[Request, Candidate] | Enrollment]:
            try:
                request = replace(
                    _checked_request(row.subject, row.name, common.consent, common.new_eye),
                    end_date=parse_end_date(row.end_date) if row.end_date else None,
                    groups=text.groups(",".join([row.groups, *common.groups])),
                    imported=True,
                )
                return row, (request, self._candidate(request, engine.extract_file(row.file), None))
            except (ImageError, InvalidInput, UnknownSubject) as error:
                message = f"Line {row.line}: {error}" if row.line else str(error)
                return row, Enrollment(row.subject, False, reason=error.reason, message=message)

        def commit(request: Request, candidate: Candidate) -> Enrollment:
            [result] = self._commit(
                replace(request, other_side=text.visible(request.subject_id) in listed), [candidate]
            )
            if (result.enrolled and candidate.is_first) or result.reason == eyes.ALREADY_ENROLLED.reason:
                listed.add(result.subject)
            return result

        listed: set[str] = set()
        workers = core_count() + 1  # One is usually waiting for a commit to reach the disk.
        with closing(in_order(prepare, rows, workers)) as prepared:
            for row, work in prepared:
                if cancel and cancel.is_set():
                    return
                yield replace(work if isinstance(work, Enrollment) else commit(*work), source=str(row.file))

    def _candidates(
        self, request: Request, analyses: Sequence[engine.Analysis], sides: Sequence[Side | None]
    ) -> list[Candidate]:
        return list(in_order(lambda pair: self._candidate(request, *pair), zip_longest(analyses, sides)))

    def _candidate(self, request: Request, analysis: engine.Analysis, side: Side | None) -> Candidate:
        own, duplicates = self._stored(request), DuplicateSearch()
        if analysis.quality.fit_to_enroll and not eyes.is_among(analysis, own.captures):
            view = self._gallery.view()
            duplicates = duplicates.continued(
                self._gallery, view, analysis.template, own.capture_ids, own.threshold
            )
        hashes = enrolled_hashes("", analysis) if analysis.quality.fit_to_enroll else []
        return Candidate(
            analysis,
            side or analysis.side,
            encode_image(analysis),
            extracted(analysis),
            hashes,
            duplicates,
            own.subject is None,
        )

    def _stored(self, request: Request) -> StoredSubject:
        with self._session.read(Permission.REVIEW) as tx:
            subject, threshold = subject_if_enrolled(tx, request.subject_id), read_settings(tx).threshold
            captures = tx.captures.of_subject(subject.pseudonym) if subject else []
            known = self._gallery.known_of(subject.pseudonym, passed=False) if subject else Known([], [])
        own_captures = [
            OwnCapture(
                each.capture.eye,
                each.capture.side,
                each.template,
                [used for used in known.hashes if used.capture == each.capture.uid],
            )
            for each in known.references
            if not each.capture.set_aside
        ]
        return StoredSubject(subject, own_captures, frozenset(capture.id for capture in captures), threshold)

    def _judge(
        self, tx: Transaction, request: Request, candidates: list[Candidate]
    ) -> list[OwnCapture | Refusal]:
        view, own = self._gallery.view(), self._stored(request)
        own_captures, new_eye = list(own.captures), request.new_eye or not own.subject

        def judge(candidate: Candidate) -> OwnCapture | Refusal:
            analysis, quality = candidate.analysis, candidate.analysis.quality
            if eyes.is_among(analysis, own_captures):
                return eyes.ALREADY_ENROLLED
            if refusal := _other_name(request, own.subject):
                return refusal
            if not quality.fit_to_enroll:
                return Refusal(str(quality.reason or "poor_quality"), quality.message)
            duplicates = candidate.duplicates.continued(
                self._gallery, view, analysis.template, own.capture_ids, own.threshold
            )
            if own.subject and not own_captures and not new_eye:
                return duplicates.refusal(tx) or eyes.NEW_EYE
            sides = {candidate.side, *(each.side for each in own_captures)}
            is_other_side = request.other_side and Side.UNKNOWN not in sides
            return duplicates.refusal(tx) or eyes.place(
                analysis, candidate.side, own_captures, own.threshold, new_eye=new_eye or is_other_side
            )

        judged = []
        for outcome in map(judge, candidates):
            judged.append(outcome)
            if isinstance(outcome, OwnCapture):
                own_captures.append(outcome)
        return judged

    def _commit(
        self, request: Request, candidates: list[Candidate], all_or_nothing: bool = False
    ) -> list[Enrollment]:
        with self._session.write(Permission.ENROLL) as tx:
            judged = self._judge(tx, request, candidates)
            refusals = [outcome for outcome in judged if isinstance(outcome, Refusal)]
            if refusals and all_or_nothing:
                judged = [outcome if isinstance(outcome, Refusal) else OTHERS_REFUSED for outcome in judged]
            accepted = [(c, v) for c, v in zip(candidates, judged, strict=True) if isinstance(v, OwnCapture)]
            if accepted:
                probes = [own.template for _, own in accepted]
                same_eyes = set_aside_with_eyes(tx, self._set_aside, probes, read_settings(tx).threshold)
                store_captures(tx, request, accepted, same_eyes)
            elif eyes.ALREADY_ENROLLED in refusals:
                complete_record(tx, request)
            for refusal in refusals:
                record_refusal(tx, request, refusal)
        return _results(request, candidates, judged)


def _checked_request(subject_id: str, name: str, consent: str, new_eye: bool) -> Request:
    text.identifier(subject_id)
    checked_name = text.line(name, "name", required=False)
    return Request(text.normalized(subject_id), checked_name, text.paragraphs(consent, "consent"), new_eye)


def _other_name(request: Request, subject: Subject | None) -> Refusal | None:
    """Two people who were given one id must not become one subject."""
    if subject and subject.name and request.name and text.folded(subject.name) != text.folded(request.name):
        fact = f'{subject.id} is "{subject.name}", not "{request.name}".'
        return Refusal("other_name", f"{fact} Check the id, or rename the subject first.")
    return None


def _results(
    request: Request, candidates: list[Candidate], judged: list[OwnCapture | Refusal]
) -> list[Enrollment]:
    return [
        Enrollment(text.visible(request.subject_id), True, outcome.side, candidate.analysis.quality.score)
        if isinstance(outcome, OwnCapture)
        else Enrollment(
            text.visible(request.subject_id),
            False,
            candidate.side,
            candidate.analysis.quality.score,
            **vars(outcome),
        )
        for candidate, outcome in zip(candidates, judged, strict=True)
    ]
