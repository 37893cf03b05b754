"""The rows about captures."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from engine.capture.photograph import Side
from enrollment_db import clock
from enrollment_db.records import Capture

STALE = "engine < :engine OR engine > :engine"
"""Unlike `!=`, this uses the index."""


@dataclass(frozen=True)
class Extracted:
    """What one version of the engine made of a capture's image."""

    engine: str
    template: bytes
    fingerprint: bytes
    projection: bytes


class CaptureRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of_subject(self, pseudonym: str) -> list[Capture]:
        return self._described("pseudonym = ?", pseudonym)

    def with_id(self, capture_id: int) -> Capture | None:
        return next(iter(self._described("captures.id = ?", int(capture_id))), None)

    def image(self, capture_id: int) -> bytes | None:
        row = self._db.execute("SELECT image FROM images WHERE capture = ?", [int(capture_id)]).fetchone()
        return row[0] if row else None

    def templates(self, capture_ids: Sequence[int], engine: str) -> dict[int, bytes]:
        """Each capture's template, if it exists and this engine made it."""
        rows = self._db.execute(
            """SELECT capture, template FROM json_each(?) AS wanted
               CROSS JOIN captures ON captures.id = wanted.value
               CROSS JOIN templates ON capture = captures.id WHERE engine = ?""",
            [json.dumps(capture_ids), engine],
        )
        return dict(rows.fetchall())

    def fingerprints(self, capture_id: int) -> list[bytes]:
        """The photograph's own and, after a rebuild, its stored image's."""
        sql = "SELECT fingerprint, rebuilt_fingerprint FROM templates WHERE capture = ?"
        return list(filter(None, self._db.execute(sql, [capture_id]).fetchone() or ()))

    def projections(self, after: int) -> list[tuple[int, bytes]]:
        """Ids only grow, so those above the last one seen are the new ones."""
        sql = "SELECT capture, projection FROM projections WHERE capture > ? ORDER BY capture"
        return self._db.execute(sql, [after]).fetchall()

    def stale(self, engine: str, limit: int = -1) -> list[int]:
        """The captures whose templates another engine made."""
        sql = f"SELECT id FROM captures WHERE {STALE} LIMIT :limit"
        return [capture for (capture,) in self._db.execute(sql, {"engine": engine, "limit": limit})]

    def add(self, pseudonym: str, eye: int, side: Side, quality: int, image: bytes, made: Extracted) -> None:
        capture_id = self._db.execute(
            "INSERT INTO captures VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [pseudonym, eye, side, int(quality), clock.now(), made.engine],
        ).lastrowid
        self._db.execute("INSERT INTO images VALUES (?, ?)", [capture_id, image])
        self._write_extracted(capture_id, made)

    def rewrite(self, capture_id: int, made: Extracted) -> None:
        """Does nothing if the capture has been removed."""
        if self._db.execute(
            "UPDATE captures SET engine = ? WHERE id = ?", [made.engine, capture_id]
        ).rowcount:
            self._write_extracted(capture_id, made)

    def set_side(self, pseudonym: str, eye: int, side: Side) -> None:
        self._db.execute(
            "UPDATE captures SET side = ? WHERE pseudonym = ? AND eye = ?", [side, pseudonym, eye]
        )

    def remove(self, capture_id: int) -> None:
        self._db.execute("DELETE FROM captures WHERE id = ?", [capture_id])

    def _write_extracted(self, capture_id: int | None, made: Extracted) -> None:
        self._db.execute(
            """INSERT INTO templates VALUES (:id, :template, :fingerprint, x'')
               ON CONFLICT DO UPDATE SET template = :template, rebuilt_fingerprint = :fingerprint""",
            {"id": capture_id, "template": made.template, "fingerprint": made.fingerprint},
        )
        self._db.execute("REPLACE INTO projections VALUES (?, ?)", [capture_id, made.projection])

    def _described(self, condition: str, value: str | int) -> list[Capture]:
        rows = self._db.execute(
            f"""SELECT captures.id, subjects.id, eye, side, quality, captures.enrolled_at
                FROM captures JOIN subjects USING (pseudonym) WHERE {condition} ORDER BY captures.id""",
            [value],
        )
        return [
            Capture(capture_id, subject, eye, Side(side), quality, clock.moment(enrolled_at))
            for capture_id, subject, eye, side, quality, enrolled_at in rows
        ]
