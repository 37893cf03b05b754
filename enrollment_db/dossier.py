"""Everything that is held about one subject, as a zip file."""

import io
import json
import zipfile
from dataclasses import asdict
from datetime import date
from pathlib import Path

from engine.tables import write_table
from enrollment_db.audit import COLUMNS, as_row
from enrollment_db.files import private_file
from enrollment_db.records import AuditFilter, Subject
from enrollment_db.store import Transaction


def write_dossier(tx: Transaction, subject: Subject, file: Path) -> None:
    captures = {f"capture-{capture.id}.jpg": capture for capture in tx.captures.of_subject(subject.pseudonym)}
    record = asdict(subject) | {
        "consent": [asdict(consent) for consent in tx.subjects.consents(subject.pseudonym)],
        "captures": [asdict(capture) | {"image": name} for name, capture in captures.items()],
    }
    history = io.StringIO()
    entries = tx.entries.search(AuditFilter(subject=subject.id))
    write_table(history, COLUMNS, (list(as_row(entry).values()) for entry in entries))
    with private_file(file) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("subject.json", json.dumps(record, indent=2, ensure_ascii=False, default=_iso))
        archive.writestr("history.csv", history.getvalue())
        for name, capture in captures.items():
            archive.writestr(name, tx.captures.image(capture.id) or b"")


def _iso(when: date) -> str:
    return when.isoformat()
