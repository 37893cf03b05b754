"""Settings: what is saved together by one button, and the actions that take effect at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QFrame, QLayout, QWidget

from enrollment_db import Permission, Settings
from enrollment_db.settings.values import SHARED
from gui import theme
from gui.capture.source_picker import SourcePicker
from gui.dialogs import backups
from gui.screen import Screen
from gui.settings.controls import LevelChoice, bind, counter
from gui.station import Station, sounds
from gui.theme import Theme, Tone
from gui.widgets.consent import consent_editor
from gui.widgets.controls import Choice, Field, button, label, paragraph
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, Item, boxed, captioned, card, column, row, scrolling

TWO_COLUMNS = 1020
"""The width in pixels from which two columns fit without cutting a label short."""
THEMES = {Theme.SYSTEM: "Follow the system", Theme.LIGHT: "Light", Theme.DARK: "Dark"}


def _section(title: str, *items: Item) -> QFrame:
    return card(label(title, "heading"), *items, STRETCH, gap=8)


class SettingsScreen(Screen):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self._shown: dict[str, Any] = {}
        self.save = button("Save changes", self._save, "primary")
        self.save.setShortcut(QKeySequence.StandardKey.Save)
        self.revert = button("Revert", partial(self._show_settings, keep_edits=False))
        self._door_note = label("The site's settings and backups are changed at a desk.", "muted")
        self.arrange("Settings", scrolling(self._sections()), self._door_note, self.revert, self.save)
        self._controls: dict[str, QWidget] = {
            "operator": self.operator,
            "station": self.station_name,
            "source": self.source,
            "delete_consumed": self.delete,
            "site_command": self.site_command,
            "admits": self.admits,
            "require_pin": self.require_pin,
            "hands_free": self.hands_free,
            "idle_lock_minutes": self.idle,
            "threshold": self.level,
            "retention_days": self.retention,
            "consent_text": self.consent,
            "backups_kept": self.backups_kept,
        }
        self._bindings = {name: bind(control) for name, control in self._controls.items()}
        self._show_settings()
        for binding in self._bindings.values():
            binding.edited.connect(self._show_buttons)
        station.state_changed.connect(self._show_settings)

    def _sections(self) -> QLayout:
        """Each grows with the window."""
        left = self._station_section(), self._door_section()
        right = self._security_section(), self._retention_section(), self._backup_section()
        sides = (column(*((each, 1) for each in side), gap=12) for side in (left, right))
        self._sides = row(*((side, 1) for side in sides), gap=12)
        return self._sides

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QBoxLayout.Direction
        self._sides.setDirection(ways.LeftToRight if self.width() >= TWO_COLUMNS else ways.TopToBottom)

    def _station_section(self) -> QFrame:
        self.operator, self.station_name = Field("Operator"), Field("Station name")
        self.idle = counter("Lock after no input for", "idle_lock_minutes", " min")
        self.idle.setSpecialValueText("Never lock")
        self._operator_box, self._idle_box = boxed(captioned(self.operator)), boxed(captioned(self.idle))
        self.theme = Choice("Theme", [(text, choice) for choice, text in THEMES.items()])
        self.theme.select(theme.chosen_theme())
        self.theme.activated.connect(lambda: theme.choose_theme(self.theme.value))
        self.source = SourcePicker(
            self.station.tasks, self.station.feed, "Source at the start", offers_synthetic=False
        )
        self.delete = QCheckBox("Delete a watched folder's photographs once they are used")
        names = row((self._operator_box, 1), (captioned(self.station_name), 1), (self._idle_box, 1))
        choices = row((captioned(self.source), 1), (captioned(self.theme), 1))
        return _section("This station", names, choices, self.delete)

    def _door_section(self) -> QFrame:
        self.admits = Field("Groups let in here", "Everyone")
        self.require_pin = QCheckBox("Ask for the subject's PIN too. Whoever has none cannot match.")
        self.hands_free = QCheckBox("Hands-free: identify whoever steps up. Not with a PIN.")
        self.require_pin.toggled.connect(self.hands_free.setDisabled)
        self.sounds = QCheckBox("Play a sound for each result")
        self.sounds.clicked.connect(sounds.switch)
        self.site_command = Field("Command to run after each check", "None")
        advice = (
            "It gets the result as one line of JSON, once that is in the audit trail: to open a door, say."
        )
        return _section(
            "At this door",
            captioned(self.admits),
            column(self.require_pin, self.hands_free, self.sounds, gap=0),
            captioned(self.site_command),
            paragraph(advice, "small"),
        )

    def _security_section(self) -> QFrame:
        self.level = LevelChoice()
        self._supervised = paragraph(role="muted")
        self.passphrase = button(
            "Set…", partial(self.station.supervision.set_passphrase, self.station.look_for_changes)
        )
        self.passphrase.setAccessibleName("Set the supervisor passphrase")
        self.rotate = button("Rotate the key…", self._rotate_key)
        return _section(
            "Security",
            captioned(self.level),
            self.level.rates,
            row((self._supervised, 1), self.passphrase, self.rotate, gap=6),
        )

    def _retention_section(self) -> QFrame:
        self.retention = counter(
            "Keep a subject, after their last enrollment or match, for", "retention_days", " days"
        )
        self.consent = consent_editor("")
        self.consent.setAccessibleName("Consent wording")
        return _section("Retention and consent", captioned(self.retention), captioned(self.consent))

    def _backup_section(self) -> QFrame:
        def asking(text: str, question: Callable[[QWidget, Station], None], role: str = "") -> QWidget:
            return button(text, partial(question, self, self.station), role)

        self._backed_up = paragraph(role="muted")
        self.backups_kept = counter("Daily backups to keep", "backups_kept", " kept")
        self.stop = asking("Stop daily backups…", backups.stop_backups, "link")
        self.undo = asking("Undo the last restore…", backups.undo_restore, "link")
        self.undo.hide()
        actions = (
            asking("Choose folder…", backups.schedule_backups),
            asking("Back up now…", backups.back_up),
            asking("Restore…", backups.restore),
        )
        self._backups = _section(
            "Backups",
            row((self._backed_up, 1), self.backups_kept),
            row(*actions, STRETCH, gap=6),
            row(self.stop, self.undo, STRETCH),
        )
        return self._backups

    def refresh(self) -> None:
        self.sounds.setChecked(sounds.are_on())
        if not self.station.outage:
            self.station.tasks.run(lambda: self.registry.backups.can_undo, self.undo.setVisible)

    def unsaved_work(self) -> str | None:
        return "Settings holds changes that will be lost." if self._edits() else None

    def _edits(self) -> dict[str, Any]:
        values = {name: self._bindings[name].read() for name in self._shown}
        return {name: value for name, value in values.items() if value != self._shown[name]}

    def _show_settings(self, *, keep_edits: bool = True) -> None:
        settings, edits = self.station.settings, self._edits() if keep_edits else {}
        self._shown = {name: getattr(settings, name) for name in self._bindings}
        for name, value in (self._shown | edits).items():
            self._bindings[name].write(value)
        state, folder = self.station.state, settings.backup_folder
        missing = "No supervisor passphrase" + (
            ": anyone here can enroll and erase." * (not state.has_accounts)
        )
        self._supervised.setText("The supervisor passphrase is set." if state.has_supervisor else missing)
        self.passphrase.setText("Change…" if state.has_supervisor else "Set…")
        self._backed_up.setText(
            f"Daily, to {folder}" if folder else "No daily backups until you choose a folder."
        )
        self.stop.setVisible(bool(folder))
        self._show_what_applies()
        self._show_buttons()

    def _show_what_applies(self) -> None:
        administers = self.station.offers(Permission.ADMINISTER)
        for control in self.passphrase, self._backups, *(self._controls[name] for name in SHARED):
            control.setEnabled(administers)
        self._door_note.setVisible(not administers)
        self._operator_box.setVisible(not self.station.state.has_accounts)
        self._idle_box.setVisible(self.station.state.has_accounts)
        self.station_name.setEnabled(self.station.site is None)

    def _show_buttons(self) -> None:
        for widget in self.save, self.revert:
            widget.setEnabled(bool(self._edits()))

    def _save(self) -> None:
        edits = self._edits()

        def saved(settings: Settings) -> None:
            for name in edits:
                self._shown[name] = getattr(settings, name)
                self._bindings[name].write(self._shown[name])
            self._show_buttons()
            if edits.get("source", self.station.feed.name) != self.station.feed.name:
                self.station.feed.open(edits["source"])
            self.station.changed("Saved the settings.")

        self.station.supervision.run(
            partial(self.registry.settings.update, **edits), saved, self.station.report
        )

    def _rotate_key(self) -> None:
        text = (
            "This station's file is encrypted again under a new key. Do that if the key may have been seen. "
            "Backups have passphrases of their own, and stay as they are."
        )
        form = Form(self, "Rotate the key?", text)

        def rotated(is_retired: bool) -> None:
            self.station.changed("Rotated the key.")
            if not is_retired:
                self.station.notify("Rotated the key. The old one stays, for a copy that uses it.", Tone.INFO)

        form.ask(
            "Rotate",
            partial(
                form.perform, self.station.supervision.run, self.registry.maintenance.rotate_key, rotated
            ),
        )
