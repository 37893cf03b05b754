"""The screens, and who is offered each."""

from collections.abc import Callable
from dataclasses import dataclass

from enrollment_db import Permission
from gui.access.screen import AccountsScreen
from gui.check.screen import CheckScreen
from gui.crosscheck.screen import CrosscheckScreen
from gui.enroll.screen import EnrollScreen
from gui.history.screen import HistoryScreen
from gui.inspect.screen import InspectScreen
from gui.screen import Screen
from gui.settings.screen import SettingsScreen
from gui.site.screen import SiteScreen
from gui.station import Station
from gui.subjects.screen import SubjectsScreen
from gui.summary.screen import SummaryScreen


@dataclass(frozen=True)
class ScreenSpec:
    icon: str
    build: Callable[[Station], Screen]
    needs: Permission


SCREENS = {
    "Check": ScreenSpec("eye", CheckScreen, Permission.ADMIT),
    "Enroll": ScreenSpec("enroll", EnrollScreen, Permission.ENROLL),
    "Subjects": ScreenSpec("subjects", SubjectsScreen, Permission.LIST_SUBJECTS),
    "Inspect": ScreenSpec("inspect", InspectScreen, Permission.LIST_SUBJECTS),
    "Cross-check": ScreenSpec("archive", CrosscheckScreen, Permission.LIST_SUBJECTS),
    "History": ScreenSpec("history", HistoryScreen, Permission.READ_TRAIL),
    "Summary": ScreenSpec("chart", SummaryScreen, Permission.READ_TRAIL),
    "Accounts": ScreenSpec("account", AccountsScreen, Permission.LIST_OPERATORS),
    "Site": ScreenSpec("server", SiteScreen, Permission.LIST_STATIONS),
    "Settings": ScreenSpec("settings", SettingsScreen, Permission.SET_UP_STATION),
}


def offered(station: Station) -> list[str]:
    """A station that has been shut out can only join again."""
    return [name for name, entry in SCREENS.items() if station.offers(entry.needs)] or ["Site"]
