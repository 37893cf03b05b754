"""What can be done to several selected subjects."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from enrollment_db import Change, ChangeRow, Permission, Status, Subject
from enrollment_db.support.text import listed
from gui.station import Station
from gui.subjects import changes
from gui.widgets.controls import Choice, button, paragraph
from gui.widgets.dates import OptionalDate
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, captioned, column, row
from gui.wording.phrases import GROUPS_HINT, counted

NONE = "none"
APPLIES: dict[Change, Callable[[Subject], bool]] = {
    Change.SUSPEND: lambda subject: subject.status is not Status.SUSPENDED,
    Change.RESUME: lambda subject: subject.status is Status.SUSPENDED,
    Change.UNLOCK: lambda subject: subject.status is Status.LOCKED,
}


def _titled(subject: Subject) -> str:
    return f"{subject.id} ({subject.name})" if subject.name else subject.id


class SelectionPanel(QWidget):
    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station = station
        self._subjects: Sequence[Subject] = []
        self._count, self._names = paragraph(role="heading"), paragraph(role="muted")
        self._changes = {
            Change.SUSPEND: button("Suspend…", partial(self._confirm, Change.SUSPEND)),
            Change.RESUME: button("Resume…", partial(self._confirm, Change.RESUME)),
            Change.UNLOCK: button("Unlock…", partial(self._confirm, Change.UNLOCK)),
            Change.GROUPS: button("Groups…", self._ask_groups),
            Change.END_DATE: button("End date…", self._ask_end_date),
            Change.ERASE: button("Erase…", partial(self._confirm, Change.ERASE)),
        }
        self.merge = button("Merge into one subject…", self._ask_merge)
        self.merge.setToolTip("For two ids that the eyes show to be one person")
        buttons = [(each, 1) for each in self._changes.values()]
        actions = row(*buttons[:3], gap=6), row(*buttons[3:], gap=6), self.merge
        self.setLayout(column(self._count, self._names, *actions, STRETCH))

    def show_subjects(self, subjects: Sequence[Subject]) -> None:
        self._subjects = subjects
        self._count.setText(f"{counted(len(subjects), 'subject')} selected")
        self._names.setText(listed([subject.id for subject in subjects], 8))
        for change, control in self._changes.items():
            control.setVisible(self._station.offers(change.permission))
            control.setEnabled(bool(self._ids(change)))
        self.merge.setVisible(self._station.offers(Permission.EDIT))
        self.merge.setEnabled(len(subjects) == 2)

    def _ids(self, change: Change) -> list[str]:
        return [each.id for each in self._subjects if change not in APPLIES or APPLIES[change](each)]

    def _confirm(self, change: Change) -> None:
        changes.confirm(self, self._station, change, [ChangeRow(id) for id in self._ids(change)])

    def _ask_value(self, change: Change, add_control: Callable[[Form], Callable[[], object]]) -> None:
        ids = self._ids(change)
        form = changes.question(self, change, ids)
        read = add_control(form)

        def apply() -> None:
            rows = [ChangeRow(id, cells={change: str(read() or NONE)}) for id in ids]
            changes.apply(self, self._station, change, rows)

        form.accepted.connect(apply)
        form.ask("Change them", form.accept)

    def _ask_groups(self) -> None:
        def add(form: Form) -> Callable[[], object]:
            groups = form.add_field("Groups, in place of those they have")
            groups.setPlaceholderText(GROUPS_HINT)
            return lambda: groups.value

        self._ask_value(Change.GROUPS, add)

    def _ask_end_date(self) -> None:
        def add(form: Form) -> Callable[[], object]:
            form.add(end := OptionalDate("End date", "Deny checks after"))
            form.add(paragraph("Left off, their end dates are removed.", "small"))
            return lambda: end.value

        self._ask_value(Change.END_DATE, add)

    def _ask_merge(self) -> None:
        text = (
            "This works only if they share an eye. The id that stays gains the other's captures, groups and "
            "history, and the stricter of their suspensions and end dates. It cannot be undone."
        )
        form = Form(self, "Merge two ids of one person", text, 520)
        older, newer = sorted(self._subjects, key=lambda subject: subject.enrolled_at)
        pairs = (older, newer), (newer, older)
        kept = Choice("The id that stays", [(_titled(one), (one.id, other.id)) for one, other in pairs])
        kept.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        form.add(captioned(kept))

        def submit() -> None:
            keep, other = kept.value
            work = partial(self._station.registry.subjects.merge, keep, other)
            self._station.perform(form, work, f"Merged {other} into {keep}.")

        form.ask("Merge", submit, "danger")
