"""The rows about captures."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.capture.photograph import Side
from enrollment_db.records import Capture
from enrollment_db.store.connection import NO_LIMIT, Connection, owner
from enrollment_db.support import clock


@dataclass(frozen=True)
class Extracted:
    """What one version of the engine made of a capture's image."""

    engine: str
    template: bytes
    projection: bytes
    """The search entry: the Isomap projection, and the codes of some patches."""
    placement: bytes = b""
    """Where the template lies in the stored image, if it was rebuilt from that."""


class CaptureRow(NamedTuple):
    """A row of the table, as it is."""

    id: int
    uid: str
    pseudonym: str
    present: int
    eye: int
    side: str
    quality: int
    enrolled_at: float
    unfit_for: str = ""


class CaptureRows:
    """Those that a restore has set aside are left out, except where it says otherwise."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def of_subject(self, pseudonym: str, *, set_aside_too: bool = False) -> list[Capture]:
        found = self._described("captures.pseudonym = :key", key=pseudonym)
        return [capture for capture in found if set_aside_too or not capture.set_aside]

    def with_id(self, capture_id: int) -> Capture | None:
        return next(iter(self.with_ids([capture_id])), None)

    def with_ids(self, capture_ids: Collection[int]) -> list[Capture]:
        return self._described(
            "captures.id IN :ids AND captures.present = 1", ids=list(map(int, capture_ids))
        )

    def set_aside_owners(self, capture_ids: Collection[int]) -> set[str]:
        """The pseudonyms of these captures' subjects, if a restore has set those subjects aside."""
        found = self._described("captures.id IN :ids AND subjects.present = 0", ids=list(capture_ids))
        return {capture.pseudonym for capture in found}

    def all(self) -> dict[str, CaptureRow]:
        """By uid, set aside or not."""
        return {row[1]: CaptureRow(*row) for row in self._db.rows("SELECT * FROM captures ORDER BY id")}

    def ids(self) -> list[int]:
        """Set aside or not. One text is read several times as fast as a row for each."""
        listed = self._db.value("SELECT string_agg(CAST(id AS TEXT), ',') FROM captures")
        return list(json.loads(f"[{listed or ''}]"))

    def image(self, capture_id: int) -> bytes | None:
        sql = "SELECT pseudonym, image FROM images JOIN captures ON id = capture WHERE capture = :id"
        for pseudonym, image in self._db.rows(sql, id=int(capture_id)):
            return self._db.unseal(image, owner("image", pseudonym, capture_id))
        return None

    def templates(self, capture_ids: Sequence[int], engine: str) -> dict[int, tuple[bytes, bytes]]:
        """Each capture's template and placement, if it exists and this engine made them."""
        rows = self._db.rows(
            """SELECT id, pseudonym, engine, template, placement FROM templates JOIN captures ON id = capture
               WHERE capture IN :ids""",
            ids=list(capture_ids),
        )
        return {
            capture: (self._db.unseal(template, owner("template", pseudonym, capture)), placement)
            for capture, pseudonym, made_by, template, placement in rows
            if made_by == engine
        }

    def extracted(self, capture_id: int, pseudonym: str) -> Extracted:
        [(engine, template, placement, projection)] = self._db.rows(
            """SELECT engine, template, placement, projection FROM templates
               LEFT JOIN projections USING (capture) WHERE capture = :id""",
            id=capture_id,
        )
        return Extracted(
            engine,
            self._db.unseal(template, owner("template", pseudonym, capture_id)),
            self._db.unseal(projection, owner("projection", pseudonym, capture_id)) if projection else b"",
            placement,
        )

    def projections(self, after: int, limit: int, *, set_aside: bool = False) -> list[tuple[int, bytes]]:
        """Ids only grow, so those above the last one seen are the new ones."""
        rows = self._db.rows(
            f"""SELECT id, pseudonym, projection FROM captures JOIN projections ON capture = id
                WHERE capture > :after AND id > :after AND present = {int(not set_aside)}
                ORDER BY id LIMIT :limit""",
            after=after,
            limit=limit,
        )
        unseal = self._db.unseal
        return [(key, unseal(value, owner("projection", pseudonym, key))) for key, pseudonym, value in rows]

    def stale(self, engine: str, limit: int = NO_LIMIT) -> list[int]:
        """The captures, set aside or not, whose templates this engine has yet to make."""
        ends = "SELECT (SELECT min(engine) FROM templates), (SELECT max(engine) FROM templates)"
        if set(self._db.rows(ends)[0]) <= {engine, None}:
            return []
        return self._db.column(
            """SELECT capture FROM templates WHERE engine != :engine
               AND (SELECT unfit_for FROM captures WHERE id = capture) != :engine LIMIT :limit""",
            engine=engine,
            limit=limit,
        )

    def unfit(self, engine: str) -> list[Capture]:
        return self._described("unfit_for = :engine AND captures.present = 1", engine=engine)

    def add(self, row: CaptureRow, image: bytes, made: Extracted) -> None:
        self._db.insert("captures", [row])
        self._db.insert("images", [(row.id, self._db.seal(image, owner("image", row.pseudonym, row.id)))])
        self._write_extracted(row.id, row.pseudonym, made)

    def rewrite(self, capture_id: int, made: Extracted) -> CaptureRow | None:
        """Does nothing if the capture has been removed."""
        for row in self._db.rows(
            "UPDATE captures SET unfit_for = '' WHERE id = :id RETURNING *", id=capture_id
        ):
            for table in ("templates", "projections"):
                self._db.run(f"DELETE FROM {table} WHERE capture = :id", id=capture_id)
            capture = CaptureRow(*row)
            self._write_extracted(capture_id, capture.pseudonym, made)
            return capture
        return None

    def mark_unfit(self, capture_id: int, engine: str) -> str | None:
        """The image and the old template stay, for another engine. Returns the subject's pseudonym."""
        self._db.run("DELETE FROM projections WHERE capture = :id", id=capture_id)
        sql = "UPDATE captures SET unfit_for = :engine WHERE id = :id RETURNING pseudonym"
        return next(iter(self._db.column(sql, engine=engine, id=capture_id)), None)

    def set_side(self, pseudonym: str, eye: int, side: Side) -> None:
        sql = "UPDATE captures SET side = :side WHERE pseudonym = :key AND eye = :eye AND present = 1"
        self._db.run(sql, side=side, key=pseudonym, eye=eye)

    def set_aside_all(self, pseudonym: str) -> None:
        self._db.run("UPDATE captures SET present = 0 WHERE pseudonym = :key", key=pseudonym)

    def bring_back(self, uid: str, eye: int, side: str) -> None:
        sql = "UPDATE captures SET present = 1, eye = :eye, side = :side WHERE uid = :uid"
        self._db.run(sql, eye=eye, side=side, uid=uid)

    def delete(self, uid: str) -> None:
        self._db.run("DELETE FROM captures WHERE uid = :uid", uid=uid)

    def _write_extracted(self, capture_id: int, pseudonym: str, made: Extracted) -> None:
        template = self._db.seal(made.template, owner("template", pseudonym, capture_id))
        self._db.insert("templates", [(capture_id, made.engine, template, made.placement)])
        if made.projection:
            projection = self._db.seal(made.projection, owner("projection", pseudonym, capture_id))
            self._db.insert("projections", [(capture_id, projection)])

    def _described(self, condition: str, **values: object) -> list[Capture]:
        rows = self._db.rows(
            f"""SELECT captures.id, subjects.id, eye, side, quality, captures.enrolled_at, uid, pseudonym,
                captures.present FROM captures JOIN subjects USING (pseudonym)
                WHERE {condition} ORDER BY captures.id""",
            **values,
        )
        return [
            Capture(
                key, subject, eye, Side(side), quality, clock.to_datetime(time), uid, pseudonym, not present
            )
            for key, subject, eye, side, quality, time, uid, pseudonym, present in rows
        ]
