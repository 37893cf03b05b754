import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLineEdit

from enrollment_db import Registry
from gui.start.opening import open_store


@pytest.fixture
def store(tmp_path, monkeypatch, themed):
    monkeypatch.setenv("RETINAID_KEY_FILE", str(tmp_path / "key"))
    return tmp_path / "store.db"


def open_answering(store, *answers):
    """Each answer is typed into the dialog in front, which is then submitted. Any further one is closed."""
    waiting = list(answers)

    def answer():
        form = QApplication.activeModalWidget()
        if form and not form.busy and waiting:
            for field, text in zip(form.findChildren(QLineEdit), waiting.pop(0), strict=False):
                field.setText(text)
            form.action.click()
        elif form:
            form.reject()

    timer = QTimer(interval=10, timeout=answer)
    timer.start()
    try:
        return open_store(store)
    finally:
        timer.stop()


def test_a_protected_key_is_asked_for_until_it_is_right(store):
    with Registry.open(store) as registry:
        registry.maintenance.protect_key("for the key file")

    with open_answering(store, ["a wrong one"], ["for the key file"]) as registry:
        assert registry.path == store


def test_a_damaged_store_is_left_alone_or_restored_from_a_backup(store, will_choose, tmp_path, capsys):
    with Registry.open(store) as registry:
        registry.settings.update(station="gate-1")
        registry.backups.create(tmp_path / "backup", "for the backups")
    store.write_bytes(damaged := store.read_bytes()[:100] + bytes(5000))

    assert open_answering(store) is None
    assert store.read_bytes() == damaged
    assert "store.db" in capsys.readouterr().err

    will_choose(tmp_path / "backup")
    with open_answering(store, [], ["for the backups"]) as registry:
        assert registry.settings.get().station == "gate-1"
