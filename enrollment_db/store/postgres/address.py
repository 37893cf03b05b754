"""A server's URL as libpq's parameters, with TLS that is verified wherever the network could be listening."""

import ipaddress
import os
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict

from enrollment_db.errors import InvalidInput

VERIFIED = "verify-full"
CREDENTIALS = ("user", "password", "passfile", "sslcert", "sslkey", "sslpassword")
AUTHORITY = "sslrootcert"


def parse(url: str) -> dict[str, str]:
    """No message repeats the URL, which may hold a password."""
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except psycopg.Error as error:
        raise InvalidInput("That is not a URL such as postgresql://USER@HOST/DATABASE.") from error
    if not (given.get("host") or given.get("hostaddr")) or not given.get("dbname") or "service" in given:
        raise InvalidInput("The URL must name the host and the database: postgresql://USER@HOST/DATABASE.")
    return secured(given)


def secured(address: dict[str, str]) -> dict[str, str]:
    """libpq connects to `hostaddr` where there is one, even if only the environment names it."""
    numeric = address.get("hostaddr", os.environ.get("PGHOSTADDR", ""))
    hosts = [*address.get("host", numeric).split(","), *filter(None, numeric.split(","))]
    remote = [host for host in hosts if not _is_local(host)]
    if not remote:
        return address
    if address.get("sslmode", VERIFIED) != VERIFIED:
        raise InvalidInput(
            f"{remote[0]} is another computer, so its TLS certificate must be verified. "
            f"Use sslmode={VERIFIED}, with {AUTHORITY} naming the authority's certificate."
        )
    return address | {"sslmode": VERIFIED, "gssencmode": "disable"}


def for_stations(address: dict[str, str]) -> tuple[dict[str, str], str]:
    """Without whoever typed it and their files, and the text of the authority's certificate."""
    named = address.get(AUTHORITY, "system")
    left_out = CREDENTIALS if named == "system" else (*CREDENTIALS, AUTHORITY)
    try:
        authority = "" if named == "system" else Path(named).read_text("ascii", "ignore")
    except OSError as error:
        raise InvalidInput(f"The certificate {named} cannot be read: {error.strerror}.") from error
    return {name: value for name, value in address.items() if name not in left_out}, authority


def described(address: dict[str, str]) -> str:
    return f"{address['dbname']} on {address.get('host') or address['hostaddr']}"


def _is_local(host: str) -> bool:
    if host.startswith(("/", "@")) or host.lower() == "localhost":
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
