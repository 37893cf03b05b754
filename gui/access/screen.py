"""Accounts: who may sign in, and as what."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

from enrollment_db import Operator, Permission, Role
from enrollment_db.access.session import SUPERVISOR
from gui.access.signing_in import change_passphrase
from gui.screen import Screen
from gui.station import Station
from gui.theme import Tone
from gui.widgets.controls import Choice, button, label, paragraph
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, beside, captioned, card, column, row
from gui.widgets.passphrases import NewPassphrase
from gui.widgets.table import PagedTable
from gui.widgets.table_model import Column, Query
from gui.wording.phrases import phrase

ROLES = {
    Role.GUARD: "Checks, admits and suspends, and sees this station's recent checks.",
    Role.ENROLLER: "Also enrolls, edits, resumes and unlocks, and sees enrolled pictures.",
    Role.AUDITOR: "Reads and exports the audit trail, and nothing else.",
    Role.SUPERVISOR: "Does everything: erasing, settings, backups, accounts and the site.",
}
NO_ACCOUNTS = (
    "There are no accounts yet, so the audit trail names whoever types a name. "
    "Once you add one, everybody signs in."
)


def _status(account: Operator) -> tuple[str, Tone]:
    if account.disabled:
        return "Disabled", Tone.BAD
    return ("Locked", Tone.WARN) if account.locked else ("Active", Tone.GOOD)


COLUMNS = [
    Column[Operator]("Account", attrgetter("name")),
    Column[Operator]("Role", lambda each: phrase(each.role) + ", built in" * (each.name == SUPERVISOR), 190),
    Column[Operator]("Status", lambda each: _status(each)[0], 120, lambda each: _status(each)[1]),
]


def _role_choice(form: Form, role: Role) -> Choice:
    choice, meaning = Choice("Role", [(phrase(each), each) for each in Role]), paragraph(ROLES[role], "small")
    choice.select(role)
    choice.currentIndexChanged.connect(lambda: meaning.setText(ROLES[choice.value]))
    form.add(captioned(choice), meaning)
    return choice


class AccountsScreen(Screen):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.table = PagedTable(station.tasks, "Accounts", COLUMNS, attrgetter("name"))
        self.add = button("Add an account…", self._add, "primary")
        self.role = button("Change role…", partial(self._with_selected, self._change_role))
        self.passphrase = button("New passphrase…", partial(self._with_selected, self._set_passphrase))
        self.enable = button("Enable or unlock", partial(self._with_selected, self._enable))
        self.disable = button("Disable…", partial(self._with_selected, self._disable))
        self._note = paragraph(role="muted")
        roles = (
            column(label(phrase(role), "strong"), paragraph(text), gap=2) for role, text in ROLES.items()
        )
        actions = row(self.role, self.passphrase, self.enable, self.disable, STRETCH, gap=6)
        panel = card(label("Roles", "heading"), *roles, STRETCH, self._note)
        self.arrange("Accounts", beside(column((self.table, 1), actions), panel), self.add)
        self.table.selection_changed.connect(self._show_actions)
        station.state_changed.connect(self._show_actions)
        self._show_actions()

    def refresh(self) -> None:
        self.table.load(Query.of(self.registry.operators.all), NO_ACCOUNTS)

    def _show_actions(self) -> None:
        may, account = self.station.offers(Permission.ADMINISTER), self.table.selected
        self.add.setEnabled(may)
        self.passphrase.setEnabled(may and account is not None)
        self.role.setEnabled(may and account is not None and account.name != SUPERVISOR)
        self.enable.setEnabled(may and account is not None and (account.disabled or account.locked))
        self.disable.setEnabled(may and account is not None and not account.disabled)
        kept = "An account is disabled, never deleted, so a name in the trail always means one person."
        self._note.setText(kept if may else "A door only lists the accounts. Change them at a desk.")

    def _with_selected(self, action: Callable[[Operator], None]) -> None:
        if self.table.selected:
            action(self.table.selected)

    def _add(self) -> None:
        state = self.station.state
        first = f'From then on everybody signs in, the supervisor as "{SUPERVISOR}".'
        if not state.has_supervisor:
            first = "From then on everybody signs in, so the first account is a supervisor's."
        form = Form(self, "Add an account", "" if state.has_accounts else first)
        name = form.add_field("Account name")
        role = _role_choice(
            form, Role.GUARD if state.has_accounts or state.has_supervisor else Role.SUPERVISOR
        )
        passphrase = NewPassphrase(form, "Passphrase")

        def submit() -> None:
            if (chosen := passphrase.confirmed()) is not None:
                work = partial(self.registry.operators.add, name.value, role.value, chosen)
                self.station.perform(form, work, f"Added {name.value}.")

        form.ask("Add", submit)

    def _change_role(self, account: Operator) -> None:
        form = Form(self, f"The role of {account.name}")
        role, set_role = _role_choice(form, account.role), self.registry.operators.set_role

        def submit() -> None:
            news = f"{account.name} now has the role {role.value}."
            self.station.perform(form, partial(set_role, account.name, role.value), news)

        form.ask("Change role", submit)

    def _set_passphrase(self, account: Operator) -> None:
        change_passphrase(self, self.station, account.name)

    def _enable(self, account: Operator) -> None:
        self.station.change(partial(self.registry.operators.enable, account.name), f"Enabled {account.name}.")

    def _disable(self, account: Operator) -> None:
        form = Form(self, f"Disable {account.name}?", "They are signed out at once, at every station.")
        work = partial(self.registry.operators.disable, account.name)
        form.ask("Disable", partial(self.station.perform, form, work, f"Disabled {account.name}."), "danger")
