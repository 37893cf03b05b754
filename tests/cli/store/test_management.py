import os
import subprocess
import sys
import zipfile

import pytest

from enrollment_db.store.embedded import cipher
from tests.conftest import ROOT
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    PASSPHRASE,
    STRANGER_LEFT,
    TWO,
)

pytestmark = pytest.mark.usefixtures("enrolled")


@pytest.fixture
def statuses(retinaid):
    return lambda *options: {
        line["subject"]: line["status"] for line in retinaid("subjects", "--json", *options).records
    }


def test_a_csv_changes_many_and_a_bad_row_is_named_by_its_line(retinaid, statuses, tmp_path):
    table = tmp_path / "changes.csv"
    table.write_text(
        f"Subject;End date;New id\n{ONE};01/02/2001;007\nnobody;2001-02-01;x\n{TWO};2001/2/1;7\n"
    )
    run = retinaid("end-date", "--csv", table)
    assert (run.code, "line 2" in run.err, "line 3" in run.err) == (2, True, True)
    retinaid("suspend", "--csv", table)
    retinaid("rename", "--csv", table)
    assert statuses() == {"007": "suspended", "7": "expired"}
    assert [retinaid(*command).code for command in (("resume", "007", "7"), ("end-date", "7", "none"))] == [
        0,
        0,
    ]
    assert statuses("--status", "active") == {"007": "active", "7": "active"}


def test_erasing_and_purging_take_a_confirmation(retinaid, statuses):
    retinaid("end-date", TWO, "2001-01-01")
    assert [retinaid("erase", ONE).code, retinaid("purge").code, len(statuses())] == [2, 2, 2]
    assert (retinaid("purge", "--yes").code, statuses()) == (0, {ONE: "active"})
    assert (retinaid("erase", ONE, "--yes").code, statuses()) == (0, {})
    assert retinaid("audit", "--verify").code == 0
    assert "synthetic" not in retinaid("audit", "--json").out


def test_unlock_ends_a_lock(retinaid, statuses, image):
    assert [retinaid("verify", ONE, image(STRANGER_LEFT)).code for _ in range(6)] == [1] * 5 + [4]
    assert statuses()[ONE] == "locked"
    assert (retinaid("unlock", ONE).code, statuses()[ONE]) == (0, "active")


def test_captures_are_listed_corrected_removed_and_exported(retinaid, image, tmp_path):
    retinaid("enroll", ONE, image(ONE_LEFT, 1), "--consent", CONSENT)
    first, second = (line["capture"] for line in retinaid("captures", ONE, "--json").records)
    assert (
        retinaid("correct-side", first, "right").code == retinaid("remove-capture", first, "--yes").code == 0
    )
    assert [(line["capture"], line["side"]) for line in retinaid("captures", ONE, "--json").records] == [
        (second, "right")
    ]
    assert retinaid("export", ONE, tmp_path / "data.zip").code == 0
    with zipfile.ZipFile(tmp_path / "data.zip") as archive:
        assert f"capture-{second}.jpg" in archive.namelist()


def test_what_an_operator_typed_cannot_steer_the_terminal(retinaid):
    assert retinaid("admit", ONE, "--reason", "\x1b[2J[red]patch\nMATCH").code == 0
    listed = retinaid("audit", "--limit", 1).out
    assert ("\x1b" in listed, "[red]patch" in listed, listed.count("\n")) == (False, True, 2)


def test_settings_are_shown_changed_and_checked(retinaid):
    assert retinaid("settings", "retention_days=30", "checkpoint_mode=on", "threshold=1e-7").code == 0
    assert [
        retinaid("settings", bad).code for bad in ("threshold=0.5", "retention_days=x", "nothing=1", "x")
    ] == [2] * 4
    [shown] = retinaid("settings", "--json").records
    assert (shown["retention_days"], shown["checkpoint_mode"], shown["threshold"]) == (30, True, 1e-7)


def test_the_supervisor_passphrase_is_demanded_and_can_be_recovered(retinaid, image, monkeypatch):
    monkeypatch.setenv("RETINAID_NEW_PASSPHRASE", PASSPHRASE)
    [shown] = retinaid("supervisor", "set", "--json").records
    commands = [
        ("unlock", ONE),
        ("settings", "backups_kept=3"),
        ("enroll", ONE, image(ONE_LEFT, 1), "--consent", CONSENT),
    ]
    assert [retinaid(*command, "--json").records[0]["reason"] for command in commands] == [
        "supervisor_required"
    ] * 3
    monkeypatch.setenv("RETINAID_SUPERVISOR_PASSPHRASE", "another passphrase")
    assert retinaid("unlock", ONE).code == 2
    monkeypatch.setenv("RETINAID_NEW_PASSPHRASE", "another passphrase")
    monkeypatch.setenv("RETINAID_RECOVERY_CODE", shown["recovery_code"])
    assert retinaid("supervisor", "recover").code == 0
    assert [retinaid(*command).code for command in commands] == [0] * 3


def test_a_key_is_protected_rotated_and_unprotected(retinaid, statuses, monkeypatch):
    monkeypatch.setenv("RETINAID_NEW_PASSPHRASE", PASSPHRASE)
    assert retinaid("key", "protect").code == 0
    assert "RETINAID_KEY_PASSPHRASE" in retinaid("subjects").err
    monkeypatch.setenv("RETINAID_KEY_PASSPHRASE", PASSPHRASE)
    assert retinaid("key", "rotate").code == retinaid("key", "unprotect").code == 0
    monkeypatch.delenv("RETINAID_KEY_PASSPHRASE")
    assert len(statuses()) == 2


def test_restore_replaces_a_store_only_when_told_to(retinaid, statuses, store, tmp_path, monkeypatch):
    monkeypatch.setenv("RETINAID_BACKUP_PASSPHRASE", PASSPHRASE)
    backup = tmp_path / "backup"
    assert retinaid("backup", backup).code == 0
    retinaid("rename", ONE, "007")
    [preview] = retinaid("restore", backup, "--dry-run", "--json").records
    unconfirmed = retinaid("restore", backup)
    assert (preview["changed"], unconfirmed.code, "007" in unconfirmed.err, "007" in statuses()) == (
        ["007"],
        2,
        True,
        True,
    )
    assert (retinaid("restore", backup, "--yes").code, list(statuses())) == (0, [ONE, TWO])
    assert (retinaid("restore", "--undo", "--yes").code, list(statuses())) == (0, ["007", TWO])
    with monkeypatch.context() as patch:
        patch.setenv("RETINAID_KEY_FILE", str(tmp_path / "another key"))
        assert retinaid("restore", backup, "--yes").code == 2
    assert list(statuses()) == ["007", TWO]
    store.write_bytes(b"damaged")
    assert (retinaid("restore", backup).code, store.read_bytes()) == (2, b"damaged")
    assert (retinaid("restore", backup, "--yes").code, len(statuses())) == (0, 2)
    monkeypatch.setenv("RETINAID_KEY_FILE", str(tmp_path / "new" / "key"))
    monkeypatch.setenv("RETINAID_STORE", str(tmp_path / "new" / "store.db"))
    assert (retinaid("restore", backup).code, len(statuses())) == (0, 2)


def test_enrolling_reminds_of_backups_until_daily_ones_are_set_up(retinaid, image, tmp_path, monkeypatch):
    assert "No daily backup" in retinaid("enroll", ONE, image(ONE_LEFT, 1), "--consent", CONSENT).err
    monkeypatch.setenv("RETINAID_BACKUP_PASSPHRASE", PASSPHRASE)
    assert retinaid("backup", "--daily", tmp_path / "backups").code == retinaid("backup", "--due").code == 0
    assert len(list((tmp_path / "backups").iterdir())) == 1
    assert retinaid("enroll", ONE, image(ONE_LEFT, 2), "--consent", CONSENT).err == ""
    retinaid("suspend", ONE)
    monkeypatch.setenv("RETINAID_STORE", str(tmp_path / "new.db"))
    retinaid("restore", *(tmp_path / "backups").iterdir())
    assert [(each["captures"], each["status"]) for each in retinaid("subjects", ONE, "--json").records] == [
        (3, "suspended")
    ]


def test_doctor_names_what_is_wrong(retinaid, store):
    def problems():
        run = retinaid("doctor", "--json")
        return run.code, [line["check"] for line in run.records if line["status"] == "problem"]

    assert problems() == (0, [])
    store.write_bytes(store.read_bytes()[:-100] + bytes(100))
    assert problems() == (2, ["store"])
    store.with_name("key").unlink()
    assert problems() == (2, ["key"])


def test_doctor_fails_a_store_that_cannot_be_written(retinaid, monkeypatch):
    uri = cipher._uri
    monkeypatch.setattr(
        cipher, "_uri", lambda path: uri(path).replace("mode=rw", "mode=ro")
    )  # Even for root.
    run = retinaid("doctor")
    assert (run.code, "cannot be written" in run.out) == (2, True)


def test_an_export_asks_before_it_replaces_another_file(retinaid, tmp_path):
    (file := tmp_path / "notes").write_text("Notes")
    for command in (("export", ONE, file), ("audit", "--export", file)):
        assert (retinaid(*command, "--json").records[0]["reason"], file.read_text()) == (
            "file_exists",
            "Notes",
        )
    assert (retinaid("export", ONE, file, "--yes").code, zipfile.is_zipfile(file)) == (0, True)


def test_the_earliest_and_latest_days_are_days_like_any_other(retinaid):
    assert len(retinaid("audit", "--since", "0001-01-01", "--until", "9999-12-31", "--json").records) == 2


@pytest.mark.parametrize(
    ("arguments", "code"), [(["suspend", ONE, TWO], 0), (["suspend", "nobody", ONE, TWO], 2)]
)
def test_a_closed_pipe_stops_no_change_and_alters_no_exit_code(statuses, arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(
        [sys.executable, ROOT / "main.py", *arguments, "--json"], stdout=writer, stderr=writer
    )
    os.close(writer)
    assert (run.returncode, set(statuses().values())) == (code, {"suspended"})


def test_a_summary_is_written_as_a_pdf_but_never_over_the_store(retinaid, store, tmp_path):
    retinaid("admit", ONE, "--reason", "Eye patch")
    assert retinaid("summary", "--pdf", store, "--yes").code == 2
    assert "1 manual admission" in retinaid("summary", "--pdf", tmp_path / "summary.pdf").out
    assert (tmp_path / "summary.pdf").read_bytes().startswith(b"%PDF")
