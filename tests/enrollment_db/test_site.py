"""What only a site has. The other modules run against a site as well as an embedded store."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

import engine
from engine.capture.sources import Kind
from enrollment_db import (
    AccessRefused,
    AuditFilter,
    InvalidInput,
    Role,
    SignInRequired,
    SiteUnavailable,
    Status,
    StoreDamaged,
    WrongPassphrase,
)
from enrollment_db.site import site
from enrollment_db.store.postgres import address, server
from enrollment_db.store.schema import TABLES
from enrollment_db.support import clock
from tests.enrollment_db.conftest import DATABASE, decrypted, enroll, on, recover, statuses
from tests.enrollment_db.eyes import ONE, ONE_LEFT, PASSPHRASE, STRANGER_LEFT, TWO, TWO_LEFT, seen, turned
from tests.enrollment_db.relay import Relay
from tests.enrollment_db.test_attempts import begin, offer


@pytest.fixture
def back_end():
    return "site"


@pytest.fixture
def station(registry, open_registry, tmp_path):
    """station(name, kind) invites one, which joins."""

    def joined(name="door-1", kind="door", **options):
        registry.site.invite(
            name, file := tmp_path / f"{name}.invitation", kind, PASSPHRASE, replace_file=True, **options
        )
        (new := open_registry(name)).site.join(file, PASSPHRASE)
        return new

    return joined


@pytest.fixture
def network(postgres):
    with closing(Relay(postgres.port)) as relay:
        yield relay


@pytest.fixture
def far_door(station, network, postgres):
    return station(url=postgres.url(DATABASE, ports=[network.port]))


def genuine(registry, shot=1):
    return registry.checks.verify(ONE, seen(ONE_LEFT, shot))


def admissions(registry):
    return registry.audit.entries(AuditFilter(action="admit"))


def raw(door):
    """As someone who has stolen the station."""
    login = door._store.login
    return psycopg.connect(
        **login.address,
        user=login.user,
        password=login.password,
        autocommit=True,
        options="-c search_path=retinaid",
    )


@on("embedded")
@pytest.mark.parametrize("stopped", [None, "_try", "empty_roster"])
def test_a_store_moves_whole_even_after_an_interruption(
    registry, open_registry, postgres, monkeypatch, stopped
):
    def dying(*_):
        raise KeyboardInterrupt

    running, url = open_registry(), postgres.empty_database("new")
    registry.supervisor.set_passphrase(PASSPHRASE)
    if stopped:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(site.Site if stopped == "_try" else site, stopped, dying)
            registry.site.create(url)
    offer(begin(running), seen(ONE_LEFT, 1))
    running.subjects.suspend(TWO)
    registry.subjects.set_pin(ONE, "4711")
    before = registry.subjects.search(), registry.audit.entries(), registry.settings.get()
    assert [registry.site.create(url) for _ in range(2)] == [True, False]
    assert (running.subjects.search(), running.audit.entries()[1:], running.settings.get()) == before
    assert offer(begin(running), turned(ONE_LEFT, 1)).reason == "replay"
    assert (running.audit.verify(), running.supervisor.is_signed_in) == (len(before[1]) + 2, False)
    assert postgres.execute("SELECT count(*) FROM audit", "new") == [(len(before[1]) + 2,)]
    registry.settings.update(require_pin=True)
    assert running.checks.verify(ONE, seen(ONE_LEFT, 2), pin="4711").decision == "match"
    assert ONE.encode() not in decrypted(registry.path)


def test_a_database_that_is_in_use_is_refused_untouched(registry, open_registry, postgres):
    with pytest.raises(InvalidInput, match="not empty"):
        open_registry("another").site.create(postgres.url(DATABASE))
    assert genuine(registry).decision == "match"


@pytest.mark.parametrize(
    "host", ["db.example", "192.0.2.1", "localhost,db.example", "localhost/d?hostaddr=192.0.2.1&"]
)
def test_beyond_loopback_tls_must_be_verified(host):
    url = f"postgresql://owner@{host}{'' if '?' in host else '/d?'}"
    assert address.parse(url.rstrip("?&"))["sslmode"] == "verify-full"
    for mode in ("disable", "prefer", "require", "verify-ca"):
        with pytest.raises(InvalidInput, match="verify-full"):
            address.parse(f"{url}sslmode={mode}")
    assert address.parse("postgresql://owner@127.0.0.1,[::1]/d?sslmode=disable")["sslmode"] == "disable"


def test_a_change_at_one_station_holds_at_the_others_next_check(registry, station):
    first, second = station("door-1"), station("door-2")
    assert second.checks.identify(seen(STRANGER_LEFT, 1)).decision == "no_match"
    enroll(registry, "synthetic-03", seen(STRANGER_LEFT))
    assert second.checks.identify(seen(STRANGER_LEFT, 1)).subject == "synthetic-03"
    first.subjects.suspend(TWO)
    for door in (first, second, first, second, first):
        door.checks.verify(ONE, seen(TWO_LEFT))
    [erased] = registry.subjects.captures("synthetic-03")
    assert erased.id in second._gallery._view.templates
    registry.subjects.erase("synthetic-03")
    assert second.revision() and erased.id not in second._gallery._view.templates
    reasons = [second.checks.identify(seen(eye, 1)).reason for eye in (ONE_LEFT, TWO_LEFT, STRANGER_LEFT)]
    assert reasons == ["locked", "suspended", "different_eye"]
    assert [entry.station for entry in second.audit.recent_checks(50)] == ["door-2"] * 7
    assert registry.audit.verify()


def test_races_between_stations_have_one_winner(registry, station):
    desks = [station(f"desk-{number}", "desk") for number in range(3)]
    eyes = [seen(STRANGER_LEFT, shot) for shot in range(3)]
    with ThreadPoolExecutor(3) as pool:
        enrolled = pool.map(lambda n: enroll(desks[n], f"new-{n}", eyes[n])[0].enrolled, range(3))
        assert sorted(enrolled) == [False, False, True]
        probe = seen(ONE_LEFT, 1)
        shown = pool.map(lambda desk: offer(begin(desk, Kind.FOLDER), probe).decision, desks)
        assert sorted(shown) == ["match", "retake", "retake"]
        failed = pool.map(lambda desk: desk.checks.verify(TWO, probe).decision, desks * 3)
        assert sorted(failed) == ["denied"] * 4 + ["no_match"] * 5


def test_the_threshold_is_the_sites_and_the_site_command_each_stations(registry, station):
    door = station()
    registry.settings.update(threshold=1e-7, site_command="at-the-desk")
    assert door.settings.update(checkpoint_mode=True).threshold == 1e-7
    assert (door.settings.get().site_command, registry.settings.get().checkpoint_mode) == ("", False)
    for refused in ({"threshold": 1e-4}, {"station": "another"}):
        with pytest.raises((AccessRefused, InvalidInput)):
            door.settings.update(**refused)


def test_time_is_the_servers(registry, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: time.time() + 5 * 365 * clock.DAY)
    check = genuine(registry)
    assert (check.decision, registry.audit.get(check.entry).time.timestamp()) == (
        "match",
        pytest.approx(time.time(), abs=60),
    )


def test_a_guard_signs_in_at_a_door_which_does_only_a_doors_work(registry, station):
    registry.supervisor.set_passphrase(PASSPHRASE)
    registry.operators.add("guard-1", Role.GUARD, PASSPHRASE)
    door = station()
    with pytest.raises(SignInRequired):
        door.subjects.suspend(TWO)
    with pytest.raises(WrongPassphrase):
        door.operators.sign_in("guard-1", "wrong horse")
    door.operators.sign_in("guard-1", PASSPHRASE)
    door.subjects.suspend(TWO)
    with door.operators.approved_by("supervisor", PASSPHRASE):
        door.checks.admit(TWO, "Escorted")
        for action in (
            lambda: door.subjects.resume(TWO),
            lambda: door.subjects.photograph(1),
            door.audit.entries,
        ):
            with pytest.raises(AccessRefused, match="desk"):
                action()
    assert [(each.operator, each.station) for each in registry.audit.entries()[:2]] == [
        ("supervisor", "door-1"),
        ("guard-1", "door-1"),
    ]
    assert door.operators.current.name == "guard-1"


def test_a_doors_login_cannot_enroll_read_pictures_lift_a_bar_or_alter_the_trail(registry, station):
    door = station()
    genuine(door)
    registry.subjects.suspend(ONE)
    registry.supervisor.set_passphrase(PASSPHRASE)
    before = registry.subjects.search(), registry.audit.entries(), registry.settings.get()
    may_add = {"suspensions", "used", "searches"}
    next_entry = """INSERT INTO audit SELECT last_entry() + {}, time, {}, outcome, pseudonym, operator, {},
        score, fmr, reason, 'new', detail, salt, seal, link FROM audit LIMIT 1"""
    refused = [
        "SELECT image FROM images",
        "SELECT hash FROM credentials",
        "SELECT rolpassword FROM pg_authid",
        *(f"INSERT INTO {table} DEFAULT VALUES" for table in TABLES.keys() - may_add),
        *(f"DELETE FROM {table}" for table in TABLES.keys() - {"used"}),
        *(f"TRUNCATE {table} CASCADE" for table in TABLES),
        "UPDATE suspensions SET pseudonym = 'another'",
        "UPDATE end_dates SET ends_at = 1e12",
        "UPDATE subjects SET present = 0",
        "UPDATE subjects SET id = 'another'",
        "UPDATE captures SET pseudonym = pseudonym",
        "UPDATE templates SET template = ''",
        "UPDATE properties SET value = '0'",
        "UPDATE operators SET role = 'supervisor'",
        "UPDATE credentials SET hash = ''",
        "UPDATE audit SET detail = ''",
        "UPDATE audit SET outcome = 'match'",
        "UPDATE stations SET kind = 'desk'",
        next_entry.format(1, "'enroll'", "'door-1'"),
        next_entry.format(1, "'verify'", "'another door'"),
        next_entry.format(5, "'verify'", "'door-1'"),
        "SELECT add_station('mine', 'desk', 'password')",
        "SELECT revoke_station('door-1')",
        "ALTER TABLE audit DISABLE ROW LEVEL SECURITY",
        "CREATE TABLE mine ()",
        "CREATE ROLE mine",
    ]
    with raw(door) as db:
        for statement in refused:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                db.execute(statement)
                pytest.fail(statement)
        db.execute("UPDATE chain SET mark = ''")
        db.execute("UPDATE subjects SET last_seen_at = 0")
        assert db.execute("SELECT count(*) FROM audit WHERE station != 'door-1'").fetchone() == (1,)
    assert (registry.subjects.search(), registry.audit.entries(), registry.settings.get()) == before
    assert registry.audit.verify()


def test_a_desks_login_cannot_alter_the_trail_or_take_back_an_erasure(registry):
    with raw(registry) as db:
        for statement in (
            "DELETE FROM audit",
            "UPDATE audit SET time = 0",
            "UPDATE audit SET detail = 'other'",
            "DELETE FROM erased",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                db.execute(statement)


def test_a_dump_holds_no_picture_template_or_key(registry, postgres):
    genuine(registry)
    registry.subjects.set_pin(ONE, "4711")
    with registry._store.read() as tx:
        row = next(iter(tx.captures.all().values()))
        made, hashes = tx.captures.extracted(row.id, row.pseudonym), tx.used.of_subject(row.pseudonym)
        secrets = [
            tx.captures.image(row.id),
            made.template,
            made.projection,
            tx.entries.end().key,
            tx.subjects.pin(row.pseudonym),
        ]
    dump, login = postgres.dump(DATABASE).decode(), registry._store.login
    assert ONE in dump
    for secret in (
        *secrets,
        *(each.value for each in hashes),
        bytes.fromhex(login.site_key),
        bytes.fromhex(login.password),
    ):
        assert secret[len(secret) // 4 :][:16].hex() not in dump


@pytest.mark.parametrize(
    "swap",
    [
        "UPDATE templates SET template = (SELECT template FROM templates WHERE capture = 2)",
        "UPDATE captures SET pseudonym = (SELECT pseudonym FROM captures WHERE id = 1)",
    ],
)
def test_a_template_moved_to_another_subject_is_of_no_use(registry, tamper, swap):
    tamper(swap)
    with pytest.raises(StoreDamaged, match="misplaced"):
        registry.checks.verify(ONE, seen(TWO_LEFT, 1))


def test_an_invitation_needs_its_passphrase_and_works_once(registry, station, open_registry, tmp_path):
    door, file = station(), tmp_path / "door-1.invitation"
    assert b"door-1" not in file.read_bytes()
    with pytest.raises(WrongPassphrase):
        open_registry("thief").site.join(file, "wrong horse")
    with pytest.raises(InvalidInput, match="has been used"):
        open_registry("thief").site.join(file, PASSPHRASE)
    with pytest.raises(InvalidInput, match="Revoke"):
        station()
    assert door.site.join(file, PASSPHRASE).problem == ""


def test_an_interrupted_join_is_run_again_and_a_store_with_subjects_joins_nothing(
    registry, open_registry, tmp_path, monkeypatch
):
    registry.site.invite("door-1", file := tmp_path / "invitation", "door", PASSPHRASE)
    enroll(full := open_registry("full"), TWO, seen(TWO_LEFT))
    with pytest.raises(InvalidInput, match="subjects of its own"):
        full.site.join(file, PASSPHRASE)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(site, "_become", lambda *_: 1 / 0)
        open_registry("door").site.join(file, PASSPHRASE)
    assert open_registry("door").site.join(file, PASSPHRASE).station == "door-1"


def test_a_revoked_station_is_shut_out_at_once_until_it_is_invited_again(registry, station):
    door = station()
    with raw(door) as db:
        db.execute(f"BEGIN; SELECT pg_advisory_xact_lock({server.WRITER_LOCK})")
        registry.site.revoke("door-1")
        with pytest.raises(psycopg.OperationalError):
            db.execute("SELECT * FROM templates")
    for action in (lambda: genuine(door), lambda: door.checks.admit(ONE, "Eye patch")):
        with pytest.raises(SiteUnavailable, match="shut out"):
            action()
    assert [
        (each.revoked, bool(each.last_heard_at)) for each in registry.site.stations() if each.kind == "door"
    ] == [(True, True)]
    station()
    assert genuine(door).decision == "match"


def test_a_station_with_another_engine_writes_nothing_until_the_site_is_upgraded(
    registry, station, monkeypatch
):
    door, entries = station(), registry.audit.count()
    monkeypatch.setattr(engine, "engine_version", lambda: "newer")
    for action in (
        lambda: genuine(door),
        lambda: registry.subjects.suspend(ONE),
        lambda: enroll(registry, "new", seen(STRANGER_LEFT)),
    ):
        with pytest.raises(SiteUnavailable, match="version newer"):
            action()
    assert ("version newer" in door.site.sync().problem, registry.audit.count()) == (True, entries)
    registry.site.upgrade()
    assert (door.maintenance.rebuild(), registry.maintenance.rebuild()) == (0, 2)
    assert door.checks.identify(seen(ONE_LEFT, 1)).subject == ONE


def test_without_the_server_nobody_matches_and_admissions_wait_encrypted(
    registry, far_door, network, open_registry
):
    far_door.prepare()
    registry.subjects.suspend(TWO)
    network.state = "down"
    for check in (lambda: genuine(far_door), lambda: far_door.checks.identify(seen(ONE_LEFT, 1))):
        with pytest.raises(SiteUnavailable, match="out of reach"):
            check()
    restarted = open_registry("door-1")
    assert all(
        restarted.checks.admit(subject, "Server away").waiting for subject in (ONE, TWO, "nobody", None)
    )
    assert (far_door.site.sync().waiting, b"Server away" in far_door.path.read_bytes()) == (4, False)
    shutil.copy(far_door.path, earlier := far_door.path.with_name("earlier"))
    network.state = "up"
    assert genuine(far_door).decision == "match"
    assert b"Server away" not in decrypted(far_door.path)
    shutil.copy(earlier, far_door.path)  # As if it had been killed before it noted the delivery.
    assert open_registry("door-1").site.sync().waiting == 0
    assert [(entry.subject, entry.reason) for entry in reversed(admissions(registry))] == [
        (ONE, None),
        (TWO, "suspended"),
        (None, "unknown_subject"),
        (None, None),
    ]
    assert registry.audit.verify()


def test_without_the_server_only_a_guard_who_is_known_at_the_door_admits(
    registry, far_door, network, open_registry
):
    registry.supervisor.set_passphrase(PASSPHRASE)
    for name in ("known", "disabled", "new"):
        registry.operators.add(name, Role.GUARD, PASSPHRASE)
    for name in ("supervisor", "disabled", "known"):
        far_door.operators.sign_in(name, PASSPHRASE)
    registry.operators.disable("disabled")
    far_door.site.sync()
    network.state = "down"
    assert far_door.checks.admit(ONE, "Still signed in").waiting
    restarted = open_registry("door-1")
    for name, passphrase in (
        ("supervisor", PASSPHRASE),
        ("disabled", PASSPHRASE),
        ("new", PASSPHRASE),
        ("known", "wrong horse"),
    ):
        with pytest.raises((SiteUnavailable, WrongPassphrase)):
            restarted.operators.sign_in(name, passphrase)
        with pytest.raises(SignInRequired):
            restarted.checks.admit(ONE, "Refused")
    restarted.operators.sign_in("known", PASSPHRASE)
    restarted.checks.admit(ONE, "Signed in again")
    network.state = "up"
    restarted.site.sync()
    assert [entry.operator for entry in admissions(registry)] == ["known"] * 2


def test_admissions_arrive_from_a_door_that_joins_under_a_new_name(registry, far_door, network, tmp_path):
    network.state = "down"
    far_door.checks.admit(ONE, "Server away")
    registry.site.revoke("door-1")
    registry.site.invite("door-2", tmp_path / "again", "door", PASSPHRASE)
    assert far_door.site.join(tmp_path / "again", PASSPHRASE).waiting == 0
    assert [(entry.subject, entry.station) for entry in admissions(registry)] == [(ONE, "door-2")]


def test_a_silent_server_is_given_up_on_and_found_again(far_door, network, monkeypatch):
    monkeypatch.setattr(server, "PROMPT_SECONDS", 0.3)
    network.state = "silent"
    assert "does not answer" in far_door.site.sync().problem
    monkeypatch.undo()
    network.state = "up"
    time.sleep(0.2)
    assert far_door.site.sync().problem == ""


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_connection_cut_in_a_commit_records_nothing_twice(registry, far_door, network, when):
    network.cuts_commit = when
    with pytest.raises(SiteUnavailable):
        genuine(far_door)
    network.cuts_commit = when
    assert far_door.checks.admit(ONE, "Eye patch").waiting
    network.cuts_commit = when
    assert [far_door.site.sync().waiting for _ in range(2)] == [1, 0]
    assert (len(admissions(registry)), registry.audit.count(AuditFilter(action="verify"))) == (
        1,
        when == "after",
    )
    assert registry.audit.verify()


def test_a_station_finds_the_server_among_several_hosts_and_can_be_given_them(
    registry, far_door, network, postgres
):
    far_door.site.set_address(postgres.url(DATABASE, ports=[network.port, postgres.port]))
    assert genuine(far_door).decision == "match"
    network.state = "down"
    assert genuine(far_door).decision == "match"


def test_backups_go_from_a_site_to_an_embedded_store_and_back(
    registry, backup, station, open_registry, tmp_path
):
    door = station()
    recover(backup, tmp_path / "embedded")
    embedded = open_registry("embedded")
    assert (embedded.site.sync(), genuine(embedded).decision) == (None, "match")
    enroll(embedded, "synthetic-03", seen(STRANGER_LEFT))
    embedded.subjects.suspend(TWO)
    embedded.backups.create(tmp_path / "embedded's", PASSPHRASE)
    registry.backups.restore(tmp_path / "embedded's", PASSPHRASE)
    assert statuses(registry) == {ONE: Status.ACTIVE, TWO: Status.SUSPENDED, "synthetic-03": Status.ACTIVE}
    assert door.checks.identify(seen(STRANGER_LEFT, 1)).subject == "synthetic-03"
    assert registry.audit.verify()
