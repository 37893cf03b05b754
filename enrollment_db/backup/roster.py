"""Who is on the roster with which captures, and changing that in a way that can be undone.

What leaves the roster is set aside in the same database, where an erasure reaches it.
"""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Self

from enrollment_db.records import RestoreChanges
from enrollment_db.store import Transaction
from enrollment_db.store.restrictions import AccessLimits, EndDate
from enrollment_db.support.text import visible

RESTORES = "restores"
"""The property that lists the entries of the restores that can be undone, the latest last."""


@dataclass(frozen=True)
class SubjectState:
    """A subject as a restore can change them."""

    id: str
    name: str
    present: bool
    captures: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The eye and side of each that is not set aside, by uid."""
    limits: AccessLimits = field(default_factory=AccessLimits)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        state = json.loads(text)
        captures = {uid: tuple(place) for uid, place in state["captures"].items()}
        limits = AccessLimits(
            state["limits"]["suspended"], state["limits"]["end"] and EndDate(*state["limits"]["end"])
        )
        return cls(**state | {"captures": captures, "limits": limits})


Roster = dict[str, SubjectState]
"""By pseudonym."""


def read_roster(tx: Transaction) -> Roster:
    captures: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)
    for capture in tx.captures.all().values():
        if capture.present:
            captures[capture.pseudonym][capture.uid] = capture.eye, capture.side
    limits = tx.restrictions.limits()
    return {
        key: SubjectState(row.id, row.name, bool(row.present), captures[key], limits.get(key, AccessLimits()))
        for key, row in tx.subjects.all().items()
    }


def with_namesakes_limits(before: Roster, after: Roster) -> Roster:
    """Whoever takes over an id takes over its restrictions: they may be one person, enrolled twice."""
    limited = defaultdict(list)
    for key, subject in before.items():
        if key in after and after[key].limits != AccessLimits():
            limited[visible(subject.id)].append(after[key].limits)

    def inheriting(key: str, new: SubjectState) -> SubjectState:
        keeps_place = key in before and before[key].present and before[key].id == new.id
        if keeps_place or not new.present:
            return new
        limits = AccessLimits.strictest([new.limits, *limited.get(visible(new.id), ())])
        return SubjectState(new.id, new.name, True, new.captures, limits)

    return {key: inheriting(key, subject) for key, subject in after.items()}


def differences(before: Roster, after: Roster) -> RestoreChanges:
    kinds = defaultdict(list)
    for key, new in after.items():
        old = before.get(key)
        was_present = old is not None and old.present
        if new.present and not was_present:
            kinds["added"].append(new.id)
        elif old and was_present and not new.present:
            kinds["set_aside"].append(old.id)
        elif old and was_present:
            if (old.id, old.name, old.captures) != (new.id, new.name, new.captures):
                kinds["changed"].append(old.id)
            if AccessLimits.strictest([old.limits, new.limits]) != old.limits:
                kinds["restricted"].append(old.id)
    return RestoreChanges(**{kind: tuple(sorted(ids)) for kind, ids in kinds.items()})  # type: ignore[arg-type]


def write_roster(tx: Transaction, before: Roster, after: Roster) -> Roster:
    """Every subject and capture must be in the store. Returns what the changed subjects were."""
    changed = {key: before[key] for key, new in after.items() if new != before[key]}
    for key, old in changed.items():
        if old.present:  # First, so that two subjects can swap ids.
            tx.subjects.update(key, present=0)
            tx.captures.set_aside_all(key)
    for key, old in changed.items():
        new = after[key]
        if (new.id, new.name) != (old.id, old.name):
            tx.subjects.rename(key, new.id, new.name)
        if new.limits != old.limits:
            tx.restrictions.set_limits(key, new.limits)
        if new.present:
            tx.subjects.update(key, present=1)
            for uid, (eye, side) in new.captures.items():
                tx.captures.bring_back(uid, eye, side)
    tx.start_edition()
    return changed
