"""The questions of the first start, in one form."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from enrollment_db.support.passphrases import require_strong
from gui.dialogs.backups import choose_backup_folder
from gui.site.dialogs import join
from gui.station import Station
from gui.widgets.controls import Field, button, paragraph
from gui.widgets.form import Form
from gui.widgets.layout import captioned
from gui.widgets.passphrases import NewPassphrase, show_recovery_code


def is_first_start(station: Station) -> bool:
    state = station.state
    return not (
        state.settings.operator or state.settings.checkpoint_mode or state.has_accounts or station.site
    )


class FirstStart(Form):
    def __init__(self, parent: QWidget, station: Station) -> None:
        text = "Only your name is needed now. You can change all of this later in Settings."
        super().__init__(parent, "Welcome to RetinaID", text, 600)
        self._window, self._station = parent, station
        self.operator = self.add_field("Your name, for the audit trail")
        self.supervisor = self.backups = None
        self.folder = Field("Folder for daily backups", "Best on another disk")
        # A store that already has a supervisor is set up in Settings, where the passphrase is asked for.
        if not station.state.has_supervisor:
            self.supervisor = NewPassphrase(self, "Supervisor passphrase")
            self.add(paragraph("Without one, anyone at this computer can enroll and erase.", "small"))
            self.add(captioned(self.folder, button("Choose…", self._choose_folder)))
            self.backups = NewPassphrase(self, "Backup passphrase", "The backup passphrase again")
            self.add_aside(button("Join a site instead…", self._join, "link"))
        self.dismiss.setText("Later")
        self.ask("Start", self._submit)

    def _choose_folder(self) -> None:
        if folder := choose_backup_folder(self):
            self.folder.setText(str(folder))

    def _join(self) -> None:
        self.accept()
        join(self._window, self._station)

    def _submit(self) -> None:
        supervisor, backups = (each.confirmed() if each else "" for each in (self.supervisor, self.backups))
        if not self.operator.value:
            self.fail("Enter your name.")
        elif bool(backups) != bool(self.folder.value) and backups is not None:
            self.fail("Daily backups need both a folder and a passphrase.")
        elif supervisor is not None and backups is not None:
            work = partial(self._set_up, self.operator.value, supervisor, self.folder.value, backups)
            self.perform(self._station.tasks.run, work, self._finish)

    def _set_up(self, name: str, supervisor: str, folder: str, backups: str) -> str:
        """The name comes first, so that the trail gives the rest to it. Returns the recovery code, if any."""
        registry = self._station.registry
        for passphrase in filter(None, (supervisor, backups)):
            require_strong(passphrase)
        registry.settings.update(operator=name)
        if folder:
            registry.backups.schedule(Path(folder).expanduser(), backups)
            registry.backups.run_daily()
        code = supervisor and registry.supervisor.set_passphrase(supervisor)
        registry.supervisor.sign_out()
        return code

    def _finish(self, code: str) -> None:
        self._station.look_for_changes()
        if code:
            show_recovery_code(self._window, code)
