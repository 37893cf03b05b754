"""Verifying a claim, identifying an eye, and admitting someone without either."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import engine
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session
from enrollment_db.audit.chain import OUTBOX, record
from enrollment_db.audit.summary import door_decision
from enrollment_db.audit.trail import as_row
from enrollment_db.checking import admitting, attempt, comparing
from enrollment_db.checking.attempt import Attempt
from enrollment_db.checking.comparing import CheckOptions, ComparedProbe
from enrollment_db.checking.concluding import Request, conclude, denial, search_denial
from enrollment_db.checking.second_factor import with_pin
from enrollment_db.checking.site_command import SiteCommand
from enrollment_db.errors import PinRequired, RebuildPending, StoreError, UnknownSubject
from enrollment_db.gallery.gallery import Gallery
from enrollment_db.records import Admission, AuditEntry, CheckResult, Decision, Subject
from enrollment_db.settings.values import read_settings
from enrollment_db.store import Transaction
from enrollment_db.subjects.lookup import find_subject, unknown_id_detail
from enrollment_db.support import text
from enrollment_db.support.lockout import Failures

if TYPE_CHECKING:
    from engine.capture.sources import Source


class Checks:
    """A result is given only once its audit entry is on the disk."""

    def __init__(self, session: Session, gallery: Gallery) -> None:
        self._session = session
        self._gallery = gallery
        self.on_site_failure: Callable[[str], None] = lambda message: None
        """Told when the site command fails, from a background thread."""
        self._command = SiteCommand(lambda message: self.on_site_failure(message))

    def verify(
        self, subject_id: str, analysis: engine.Analysis, *, source: str = "", pin: str = ""
    ) -> CheckResult:
        """A 1:1 check of a photograph that the operator chose."""
        request, compare, denied = self._start(subject_id, source, pin)
        return denied or self._conclude(request, compare(analysis))

    def identify(self, analysis: engine.Analysis, *, source: str = "", pin: str = "") -> CheckResult:
        """A 1:N check of a photograph that the operator chose."""
        request, compare, _ = self._start(None, source, pin)
        return self._conclude(request, compare(analysis))

    def require_enrolled(self, subject_id: str, *, source: str = "") -> None:
        """Raise and record what a check of an unknown id would, before any photograph is read."""
        with (
            self._recording_unknown("verify", subject_id, source),
            self._session.read(Permission.CHECK) as tx,
        ):
            find_subject(tx, subject_id)

    def begin(
        self,
        subject_id: str | None,
        source: Source,
        *,
        seconds: float | None = None,
        pin: str = "",
        just_passed: str | None = None,
    ) -> Attempt:
        """Start an attempt, 1:N if there is no id. Then have it `watch` the source, or offer it frames.

        A match with the subject who has `just_passed` is denied, and neither recorded nor announced.
        """
        limits = attempt.FOLDER if not source.continuous else attempt.CAMERA if source.live else attempt.VIDEO
        limits = replace(limits, seconds=seconds or limits.seconds)
        request, compare, denied = self._start(subject_id, source.name, pin, limits.chances, source)
        conclude = partial(self._conclude, replace(request, just_passed=just_passed))
        return Attempt(source, limits, compare, conclude, denied, deletes=request.delete_consumed)

    def admit(self, subject_id: str | None, reason: str) -> Admission:
        """Record that the operator let someone in. It is no match: it lifts no lock and extends nothing."""
        reason = text.paragraphs(reason, "reason")

        def admit(tx: Transaction) -> tuple[Admission, Subject | None, str]:
            return *admitting.admit(self._session, tx, subject_id, reason), read_settings(tx).site_command

        with self._recording_unknown("admit", subject_id or "", ""):
            admission, subject, command = self._session.even_offline(Permission.ADMIT, admit, write=True)
        self._command.send(command, _event(admission.entry, subject, replay=False))
        return admission

    def unlock_searches(self) -> None:
        """End this station's lock after failed searches."""
        with self._session.write(Permission.UNLOCK) as tx:
            tx.subjects.set_failed_searches(tx.station, Failures())
            record(tx, "unlock", detail="this station's searches")

    def close(self) -> None:
        self._command.wait()

    def _start(
        self, subject_id: str | None, name: str, pin: str, frames: int = 1, source: Source | None = None
    ) -> tuple[Request, Callable[[engine.Analysis], ComparedProbe], CheckResult | None]:
        """The request, how to compare a probe for it, and the result already if it is denied."""
        store = self._session.store
        with (
            self._recording_unknown("verify", subject_id or "", name),
            self._session.read(Permission.CHECK) as tx,
        ):
            tx.require_same_engine()
            claimed = None if subject_id is None else find_subject(tx, subject_id)
            settings, live = read_settings(tx), source is not None and source.live
            request = Request(claimed, name, live, settings.delete_consumed)
            if settings.require_pin and not pin.strip():
                raise PinRequired("This station also needs the subject's PIN.")
            refuses_passed = source is not None or bool(settings.site_command.strip())
            options = CheckOptions(
                settings.threshold, frames, refuses_passed, source is not None and source.continuous
            )
            denied = denial(tx, claimed) if claimed else search_denial(tx) if request.live else None
            known = (
                self._gallery.known_of(claimed.pseudonym, passed=options.refuses_passed) if claimed else None
            )
        if claimed and known and not (denied or known.captures):
            raise RebuildPending(
                f"{claimed.id} has no template for this version of RetinaID. "
                "Run `retinaid rebuild`, and if that does not help, enroll them again."
            )
        compare: Callable[[engine.Analysis], ComparedProbe] = (
            partial(comparing.against_subject, known=known, options=options)
            if known
            else partial(comparing.against_gallery, store=store, gallery=self._gallery, options=options)
        )
        if settings.require_pin:
            compare = with_pin(compare, store, pin, live=request.live)
        return request, compare, denied and self._conclude(request, ComparedProbe(denied))

    def _conclude(self, request: Request, compared: ComparedProbe) -> CheckResult:
        with self._session.write(Permission.CHECK) as tx:
            conclusion = conclude(tx, request, compared)
        check = conclusion.check
        if conclusion.entry:
            self._command.send(
                read_settings(tx).site_command, _event(conclusion.entry, conclusion.subject, check.replay)
            )
        if tx.group(OUTBOX):
            with suppress(StoreError):
                admitting.deliver_waiting(self._session)
        return check

    @contextmanager
    def _recording_unknown(self, action: str, subject_id: str, source: str) -> Iterator[None]:
        try:
            yield
        except UnknownSubject as error:
            with self._session.write(Permission.CHECK) as tx:
                detail = unknown_id_detail(tx, subject_id, text.normalized(source))
                record(tx, action, outcome=Decision.ERROR, reason=error.reason, detail=detail)
            raise


def _event(entry: AuditEntry, subject: Subject | None, replay: bool) -> dict[str, object]:
    about = {"name": subject.name if subject else "", "groups": subject.groups if subject else ()}
    decision = door_decision(entry.outcome, entry.reason)
    return {"decision": decision, **as_row(entry), **about, "replay": replay}
