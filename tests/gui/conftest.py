from contextlib import ExitStack

import pytest
from PySide6.QtCore import QSettings

import engine
from enrollment_db import Registry, Role
from enrollment_db.support import passphrases
from gui import theme
from gui.station import sounds
from gui.widgets import files
from tests.gui.driver import PASSPHRASE, Camera, Operator


@pytest.fixture(scope="session")
def themed(qapp, tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("preferences"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    theme.set_up(qapp)
    engine.warm_up()


@pytest.fixture(autouse=True)
def _quick_passphrases(monkeypatch):
    monkeypatch.setattr(passphrases, "SCRYPT_COST", 16)
    monkeypatch.setattr(passphrases, "ARGON2_KILOBYTES", 16)


@pytest.fixture(autouse=True)
def heard(monkeypatch):
    """What would have reached the speaker."""
    tunes = []
    monkeypatch.setattr(sounds, "play", tunes.append)
    return tunes


@pytest.fixture
def registry(tmp_path):
    with Registry.open(tmp_path / "store" / "store.db", key_file=tmp_path / "store.key") as opened:
        opened.settings.update(operator="operator-1")
        yield opened


@pytest.fixture
def enroll(registry, photograph):
    """enroll(seed) enrolls that eye's first capture as synthetic-<seed>."""

    def add(seed, name="", side=None):
        analysis = engine.extract_file(photograph(seed, side=side))
        (result,) = registry.enrollment.enroll(f"synthetic-{seed}", [analysis], consent="Agreed", name=name)
        assert result.enrolled, result.message

    return add


@pytest.fixture
def accounts(registry):
    """One for each role, named for it. Nobody is signed in."""
    registry.operators.add("supervisor-1", Role.SUPERVISOR, PASSPHRASE)
    registry.operators.sign_in("supervisor-1", PASSPHRASE)
    for role in Role.GUARD, Role.ENROLLER, Role.AUDITOR:
        registry.operators.add(f"{role}-1", role, PASSPHRASE)
    registry.operators.sign_out()


@pytest.fixture
def start(qtbot, registry, themed):
    """start(**options) opens the window, and returns its Operator."""
    with ExitStack() as stack:

        def open_one(on=registry, **options):
            operator = Operator(qtbot, on, **options)
            stack.callback(operator.leave)
            return operator

        yield open_one


@pytest.fixture
def operator(start):
    return start(demo=True)


@pytest.fixture
def camera():
    with Camera() as source:
        yield source


@pytest.fixture
def will_choose(monkeypatch):
    """will_choose(*paths) answers the next file dialogs, in order."""
    answers = []
    for dialog in ("choose_file", "choose_folder", "choose_destination"):
        monkeypatch.setattr(files, dialog, lambda *_: answers.pop(0))
    return lambda *paths: answers.extend(paths)
