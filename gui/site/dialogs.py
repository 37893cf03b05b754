"""The questions of making, joining and running a site."""

from functools import partial
from urllib.parse import quote

from PySide6.QtWidgets import QWidget

from enrollment_db import SiteStation, StationKind
from gui.station import Station
from gui.widgets import files
from gui.widgets.controls import Choice, Field
from gui.widgets.form import Form
from gui.widgets.layout import captioned
from gui.widgets.passphrases import NewPassphrase

EXAMPLE = "postgresql://USER@HOST/DATABASE?sslrootcert=FILE"
INVITATION = "retinaid-invitation"
KINDS = {StationKind.DOOR: "A door: checks and admits", StationKind.DESK: "A desk: does everything"}
WIDE = 600


def _address_field(form: Form) -> Field:
    field = form.add_field("Database address")
    field.setPlaceholderText(EXAMPLE)
    return field


def create(parent: QWidget, station: Station) -> None:
    text = (
        "This store moves whole into an empty PostgreSQL database, and this computer becomes the site's "
        "first desk. The database's user must own it, and may create roles."
    )
    form = Form(parent, "Make a site", text, WIDE)
    url, password = _address_field(form), form.add_field("That user's password", secret=True)

    def submit() -> None:
        login = f"{'&' if '?' in url.value else '?'}password={quote(password.text(), safe='')}"
        work = partial(station.registry.site.create, url.value + login * bool(password.text()))
        station.perform(form, work, "The site is ready. Invite its other stations.")

    form.ask("Move the store", submit)


def join(parent: QWidget, station: Station) -> None:
    if file := files.choose_file(parent, "Choose the invitation", f"Invitations (*.{INVITATION})"):
        form = Form(parent, "Join a site", f"This computer becomes the station that {file.name} invites.")
        passphrase = form.add_field("The invitation's passphrase", secret=True)

        def submit() -> None:
            work = partial(station.registry.site.join, file, passphrase.text())
            station.perform(form, work, "Joined the site. Delete the invitation.")

        form.ask("Join", submit)


def invite(parent: QWidget, station: Station) -> None:
    text = "The invitation is a file that works once. Give its passphrase by another way."
    form = Form(parent, "Invite a station", text, WIDE)
    name = form.add_field("Station name")
    kind = Choice("Kind", [(words, each) for each, words in KINDS.items()])
    url = Field("Its address for the database", "The same as this station's")
    form.add(captioned(kind), captioned(url))
    passphrase = NewPassphrase(form, "The invitation's passphrase")

    def submit() -> None:
        if (chosen := passphrase.confirmed()) is None:
            return
        if file := files.choose_destination(form, "Save the invitation", f"station.{INVITATION}"):
            write = partial(station.registry.site.invite, name.value, file, kind.value, chosen)
            work = partial(write, url=url.value or None, replace_file=True)
            station.perform(form, work, f"Wrote {file}. On that computer, choose Site, then Join a site.")

    form.ask("Save the invitation…", submit)


def revoke(parent: QWidget, station: Station, other: SiteStation) -> None:
    text = "It is shut out at once, and matches nobody until it is invited again."
    form = Form(parent, f"Revoke {other.name}?", text)
    work = partial(station.registry.site.revoke, other.name)
    form.ask("Revoke", partial(station.perform, form, work, f"Revoked {other.name}."), "danger")


def change_address(parent: QWidget, station: Station) -> None:
    text = "For a server that has moved, or to name a standby too. The address is tried first."
    form = Form(parent, "Change this station's address for the database", text, WIDE)
    url, set_address = _address_field(form), station.registry.site.set_address
    form.ask("Change", lambda: station.perform(form, partial(set_address, url.value), "Changed the address."))


def upgrade(parent: QWidget, station: Station) -> None:
    text = (
        "Its templates are rebuilt here. A station with another version matches nobody until it is upgraded."
    )
    form = Form(parent, "Upgrade the site to this version?", text)
    news = "Upgraded the site. Now upgrade the other stations."
    form.ask("Upgrade", partial(station.perform, form, station.registry.site.upgrade, news), "danger")
