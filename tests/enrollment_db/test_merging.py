from datetime import date

import pytest

from enrollment_db import AuditFilter, InvalidInput, Status
from enrollment_db.enrolling.duplicates import DuplicateSearch
from tests.enrollment_db.conftest import enroll, statuses
from tests.enrollment_db.eyes import ONE, ONE_LEFT, ONE_RIGHT, PASSPHRASE, STRANGER_RIGHT, TWO, seen, turned
from tests.enrollment_db.test_attempts import begin, offer

TWIN = "synthetic-twin"


@pytest.fixture
def doubled(registry, monkeypatch):
    """As where the duplicate check once missed someone."""
    monkeypatch.setattr(DuplicateSearch, "refusal", lambda *_: None)
    enroll(registry, TWIN, seen(ONE_RIGHT), seen(ONE_LEFT, 1), name="Twin name", groups=["lab"], pin="4711")
    registry.checks.admit(TWIN, "Eye patch")
    return registry


def test_the_kept_subject_gains_the_eyes_history_groups_and_bars(doubled):
    offer(begin(doubled, subject=TWIN), seen(ONE_RIGHT, 1))
    doubled.subjects.set_end_date(TWIN, date(2999, 1, 1))
    doubled.subjects.merge(ONE, TWIN)
    kept = doubled.subjects.get(ONE)
    assert (list(statuses(doubled)), kept.captures, kept.sides) == ([ONE, TWO], 3, ("left", "right"))
    assert (kept.groups, kept.has_pin, kept.end_date) == (("lab",), True, date(2999, 1, 1))
    assert [doubled.checks.identify(seen(eye, 2)).subject for eye in (ONE_LEFT, ONE_RIGHT)] == [ONE] * 2
    assert offer(begin(doubled), turned(ONE_RIGHT, 1)).reason == "replay"
    [admission] = doubled.audit.entries(AuditFilter(ONE, action="admit"))
    assert (admission.subject, admission.detail) == (ONE, "Eye patch")


def test_only_one_persons_eyes_are_merged(doubled):
    enroll(doubled, ONE, seen(STRANGER_RIGHT), new_eye=True)
    for other, cause in ((TWO, "no eye in common"), (TWIN, "cannot be that person's"), (ONE, "two subjects")):
        with pytest.raises(InvalidInput, match=cause):
            doubled.subjects.merge(ONE, other)
    assert doubled.subjects.count() == 3


def test_no_restore_splits_them_and_an_erasure_reaches_every_earlier_id(doubled, tmp_path, held):
    enroll(doubled, "synthetic-third", seen(ONE_LEFT, 2))
    doubled.backups.create(tmp_path / "backup", PASSPHRASE)
    doubled.subjects.suspend(TWIN)
    doubled.subjects.merge("synthetic-third", TWIN)
    doubled.subjects.merge(ONE, "synthetic-third")
    doubled.backups.restore(tmp_path / "backup", PASSPHRASE)
    assert statuses(doubled) == {ONE: Status.SUSPENDED, TWO: Status.ACTIVE}
    assert doubled.audit.entries(AuditFilter(ONE, action="admit"))[0].detail == "Eye patch"
    doubled.subjects.erase(ONE)
    assert not any(
        trace in held() for trace in (b"Eye patch", b"Twin name", TWIN.encode(), b"synthetic-third")
    )
    assert doubled.audit.verify()
