"""Everything that is held about one subject, as a zip file."""

import io
import json
import zipfile
from dataclasses import asdict
from datetime import date
from pathlib import Path

from engine.documents.tables import write_table
from enrollment_db.audit.trail import COLUMNS, as_row
from enrollment_db.records import AuditFilter, Subject
from enrollment_db.store import Transaction
from enrollment_db.support.files import private_file

RECORD = "subject.json"


def write_export(tx: Transaction, subject: Subject, file: Path) -> None:
    held = tx.captures.of_subject(subject.pseudonym, set_aside_too=True)
    captures = {f"capture-{capture.id}.jpg": capture for capture in held}
    record = asdict(subject) | {
        "consent": [asdict(consent) for consent in tx.subjects.consents(subject.pseudonym)],
        "captures": [asdict(capture) | {"image": name} for name, capture in captures.items()],
    }
    history = io.StringIO()
    own = {subject.pseudonym, *tx.restrictions.merged_into(subject.pseudonym)}
    entries = [each for each in tx.entries.search(AuditFilter(subject.id)) if each.pseudonym in own]
    write_table(history, COLUMNS, (list(as_row(entry).values()) for entry in entries))
    with private_file(file) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(RECORD, json.dumps(record, indent=2, ensure_ascii=False, default=_iso))
        archive.writestr("history.csv", history.getvalue())
        for name, capture in captures.items():
            archive.writestr(name, tx.captures.image(capture.id) or b"")


def is_export_of(subject: Subject, file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return bool(json.loads(archive.read(RECORD))["pseudonym"] == subject.pseudonym)
    except (zipfile.BadZipFile, LookupError, ValueError, TypeError, RuntimeError):
        return False


def _iso(when: date) -> str:
    return when.isoformat()
