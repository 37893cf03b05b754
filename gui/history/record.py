"""The one-page PDF record of an entry. It holds no image: probes are never kept."""

from datetime import UTC, datetime
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

import engine
from enrollment_db import AuditEntry, Registry
from gui.history import pdf
from gui.wording import trail

LABEL_WIDTH = 130
LONGEST_VALUE = 700
"""Characters. More could run off the page."""
INK, MUTED, RULE = map(pdf.ink, ("text", "muted", "border"))


def write_record(registry: Registry, entry: AuditEntry, file: Path) -> None:
    registry.audit.record_export(f"record of entry {entry.number}", entry.subject)
    pdf.write_pdf(file, "Record of an entry", lambda painter, page: _paint(painter, page.width(), entry))


def _lines(entry: AuditEntry) -> dict[str, str]:
    lines = {
        "Action": trail.action(entry),
        "Time": entry.time.astimezone().isoformat(" ", "seconds"),
        "Subject": trail.subject(entry) or "Nobody named",
        "Name": entry.name,
        "Score": "" if entry.score is None else f"{entry.score:.1f}",
        "Certainty": engine.describe_fmr(entry.fmr)
        if entry.fmr is not None and entry.outcome == "match"
        else "",
        "Detail": trail.detail(entry),
        "Operator": entry.operator,
        "Station": entry.station,
        "Audit entry": str(entry.number),
        "Receipt": entry.receipt,
        "Printed": datetime.now(UTC).astimezone().isoformat(" ", "seconds"),
    }
    return {name: value[:LONGEST_VALUE] for name, value in lines.items() if value}


def _paint(painter: QPainter, width: float, entry: AuditEntry) -> None:
    def write(text: str, left: float, top: float, size: int, ink: QColor, *, bold: bool = False) -> float:
        """Returns where the text ends."""
        font = QFont("Inter", size, QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        painter.setFont(font)
        painter.setPen(ink)
        place = painter.boundingRect(QRectF(left, top, width - left, 0), Qt.TextFlag.TextWordWrap, text)
        painter.drawText(QRectF(left, top, width - left, place.height()), Qt.TextFlag.TextWordWrap, text)
        return top + place.height()

    top = write("RetinaID · Record of an entry", 0, 0, 12, MUTED, bold=True) + 14
    top = write(trail.outcome(entry), 0, top, 30, INK, bold=True) + 20
    for name, value in _lines(entry).items():
        painter.fillRect(QRectF(0, top, width, 0.7), RULE)
        write(name, 0, top + 8, 11, MUTED)
        top = write(value, LABEL_WIDTH, top + 8, 11, INK) + 8
    write(
        "This is a copy of one entry of the audit trail. The photograph of a check is never kept.",
        0,
        top + 20,
        9,
        MUTED,
    )
