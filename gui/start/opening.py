"""Opening the store before there is a window: its key's passphrase, and what to do if it is unusable."""

import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from engine.errors import RetinaIDError
from enrollment_db import KeyPassphraseRequired, Registry, StoreDamaged, StoreKeyError
from enrollment_db.access.session import SUPERVISOR
from gui.dialogs.backups import choose_backup
from gui.tasks import Tasks, explain
from gui.widgets.form import Form


def open_store(store: Path | None) -> Registry | None:
    """None if the operator gives up. Errors are shown as well as printed: there may be no terminal."""
    try:
        return Registry.open(store)
    except KeyPassphraseRequired:
        return _unlock(store)
    except (RetinaIDError, OSError) as error:
        print(f"Error: {explain(error)}", file=sys.stderr)
        form = Form(None, "RetinaID cannot open its store", explain(error))
        form.dismiss.setText("Close")
        if isinstance(error, StoreDamaged | StoreKeyError):
            form.ask("Restore a backup…", form.accept, "")
        else:
            form.present()
        backup = choose_backup(None) if form.exec() else None
        return _recover(store, backup) if backup else None


def _unlock(store: Path | None) -> Registry | None:
    form = Form(None, "Unlock the store", "Its key file is protected by a passphrase.")
    passphrase = form.add_field("Key passphrase", secret=True)
    return _ask(form, "Unlock", lambda: partial(Registry.open, store, key_passphrase=passphrase.text()))


def _recover(store: Path | None, backup: Path) -> Registry | None:
    text = "A new store is made from the backup, and from whatever can still be read of the old one."
    form = Form(None, f"Restore {backup.name}", text)
    passphrase = form.add_field("The backup's passphrase", secret=True)
    name = form.add_field("A supervisor's account", SUPERVISOR)
    supervisor = form.add_field("Its passphrase, if one is set", secret=True)
    advice: list[str] = []

    def recover(passphrase: str, name: str, supervisor: str) -> Registry:
        def sign_in(new: Registry) -> None:
            if not new.supervisor.is_signed_in:
                new.operators.sign_in(name, supervisor)

        recovery = Registry.recover(backup, passphrase, store, sign_in=sign_in)
        advice[:] = [*recovery.changes.sentences(), *recovery.advice]
        return Registry.open(store)

    registry = _ask(
        form, "Restore", lambda: partial(recover, passphrase.text(), name.value, supervisor.text())
    )
    if registry:
        notice = Form(None, f"Restored {backup.name}", "\n\n".join(advice))
        notice.dismiss.setText("Continue")
        notice.present()
        notice.exec()
    return registry


def _ask(form: Form, action: str, read_work: Callable[[], Callable[[], Registry]]) -> Registry | None:
    opened: list[Registry] = []
    with closing(Tasks(lambda error: form.fail(explain(error)))) as tasks:
        form.ask(action, lambda: form.perform(tasks.run, read_work(), opened.append))
        form.exec()
    return opened[0] if opened else None
