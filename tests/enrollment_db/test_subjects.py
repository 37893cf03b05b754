import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from datetime import date

import pytest

import engine
from engine.capture.photograph import Side
from enrollment_db import AuditFilter, FileInTheWay, InvalidInput, Status, UnknownSubject
from enrollment_db.support import clock
from tests.enrollment_db.conftest import decrypted, on, sql
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    ONE_RIGHT,
    PASSPHRASE,
    STRANGER_LEFT,
    TWO,
    seen,
)


def ids(subjects):
    return [subject.id for subject in subjects]


def test_search_ignores_case_and_accents_and_takes_wildcards_as_text(registry):
    registry.subjects.rename(TWO, name="Élève 100%")
    search = registry.subjects.search
    assert ids(search("ELEVE")) == ids(search("%")) == ids(search("-02")) == [TWO]
    assert ids(search("_")) == ids(search("' OR 1 --")) == []
    assert ids(search(offset=1, limit=5)) == [TWO]
    registry.subjects.suspend(ONE)
    assert ids(search(status=Status.SUSPENDED)) == [ONE]
    assert (registry.subjects.count(), registry.subjects.count("synth", status=Status.ACTIVE)) == (2, 1)


def test_a_renamed_subject_keeps_their_captures_and_history(registry):
    registry.subjects.rename(ONE, new_id="e\u0301-1")
    assert registry.checks.identify(seen(ONE_LEFT, 1)).subject == registry.subjects.get("é-1").id
    assert [entry.action for entry in registry.audit.entries(AuditFilter("é-1"))] == [
        "identify",
        "rename",
        "enroll",
    ]
    with pytest.raises(InvalidInput):
        registry.subjects.rename("é-1", new_id=TWO)


@on("embedded")
def test_erasing_leaves_no_byte_of_the_subject_even_for_someone_with_the_key(registry):
    registry.checks.verify(ONE, seen(ONE_LEFT, 1))
    registry.checks.admit(ONE, f"{ONE} wore an eye patch")
    registry.subjects.rename(ONE, name="Second name")
    with sql(registry.path) as db:
        kept = (
            "SELECT image, template, projection FROM images JOIN templates USING (capture) JOIN projections"
        )
        hashes = "SELECT hash FROM used JOIN subjects USING (pseudonym) WHERE id = ?"
        blobs = [
            *db.execute(f"{kept} USING (capture)").fetchall()[0],
            *(value for (value,) in db.execute(hashes, [ONE])),
        ]
    traces = [ONE.encode(), b"Second name", b"eye patch", *(blob[len(blob) // 4 :][:24] for blob in blobs)]
    assert all(trace in decrypted(registry.path) for trace in traces)
    registry.subjects.erase(ONE)
    assert [trace for trace in traces if trace in decrypted(registry.path)] == []
    assert not registry.path.with_name("store.db-journal").exists()
    assert registry.audit.verify() == 6
    assert {entry.subject for entry in registry.audit.entries()} == {None, TWO}


def test_another_process_forgets_an_erased_subject_and_learns_of_a_new_one(registry, open_registry):
    other = open_registry()
    assert other.checks.identify(seen(ONE_LEFT, 1)).subject == ONE
    before = other.revision()
    registry.subjects.erase(ONE)
    assert other.revision() != before
    assert other.checks.identify(seen(ONE_LEFT, 1)).decision == "no_match"
    registry.enrollment.enroll("synthetic-03", [seen(ONE_LEFT)], consent=CONSENT)
    assert other.checks.identify(seen(ONE_LEFT, 1)).subject == "synthetic-03"


def test_purging_erases_the_expired_even_if_suspended_and_nobody_else(registry, wait):
    registry.subjects.suspend(ONE)
    registry.subjects.set_end_date(ONE, date.fromtimestamp(clock.now()))
    assert registry.subjects.purge_expired() == []
    wait(clock.DAY + 3600)
    assert registry.subjects.purge_expired() == [ONE]
    assert ids(registry.subjects.search()) == [TWO]


def test_a_removed_capture_no_longer_matches_and_the_last_one_stays(registry):
    registry.enrollment.enroll(ONE, [seen(ONE_RIGHT)], consent=CONSENT, new_eye=True)
    assert registry.checks.identify(seen(ONE_LEFT, 1)).subject == ONE
    left, right = registry.subjects.captures(ONE)
    registry.subjects.remove_capture(left.id)
    assert registry.checks.identify(seen(ONE_LEFT, 1)).decision == "no_match"
    with pytest.raises(InvalidInput):
        registry.subjects.remove_capture(right.id)


def test_correcting_a_side_moves_the_whole_eye_and_the_other_one(registry):
    registry.enrollment.enroll(ONE, [seen(ONE_LEFT, 1), seen(ONE_RIGHT)], consent=CONSENT, new_eye=True)
    registry.subjects.correct_side(registry.subjects.captures(ONE)[0].id, Side.RIGHT)
    assert [capture.side for capture in registry.subjects.captures(ONE)] == [
        Side.RIGHT,
        Side.RIGHT,
        Side.LEFT,
    ]


def test_the_stored_image_and_template_show_the_enrolled_eye(registry):
    [capture] = registry.subjects.captures(ONE)
    probe = engine.Probe(engine.extract(registry.subjects.photograph(capture.id)).template)
    assert probe.compare(registry.subjects.template(capture.id)).score > 2 * engine.passing_score()


def test_an_export_holds_one_subjects_data_and_is_recorded(registry, tmp_path):
    registry.subjects.export(ONE, tmp_path / "data.zip")
    with zipfile.ZipFile(tmp_path / "data.zip") as archive:
        record, history = json.loads(archive.read("subject.json")), archive.read("history.csv").decode()
        assert archive.read(record["captures"][0]["image"]).startswith(b"\xff\xd8")
    assert (record["id"], record["consent"][0]["text"]) == (ONE, CONSENT)
    assert "export" in history
    assert TWO not in history
    with pytest.raises(UnknownSubject):
        registry.subjects.export("nobody", tmp_path / "nobody.zip")


@pytest.mark.parametrize("name", ["store.db", "key"])
def test_no_export_overwrites_the_store_or_its_key(registry, name):
    target = registry.path.with_name(name)
    exports = (
        lambda: registry.subjects.export(ONE, target),
        lambda: registry.audit.export(target),
        lambda: registry.backups.create(target, PASSPHRASE),
    )
    for export in exports:
        with pytest.raises(InvalidInput):
            export()


@pytest.mark.parametrize("kind", ["subject", "trail", "backup"])
def test_an_export_replaces_only_an_earlier_one_of_its_kind_unless_told_to(registry, tmp_path, kind):
    exports = {
        "subject": lambda file, **how: registry.subjects.export(ONE, file, **how),
        "other subject": lambda file: registry.subjects.export(TWO, file),
        "trail": registry.audit.export,
        "backup": lambda file, **how: registry.backups.create(file, PASSPHRASE, **how),
        "other backup": lambda file: registry.backups.create(file, "another passphrase"),
        "notes": lambda file: file.write_text("Notes"),
    }
    for name, write in exports.items():
        write(file := tmp_path / name)
        if name != kind:
            before = file.read_bytes()
            with pytest.raises(FileInTheWay):
                exports[kind](file)
            assert file.read_bytes() == before
    exports[kind](tmp_path / kind)
    exports[kind](tmp_path / "notes", replace=True)
    assert (tmp_path / "notes").read_bytes() != b"Notes"


def test_an_erased_id_or_name_is_in_no_entry_even_if_it_is_typed_again(registry):
    registry.checks.identify(seen(STRANGER_LEFT), source=f"scans/{ONE.upper()}_left.jpg")
    registry.checks.identify(seen(STRANGER_LEFT), source=f"scans/{ONE}1.jpg")
    registry.checks.admit(None, f"Name of {ONE} forgot the badge")
    receipt = registry.subjects.erase(ONE).receipt
    with suppress(UnknownSubject):
        registry.checks.verify(ONE, seen(ONE_LEFT, 1), source=f"{ONE}.jpg")
    details = [entry.detail for entry in registry.audit.entries()]
    assert [detail for detail in details if ONE in detail.lower()] == [f"scans/{ONE}1.jpg"]
    assert [entry.action for entry in registry.audit.entries(AuditFilter(receipt=receipt))] == ["erase"]
    assert registry.audit.verify() == 7


def test_an_erased_name_leaves_the_trail_in_any_case_of_any_alphabet(registry):
    registry.subjects.rename(ONE, name="Élève Один")
    for reason in "ÉLÈVE ОДИН forgot the badge", "Élève Два forgot the badge":
        registry.checks.admit(None, reason)
    registry.subjects.erase(ONE)
    admissions = registry.audit.entries(AuditFilter(action="admit"))
    assert [entry.detail for entry in admissions] == ["Élève Два forgot the badge", ""]


def test_an_edit_is_saved_whole_or_not_at_all(registry):
    old = registry.subjects.get(ONE)
    new = replace(old, name="Other name", groups=("lab",), end_date=date(2999, 1, 1))
    with pytest.raises(InvalidInput, match="Someone else"):
        registry.subjects.edit(old, replace(new, id=TWO))
    assert registry.subjects.get(ONE) == old
    registry.subjects.edit(old, new)
    assert registry.subjects.get(ONE) == new


def test_a_clock_far_past_the_last_use_is_pointed_out_for_a_purge(registry, wait):
    wait(30 * clock.DAY)
    assert registry.subjects.clock_warning() == ""
    wait(1970 * clock.DAY + 60)
    assert "2,000 days after the last enrollment or match" in registry.subjects.clock_warning()


def test_an_erasure_also_removes_the_id_and_name_from_before_a_rename(registry):
    registry.checks.identify(seen(STRANGER_LEFT), source=f"{ONE}_left.jpg")
    registry.subjects.rename(ONE, new_id="second-id", name="Second name (junior)")
    for name in "Second name (junior)", "Someone else":
        registry.checks.admit(None, f"{name} forgot the badge")
    registry.subjects.rename("second-id", name="Third name")
    registry.subjects.erase("second-id")
    details = [entry.detail for entry in registry.audit.entries() if entry.subject != TWO]
    assert list(filter(None, details)) == ["Someone else forgot the badge"]


def test_a_purge_removes_every_mention_of_each_subject_in_any_case(registry):
    for subject, name in (ONE, "Işık Иванова"), (TWO, "李明"):
        registry.subjects.rename(subject, name=name)
        registry.subjects.set_end_date(subject, date(2020, 1, 1))
    for reason in "IŞIK ИВАНОВА forgot", "With 李明", "Işık Ивановна":
        registry.checks.admit(None, reason)
    assert registry.subjects.purge_expired() == [ONE, TWO]
    details = [entry.detail for entry in registry.audit.entries(AuditFilter(action="admit"))]
    assert details == ["Işık Ивановна", "", ""]
