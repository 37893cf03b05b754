"""Site: one computer's way into a site, and a site's stations."""

from functools import partial
from operator import attrgetter

from PySide6.QtWidgets import QFrame, QLayout, QPushButton

from enrollment_db import Permission, SiteStation
from gui.screen import Screen
from gui.site import dialogs
from gui.station import Station
from gui.theme import Tone
from gui.widgets.controls import Glyph, button, label, paragraph, set_tone
from gui.widgets.layout import STRETCH, beside, boxed, card, column, row
from gui.widgets.table import PagedTable
from gui.widgets.table_model import Column, Query
from gui.wording.phrases import moment, phrase


def _status(member: SiteStation) -> tuple[str, Tone]:
    if member.revoked:
        return "Revoked", Tone.BAD
    return ("Active", Tone.GOOD) if member.last_heard_at else ("Invited", Tone.INFO)


COLUMNS = [
    Column[SiteStation]("Station", attrgetter("name")),
    Column[SiteStation]("Kind", lambda each: phrase(each.kind), 90),
    Column[SiteStation]("Status", lambda each: _status(each)[0], 110, lambda each: _status(each)[1]),
    Column[SiteStation]("Last heard from", lambda e: moment(e.last_heard_at) if e.last_heard_at else "", 180),
]


def _way(icon: str, title: str, text: str, action: QPushButton) -> QFrame:
    return card(Glyph(icon, 40, Tone.INFO), label(title, "heading"), paragraph(text), STRETCH, action)


class SiteScreen(Screen):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.table = PagedTable(station.tasks, "Stations", COLUMNS, attrgetter("name"))
        self.invite = button("Invite a station…", partial(dialogs.invite, self, station), "primary")
        self.revoke = button("Revoke…", self._revoke)
        self.address = button("Change the address…", partial(dialogs.change_address, self, station))
        self.upgrade = button("Upgrade the site…", partial(dialogs.upgrade, self, station))
        self.rejoin = button("Join with a new invitation…", partial(dialogs.join, self, station))
        self._name, self._facts, self._state = paragraph(role="heading"), paragraph(role="muted"), paragraph()
        panel = card(self._name, self._facts, self._state, STRETCH, self.address, self.upgrade, self.rejoin)
        self._member = boxed(beside(column((self.table, 1), row(self.revoke, STRETCH)), panel))
        self._alone = boxed(self._ways_in())
        self.arrange("Site", column(self._alone, self._member), self.invite)
        self.table.selection_changed.connect(self._show_actions)
        station.state_changed.connect(self.refresh)

    def _ways_in(self) -> QLayout:
        make = button("Make a site…", partial(dialogs.create, self, self.station))
        join = button("Join a site…", partial(dialogs.join, self, self.station))
        text = (
            "This computer keeps its own store, and needs no server. In a site, several doors and desks "
            "share one roster and one audit trail, on a PostgreSQL server."
        )
        ways = (
            _way("server", "Start a site here", "Move this store to the server, as the first desk.", make),
            _way(
                "checkpoint",
                "Become a station",
                "With an invitation from a desk, and no subjects here.",
                join,
            ),
        )
        return column(paragraph(text), row(*((way, 1) for way in ways), gap=14), STRETCH, gap=14)

    def refresh(self) -> None:
        site = self.station.site
        self._alone.setVisible(site is None)
        self._member.setVisible(site is not None)
        self._show_actions()
        if site and self.isVisible():
            self._name.setText(site.station)
            self._facts.setText(f"This station is a {site.kind}. Its database is {site.database}.")
            self._state.setText(site.problem or "The server is connected.")
            set_tone(self._state, Tone.BAD if site.problem else Tone.GOOD)
            listable = not site.problem and self.station.offers(Permission.LIST_STATIONS)
            stations = self.registry.site.stations if listable else list
            self.table.load(Query.of(stations), "The stations are listed while the server is connected.")

    def _show_actions(self) -> None:
        station, other = self.station, self.table.selected
        may = station.site is not None and station.offers(Permission.ADMINISTER)
        for control in self.invite, self.revoke, self.upgrade:
            control.setVisible(may)
        self.revoke.setEnabled(bool(other and not other.revoked and other.name != station.settings.station))
        self.address.setVisible(not station.state.shut_out)
        self.rejoin.setVisible(station.state.shut_out)

    def _revoke(self) -> None:
        if self.table.selected:
            dialogs.revoke(self, self.station, self.table.selected)
