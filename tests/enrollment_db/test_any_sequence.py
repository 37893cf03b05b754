"""Any mix of operations, against a model: nobody barred ever matches, and no entry is ever lost."""

from contextlib import suppress
from datetime import date
from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from enrollment_db import UnknownSubject
from tests.enrollment_db.conftest import enroll
from tests.enrollment_db.eyes import ONE, ONE_LEFT, PASSPHRASE, STRANGER_RIGHT, TWO, TWO_LEFT, seen

OWNERS = {ONE_LEFT: ONE, STRANGER_RIGHT: ONE, TWO_LEFT: TWO}
eyes, ids = st.sampled_from(list(OWNERS)), st.sampled_from([ONE, TWO])


class Sequence(RuleBasedStateMachine):
    def __init__(self, registry):
        super().__init__()
        self.registry = registry
        self.eyes = {}
        """Of every capture that was ever enrolled, by uid."""
        self.gone, self.limited, self.entries = set(), set(), {}
        self.backups, self.erasures = [], 0

    def teardown(self):
        """Whatever the sequence was, no backup may undo it."""
        for which in range(len(self.backups)):
            self.restore(which, regrets=False)
            self.exactly_those_match_who_may()
        self.registry.close()

    def roster(self):
        subjects = self.registry.subjects
        return {capture.uid: capture for each in subjects.search() for capture in subjects.captures(each.id)}

    @initialize(first=st.permutations(list(OWNERS)))
    def begin(self, first):
        self.back_up()
        for eye in first:
            self.enroll(eye)
        self.back_up()

    @rule(eye=eyes)
    def enroll(self, eye):
        enroll(self.registry, OWNERS[eye], seen(eye), new_eye=True)
        self.eyes = dict.fromkeys(self.roster(), eye) | self.eyes

    @rule(eye=eyes)
    def remove(self, eye):
        for uid, capture in self.roster().items():
            if self.eyes[uid] == eye and self.registry.subjects.get(capture.subject).captures > 1:
                self.registry.subjects.remove_capture(capture.id)
                self.gone.add(uid)

    @rule(subject=ids)
    def erase(self, subject):
        with suppress(UnknownSubject):
            erased = self.registry.subjects.erase(subject).number
            self.gone |= {uid for uid, eye in self.eyes.items() if OWNERS[eye] == subject}
            self.limited -= {(subject, "suspended"), (subject, "ended")}
            self.erasures = erased

    @rule(
        subject=ids, bar=st.sampled_from(["suspended", "ended"]), lifts=st.sampled_from([False, False, True])
    )
    def restrict(self, subject, bar, lifts):
        subjects = self.registry.subjects
        with suppress(UnknownSubject):
            if bar == "suspended":
                (subjects.resume if lifts else subjects.suspend)(subject)
            else:
                subjects.set_end_date(subject, None if lifts else date(2001, 1, 1))
            (self.limited.discard if lifts else self.limited.add)((subject, bar))

    @rule()
    def back_up(self):
        file = self.registry.path.with_name(f"backup-{len(self.backups)}")
        self.registry.backups.create(file, PASSPHRASE)
        self.backups.append((file, set(self.roster())))

    @rule(which=st.integers(0, 100), regrets=st.booleans())
    def restore(self, which, regrets):
        (file, held), before = self.backups[which % len(self.backups)], self.registry.subjects.search()
        assert self.registry.backups.preview(file, PASSPHRASE) == self.registry.backups.restore(
            file, PASSPHRASE
        )
        assert set(self.roster()) >= held - self.gone
        if regrets:
            self.registry.backups.undo()
            assert [(each.pseudonym, each.sides) for each in self.registry.subjects.search()] == [
                (each.pseudonym, each.sides) for each in before
            ]

    @precondition(lambda self: self.registry.backups.can_undo)
    @rule()
    def undo(self):
        self.registry.backups.undo()

    @rule()
    def rotate(self):
        self.registry.maintenance.rotate_key()

    @invariant()
    def exactly_those_match_who_may(self):
        roster, limited = self.roster(), {subject for subject, _ in self.limited}
        active = {each.id for each in self.registry.subjects.search() if each.status == "active"}
        assert not (roster.keys() & self.gone or active & limited)
        for eye, owner in OWNERS.items():
            may = owner in active and any(self.eyes[uid] == eye for uid in roster)
            assert (self.registry.checks.identify(seen(eye)).decision == "match") == may

    @invariant()
    def no_entry_is_lost_and_only_an_erasure_blanks_one(self):
        now = {entry.receipt: entry for entry in self.registry.audit.each()}
        for receipt, old in self.entries.items():
            new = now[receipt]
            assert (new.number, new.time, new.action, new.pseudonym) == (
                old.number,
                old.time,
                old.action,
                old.pseudonym,
            )
            assert new.detail == old.detail or (new.subject is None and new.number < self.erasures)
        self.entries = now
        assert (self.registry.audit.verify(), self.registry.audit.damage_notes()) == (len(now), 0)


def test_any_sequence(fresh, back_end):
    """For a longer search, raise the examples."""
    stations = (f"station-{number}" for number in count())
    limits = settings(
        max_examples=8 if back_end == "embedded" else 3,
        stateful_step_count=20,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Sequence(fresh(next(stations))), settings=limits)
