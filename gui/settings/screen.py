"""Settings: what is saved together by one button, and the actions that take effect at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QCheckBox, QFrame, QSpinBox

from enrollment_db import SECURITY_LEVELS
from enrollment_db.settings.values import RANGES, describe_level
from gui import theme
from gui.capture.source_picker import SourcePicker
from gui.dialogs import backups
from gui.enroll.consent import consent_editor
from gui.screen import Screen
from gui.station import Station
from gui.theme import Theme
from gui.widgets.controls import Choice, Field, button, label, paragraph
from gui.widgets.layout import STRETCH, Item, captioned, card, column, row, scrolling

THEMES = {Theme.SYSTEM: "Follow the system", Theme.LIGHT: "Light", Theme.DARK: "Dark"}


@dataclass(frozen=True)
class Binding:
    """How a control holds one setting."""

    read: Callable[[], Any]
    write: Callable[[Any], object]
    edited: SignalInstance


def _text(field: Field) -> Binding:
    return Binding(field.text, field.setText, field.textChanged)


def _number(box: QSpinBox) -> Binding:
    return Binding(box.value, box.setValue, box.valueChanged)


def _counter(name: str, setting: str, suffix: str) -> QSpinBox:
    box = QSpinBox(suffix=suffix)
    box.setRange(*map(int, RANGES[setting]))
    box.setAccessibleName(name)
    return box


def _section(title: str, *items: Item) -> QFrame:
    return card(label(title, "heading"), *items, gap=8)


def _level(fmr: float) -> tuple[str, float]:
    return f"One in {round(1 / fmr):,}", fmr


class SettingsScreen(Screen):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self._shown: dict[str, Any] = {}
        self.save = button("Save changes", self._save, "primary")
        self.revert = button("Revert", partial(self._show_settings, keep_edits=False))
        left = column(self._station_section(), self._source_section(), self._site_section(), STRETCH, gap=12)
        right = column(
            self._security_section(), self._retention_section(), self._backup_section(), STRETCH, gap=12
        )
        self.arrange("Settings", scrolling(row((left, 1), (right, 1), gap=12)), self.revert, self.save)
        self._bindings = {
            "operator": _text(self.operator),
            "station": _text(self.station_name),
            "site_command": _text(self.site_command),
            "retention_days": _number(self.retention),
            "backups_kept": _number(self.backups_kept),
            "threshold": Binding(lambda: self.level.value, self._show_level, self.level.activated),
            "source": Binding(lambda: self.source.source, self.source.show_source, self.source.picked),
            "delete_consumed": Binding(self.delete.isChecked, self.delete.setChecked, self.delete.toggled),
            "consent_text": Binding(
                self.consent.toPlainText, self.consent.setPlainText, self.consent.textChanged
            ),
        }
        self._show_settings()
        for binding in self._bindings.values():
            binding.edited.connect(self._show_buttons)
        station.settings_changed.connect(self._show_settings)

    def _station_section(self) -> QFrame:
        self.operator, self.station_name = Field("Operator"), Field("Station name")
        self.theme = Choice("Theme", [(text, choice) for choice, text in THEMES.items()])
        self.theme.select(theme.chosen_theme())
        self.theme.activated.connect(lambda: theme.choose_theme(self.theme.value))
        names = row((captioned(self.operator), 1), (captioned(self.station_name), 1))
        return _section("This station", names, captioned(self.theme))

    def _source_section(self) -> QFrame:
        self.source = SourcePicker(
            self.station.tasks, self.station.feed, "Source at the start", offers_synthetic=False
        )
        self.delete = QCheckBox("Delete a watched folder's photographs once they are used")
        return _section("Source", captioned(self.source), self.delete)

    def _site_section(self) -> QFrame:
        self.site_command = Field("Command to run after each check", "None")
        advice = (
            "It gets the result as one line of JSON, once that is in the audit trail: to open a door, say."
        )
        return _section("Site command", captioned(self.site_command), paragraph(advice, "small"))

    def _security_section(self) -> QFrame:
        self.level = Choice("Security level (false match rate)")
        self.level.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._rates = paragraph(role="small")
        self.level.currentIndexChanged.connect(self._show_rates)
        self._supervised = paragraph(role="muted")
        self.passphrase = button(
            "Set…", partial(self.station.supervision.set_passphrase, self.station.look_for_changes)
        )
        self.passphrase.setAccessibleName("Set the supervisor passphrase")
        return _section(
            "Security", captioned(self.level), self._rates, row((self._supervised, 1), self.passphrase)
        )

    def _retention_section(self) -> QFrame:
        self.retention = _counter(
            "Keep a subject, after their last enrollment or match, for", "retention_days", " days"
        )
        self.consent = consent_editor("")
        self.consent.setAccessibleName("Consent wording")
        return _section("Retention and consent", captioned(self.retention), captioned(self.consent))

    def _backup_section(self) -> QFrame:
        self._backed_up = paragraph(role="muted")
        self.backups_kept = _counter("Daily backups to keep", "backups_kept", " kept")
        self.schedule = button("Choose folder…", partial(backups.schedule_backups, self, self.station))
        self.back_up = button("Back up now…", partial(backups.back_up, self, self.station))
        self.restore = button("Restore…", partial(backups.restore, self, self.station))
        self.undo = button(
            "Undo the last restore…", partial(backups.undo_restore, self, self.station), "link"
        )
        self.undo.hide()
        daily = row((self._backed_up, 1), self.backups_kept)
        return _section(
            "Backups",
            daily,
            row(self.schedule, self.back_up, self.restore, STRETCH, gap=6),
            row(self.undo, STRETCH),
        )

    def refresh(self) -> None:
        self.station.tasks.run(lambda: self.registry.backups.can_undo, self.undo.setVisible)

    def unsaved_work(self) -> str | None:
        return "Settings holds changes that will be lost." if self._edits() else None

    def _edits(self) -> dict[str, Any]:
        values = {name: self._bindings[name].read() for name in self._shown}
        return {name: value for name, value in values.items() if value != self._shown[name]}

    def _show_level(self, fmr: float) -> None:
        """A command may have set a level between the usual ones."""
        self.level.offer(map(_level, sorted({*SECURITY_LEVELS, fmr}, reverse=True)))
        self.level.select(fmr)
        self._show_rates()

    def _show_rates(self) -> None:
        self._rates.setText(describe_level(self.level.value) if self.level.value else "")

    def _show_settings(self, *, keep_edits: bool = True) -> None:
        settings, edits = self.station.settings, self._edits() if keep_edits else {}
        self._shown = {name: getattr(settings, name) for name in self._bindings}
        for name, value in (self._shown | edits).items():
            self._bindings[name].write(value)
        is_set, folder = self.station.has_supervisor, settings.backup_folder
        self._supervised.setText(
            "The supervisor passphrase is set."
            if is_set
            else "No supervisor passphrase: anyone here can enroll and erase."
        )
        self.passphrase.setText("Change…" if is_set else "Set…")
        self._backed_up.setText(
            f"Daily, to {folder}" if folder else "No daily backups until you choose a folder."
        )
        self._show_buttons()

    def _show_buttons(self) -> None:
        for widget in self.save, self.revert:
            widget.setEnabled(bool(self._edits()))

    def _save(self) -> None:
        edits = self._edits()

        def saved(_: object) -> None:
            self._shown |= edits
            self._show_buttons()
            if edits.get("source", self.station.feed.name) != self.station.feed.name:
                self.station.feed.open(edits["source"])
            self.station.changed("Saved the settings.")

        self.station.supervision.run(
            partial(self.registry.settings.update, **edits), saved, self.station.report
        )
