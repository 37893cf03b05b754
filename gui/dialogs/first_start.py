"""The questions of the first start."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.dialogs.backups import schedule_backups
from gui.station import Station
from gui.widgets.controls import button, label, paragraph
from gui.widgets.form import Form
from gui.widgets.layout import card, column, row


class FirstStart(Form):
    def __init__(self, parent: QWidget, station: Station) -> None:
        super().__init__(parent, "Welcome to RetinaID", "You can change all of this later in Settings.", 560)
        self._station = station
        self.operator = self.add_field("Your name, for the audit trail")
        self.supervisor = button(
            "Set…", partial(station.supervision.set_passphrase, station.look_for_changes)
        )
        self.supervisor.setAccessibleName("Set the supervisor passphrase")
        self.backups = button("Choose…", partial(schedule_backups, self, station))
        self.backups.setAccessibleName("Choose the backup folder")
        for title, reason, offer in (
            ("Supervisor passphrase", "Without one, anyone here can enroll and erase.", self.supervisor),
            ("Backup folder", "A verified, encrypted backup every day.", self.backups),
        ):
            self.add(card(row((column(label(title, "strong"), paragraph(reason, "muted"), gap=2), 1), offer)))
        self.dismiss.setText("Later")
        station.settings_changed.connect(self._show_progress)
        self._show_progress()
        self.ask("Start", self._submit)

    def _show_progress(self) -> None:
        station = self._station
        for offer, is_done in (
            (self.supervisor, station.has_supervisor),
            (self.backups, station.settings.backup_folder),
        ):
            if is_done:
                offer.setText("Done")
                offer.setEnabled(False)

    def _submit(self) -> None:
        if not self.operator.value:
            self.fail("Enter your name.")
            return
        work = partial(self._station.registry.settings.update, operator=self.operator.value)
        self.perform(self._station.supervision.run, work, lambda _: self._station.look_for_changes())
