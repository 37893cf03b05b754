"""`retinaid site`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from cli import output
from cli.store import access
from cli.store.access import Yes

site = typer.Typer(help="Share one roster among many stations, on PostgreSQL.")

PASSPHRASE = ("invitation's passphrase", "RETINAID_INVITE_PASSPHRASE")
Url = Annotated[str, typer.Argument(help="As in postgresql://USER@HOST/DATABASE?sslrootcert=FILE.")]
Name = Annotated[str, typer.Argument(help="The station's name, which the trail shows.")]


@site.command()
def create(url: Url) -> None:
    """Move this store into an empty database, and make this station the site's first desk.

    The user must own the database and may create roles. Give the password in PGPASSWORD.
    """
    with access.opened("ADMINISTER", create=True) as registry:
        moved = registry.site.create(url)
        status, subjects = registry.site.sync(), registry.subjects.count()
    assert status is not None
    text = (
        f"The site is in {status.database}, and {status.station} is its first desk. Subjects: {subjects:,}."
    )
    output.result(
        {"done": "created", "subjects": subjects, **vars(status)}, text if moved else "That has been done."
    )


@site.command()
def invite(
    name: Name,
    file: Annotated[Path, typer.Argument(help="The invitation to write.")],
    kind: Annotated[Literal["door", "desk"], typer.Option(help="A door only checks and admits.")] = "door",
    url: Annotated[
        str | None, typer.Option(help="How that station reaches the server, if not as this one.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Make a station's login, in a file under a passphrase from a prompt or RETINAID_INVITE_PASSPHRASE."""
    from enrollment_db import StationKind

    with access.opened("ADMINISTER") as registry:
        passphrase = access.secret(*PASSPHRASE, twice=True)
        write = partial(registry.site.invite, name, file, StationKind(kind), passphrase, url=url)
        access.replacing(lambda replace: write(replace_file=replace), yes)
    text = f"Wrote {file}. On that computer, run `retinaid site join` with it, and then delete it."
    output.result({"station": name, "kind": kind, "file": file, "done": "invited"}, text)


@site.command()
def join(file: Annotated[Path, typer.Argument(help="The invitation.")]) -> None:
    """Become the invited station. The passphrase comes from a prompt or RETINAID_INVITE_PASSPHRASE."""
    from enrollment_db.site.invitations import read_invitation

    passphrase = access.secret(*PASSPHRASE)
    read_invitation(file, passphrase)  # Before a store is made for it.
    with access.opened_unsigned(create=True) as registry:
        status = access.signed_in(registry, lambda: registry.site.join(file, passphrase))
    output.result(
        {"done": "joined", **vars(status)},
        f"This is now {status.station}, a {status.kind} of {status.database}.",
    )


@site.command()
def stations() -> None:
    """List the stations, and when each was last heard from."""
    from enrollment_db.support import clock

    with access.opened("LIST_STATIONS") as registry:
        found = registry.site.stations()
    records = (
        {
            "station": each.name,
            **vars(each),
            "status": "revoked" if each.revoked else "active" if each.last_heard_at else "invited",
            "last_heard": each.last_heard_at and clock.local_text(each.last_heard_at),
        }
        for each in found
    )
    output.table(records, ("station", "kind", "status", "last_heard"))


@site.command()
def revoke(name: Name) -> None:
    """Shut a station out, at once."""
    with access.opened("ADMINISTER") as registry:
        registry.site.revoke(name)
    output.result({"station": name, "done": "revoked"}, f"{name}: revoked")


@site.command()
def address(url: Url) -> None:
    """Change how this station reaches its site."""
    with access.opened("SET_UP_STATION") as registry:
        registry.site.set_address(url)
    output.result({"done": "address set"}, "This station now uses that address.")


@site.command()
def upgrade() -> None:
    """Make this desk's version of the engine the site's, and rebuild the templates."""
    with access.opened("ADMINISTER", changing=True) as registry:
        registry.site.upgrade()
        output.load_engine(searching=True)
        rebuilt = access.rebuild_templates(registry)
    output.result({"rebuilt": rebuilt}, f"Rebuilt {rebuilt:,} templates. Now upgrade the other stations.")
