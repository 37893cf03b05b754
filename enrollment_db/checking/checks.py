"""Verifying a claim, identifying an eye, and admitting someone without either."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import engine
from enrollment_db import text
from enrollment_db.audit import Audit, as_row
from enrollment_db.chain import record
from enrollment_db.checking import attempt, findings
from enrollment_db.checking.attempt import Attempt
from enrollment_db.checking.findings import Finding
from enrollment_db.checking.settling import Occasion, denial, settle
from enrollment_db.checking.site import SiteCommand
from enrollment_db.configuration import Settings, read_settings
from enrollment_db.errors import UnknownSubject
from enrollment_db.gallery import Gallery
from enrollment_db.lookup import find_subject
from enrollment_db.records import AuditEntry, Check
from enrollment_db.store import Store

if TYPE_CHECKING:
    from engine.capture.sources import Frame, Source


class Checks:
    """A verdict is given only once its audit entry is on the disk."""

    def __init__(self, store: Store, gallery: Gallery, audit: Audit) -> None:
        self._store = store
        self._gallery = gallery
        self._audit = audit
        self.on_site_failure: Callable[[str], None] = lambda message: None
        """Called from a background thread."""
        self._site = SiteCommand(lambda message: self.on_site_failure(message))

    def verify(self, subject_id: str, analysis: engine.Analysis, *, source: str = "") -> Check:
        """A 1:1 check of a photograph that the operator chose."""
        occasion = self._occasion(subject_id, source)
        return self._denied(occasion) or self._conclude(occasion, self._examiner(occasion, 1)(analysis))

    def identify(self, analysis: engine.Analysis, *, source: str = "") -> Check:
        """A 1:N check of a photograph that the operator chose."""
        occasion = self._occasion(None, source)
        return self._conclude(occasion, self._examiner(occasion, 1)(analysis))

    def begin(self, subject_id: str | None, source: Source, *, seconds: float | None = None) -> Attempt:
        """Start an attempt, 1:N if there is no id. The caller offers it the source's frames."""
        limits = attempt.FOLDER if not source.continuous else attempt.CAMERA if source.live else attempt.VIDEO
        limits = replace(limits, seconds=seconds or limits.seconds)
        occasion = self._occasion(subject_id, source.name, live=source.live)
        examine = self._examiner(occasion, limits.chances)
        return Attempt(limits, examine, partial(self._conclude, occasion), self._denied(occasion))

    def watch(
        self,
        subject_id: str | None,
        source: Source,
        *,
        seconds: float | None = None,
        stop: threading.Event | None = None,
        on_frame: Callable[[Frame, engine.Analysis], None] | None = None,
    ) -> Check | None:
        """Run a whole attempt. None if it was stopped before a retina was seen."""
        running = self.begin(subject_id, source, seconds=seconds)
        delete_consumed = self._settings().delete_consumed
        try:
            if denied := running.poll():
                return denied
            for frame in source.frames(running.seconds_left, stop):
                analysis = engine.extract(frame.photograph)
                if on_frame:
                    on_frame(frame, analysis)
                verdict = running.offer(analysis, frame.arrived)
                if delete_consumed:
                    source.discard(frame)
                if verdict:
                    return verdict
            return running.cancel() if stop and stop.is_set() else running.finish()
        finally:
            running.cancel()

    def admit(self, subject_id: str | None, reason: str) -> AuditEntry:
        """Record that the operator let someone in. It is no match: it lifts no lock and extends nothing."""
        reason = text.paragraphs(reason, "reason")
        with self._store.write() as tx:
            pseudonym = find_subject(tx, subject_id).pseudonym if subject_id else None
            number = record(tx, "admit", pseudonym, outcome="manual_admission", detail=reason)
            entry, command = self._audit.get(number), read_settings(tx).site_command
        self._site.send(command, _event(entry, replay=False))
        return entry

    def close(self) -> None:
        self._site.wait()

    def _settings(self) -> Settings:
        with self._store.read() as tx:
            return read_settings(tx)

    def _occasion(self, subject_id: str | None, source: str, *, live: bool = False) -> Occasion:
        with self._store.read() as tx:
            return Occasion(None if subject_id is None else find_subject(tx, subject_id), source, live)

    def _denied(self, occasion: Occasion) -> Check | None:
        denied = occasion.claimed and denial(occasion.claimed)
        return self._conclude(occasion, Finding(denied)) if denied else None

    def _examiner(self, occasion: Occasion, frames: int) -> Callable[[engine.Analysis], Finding]:
        threshold = self._settings().threshold
        if occasion.claimed is None:
            return lambda frame: findings.against_gallery(
                frame, self._store, self._gallery, threshold, frames
            )
        with self._store.read() as tx:
            captures = tx.captures.of_subject(occasion.claimed.pseudonym)
        references = self._gallery.references(captures)
        if not references:
            raise UnknownSubject(f"{occasion.claimed.id} was erased during the check.")
        return lambda frame: findings.against_subject(frame, references, threshold, frames)

    def _conclude(self, occasion: Occasion, finding: Finding) -> Check:
        with self._store.write() as tx:
            check = settle(tx, occasion, finding)
            entry, command = self._audit.get(check.entry), read_settings(tx).site_command
        self._site.send(command, _event(entry, check.replay))
        return check


def _event(entry: AuditEntry, replay: bool) -> dict[str, object]:
    return {"decision": entry.outcome, **as_row(entry), "replay": replay}
