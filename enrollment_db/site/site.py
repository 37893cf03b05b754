"""Making a site, and adding and removing its stations. psycopg is loaded only where there is one."""

import secrets
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import engine
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session
from enrollment_db.audit.chain import OUTBOX, record
from enrollment_db.errors import AccessRefused, InvalidInput, SiteUnavailable, StoreError
from enrollment_db.records import SiteStation, SiteStatus, StationKind
from enrollment_db.settings.values import write_settings
from enrollment_db.site.invitations import read_invitation, sealed_invitation
from enrollment_db.store import Transaction
from enrollment_db.store.embedded.file import empty_roster
from enrollment_db.store.login import LOGIN, Login
from enrollment_db.store.transaction import ENGINE, SITE, SITE_ID
from enrollment_db.support import text
from enrollment_db.support.files import private_file, require_free
from enrollment_db.support.passphrases import KEY_BYTES, require_strong

NEW_KEY, NEW_PASSWORD = f"{SITE}.new_key", f"{SITE}.new_password"
"""Kept before the server hears of them, so that an interrupted step can be run again."""


class Site:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._store = session.store

    def sync(self) -> SiteStatus | None:
        """Call it often: it delivers what has been waiting. None if the store is not a station of a site."""
        if (login := self._store.login) is None:
            return None
        from enrollment_db.site.syncing import sync
        from enrollment_db.store.postgres.address import described

        problem = ""
        try:
            sync(self._session)
        except (StoreError, AccessRefused) as error:
            problem = str(error)
        with self._store.local() as local:
            waiting = len(local.group(OUTBOX))
        return SiteStatus(login.station, StationKind(login.kind), described(login.address), problem, waiting)

    def create(self, url: str) -> bool:
        """Move the store into an empty database, and become its first desk. False if that has been done."""
        from enrollment_db.store.postgres import address, setup

        owner = address.parse(url)
        self._session.require(Permission.ADMINISTER)
        for_stations, authority = address.for_stations(owner)
        if login := self._store.login:
            if address.described(login.address) != address.described(for_stations):
                raise InvalidInput(f"This store is already a station of {address.described(login.address)}.")
            return False
        site_key = self._kept(NEW_KEY, secrets.token_hex(KEY_BYTES))
        with self._session.write(Permission.ADMINISTER) as tx:
            if Login.of(tx):
                return False
            record(tx, "station", detail=f"{tx.station}: first desk of a new site")
            user, password = setup.create_site(owner, tx.db, site_key, tx.station)
            login = Login(tx.station, StationKind.DESK, for_stations, authority, user, password, site_key)
            self._try(login)
            empty_roster(tx.db)
            _become(tx, login)
        self._store.file.remove_copies()
        self.sync()
        self._store.file.shrink()
        return True

    def invite(
        self,
        name: str,
        file: Path,
        kind: StationKind,
        passphrase: str,
        *,
        url: str | None = None,
        replace_file: bool = False,
    ) -> None:
        """Make a station's login. `url` is how that station reaches the server, if not as this one does."""
        from enrollment_db.store.postgres import address, stations

        login, name = self._login(Permission.ADMINISTER), text.identifier(name, "station's name")
        require_strong(passphrase)
        self._store.file.require_unrelated(file)
        if not replace_file:
            require_free(file)
        if url:
            for_stations, authority = address.for_stations(address.parse(url))
            login = replace(login, address=for_stations, authority=authority or login.authority)
        with private_file(file) as draft, self._session.write(Permission.ADMINISTER) as tx:
            for other in stations.stations(tx.db):
                is_in_use = other.last_heard_at and not other.revoked
                if text.folded(other.name) == text.folded(name) and (is_in_use or other.name != name):
                    raise InvalidInput(
                        f'There is a station "{other.name}". Revoke it, or choose another name.'
                    )
            user, password = stations.add_station(tx.db, name, StationKind(kind))
            record(tx, "station", detail=f"{name}: invited as a {kind}")
            invited = replace(login, station=name, kind=kind, user=user, password=password)
            draft.write_bytes(sealed_invitation(invited, passphrase))

    def join(self, file: Path, passphrase: str) -> SiteStatus:
        """Become the invited station. The login gets a new password, so the file works once."""
        from enrollment_db.store.postgres import stations

        invited, current = read_invitation(file, passphrase), self._store.login
        if current and current.site_key != invited.site_key:
            raise InvalidInput("This store is a station of another site. Join with a new store.")
        if current is None:
            with self._session.read(Permission.SET_UP_STATION) as tx:
                _require_no_subjects(tx)
        if current is None or current.user != invited.user:
            login = replace(invited, password=self._kept(NEW_PASSWORD, stations.new_password()))
            try:
                self._try(invited, new_password=login.password)
            except SiteUnavailable as error:
                if "password authentication failed" not in str(error):
                    raise
                self._try_again(login, file)
            with self._store.local(write=True) as local:
                _require_no_subjects(local)
                _become(local, login)
            self._session.signed_in_as = None
            self.sync()
            self._record(f"{login.station}: joined as a {login.kind}")
        status = self.sync()
        assert status is not None
        return status

    def stations(self) -> list[SiteStation]:
        from enrollment_db.store.postgres import stations

        self._login(Permission.LIST_STATIONS)
        with self._session.read(Permission.LIST_STATIONS) as tx:
            return stations.stations(tx.db)

    def revoke(self, name: str) -> None:
        """Shut a station out at once, open connections included."""
        from enrollment_db.store.postgres import stations

        login, name = self._login(Permission.ADMINISTER), text.visible(name)
        if name == login.station:
            raise InvalidInput("A desk cannot shut itself out. Do that at another desk.")
        with self._session.read(Permission.ADMINISTER) as tx:
            if name not in [station.name for station in stations.stations(tx.db)]:
                raise InvalidInput(f'There is no station "{name[: text.MAX_LINE]}". Check the name.')
            stations.disconnect_station(tx.db, name)
        with self._session.write(Permission.ADMINISTER, any_engine=True) as tx:
            stations.revoke_station(tx.db, name)
            record(tx, "station", detail=f"{name}: revoked")
        with self._session.read(Permission.ADMINISTER) as tx:
            stations.disconnect_station(tx.db, name)

    def set_address(self, url: str) -> None:
        """Reach the same site by another URL: one that also names a standby, say."""
        from enrollment_db.store.postgres import address

        login = self._login(Permission.SET_UP_STATION)
        for_stations, authority = address.for_stations(address.parse(url))
        login = replace(login, address=for_stations, authority=authority or login.authority)
        self._try(login)
        with self._store.local(write=True) as local:
            local.put(LOGIN, vars(login))
        self._record(f"{login.station}: now reaches {address.described(for_stations)}")

    def upgrade(self) -> None:
        """Make this station's engine the site's. The templates must then be rebuilt."""
        self._login(Permission.ADMINISTER)
        with self._session.write(Permission.ADMINISTER, any_engine=True) as tx:
            if (old := tx.get(ENGINE)) != engine.engine_version():
                tx.put(ENGINE, engine.engine_version())
                tx.start_edition()
                record(tx, "station", detail=f"the site's engine: {old} → {engine.engine_version()}")

    def _login(self, permission: Permission) -> Login:
        if (login := self._store.login) is None:
            raise InvalidInput(
                "This store is not a station of a site. Run `retinaid site create` or `join` first."
            )
        self._session.even_offline(permission, lambda tx: None)
        return login

    def _kept(self, name: str, fresh: str) -> str:
        with self._store.local(write=True) as local:
            local.put(name, local.get(name, fresh))
            return str(local.get(name))

    def _try(self, login: Login, new_password: str | None = None) -> None:
        """Raises unless the login works, and leads to the site that it has the key of."""
        from enrollment_db.store.postgres import setup, stations
        from enrollment_db.store.postgres.server import Server

        with (
            closing(Server(login, self._store.file.path)) as server,
            server.transaction(write=bool(new_password)) as db,
        ):
            tx = Transaction(db)
            if tx.get(SITE_ID) != setup.site_id(login.site_key):
                raise InvalidInput("That database holds another site.")
            if new_password:
                tx.require_same_engine()
                stations.change_own_password(db, new_password)

    def _try_again(self, login: Login, file: Path) -> None:
        """An interrupted join may have changed the password already."""
        try:
            self._try(login)
        except SiteUnavailable as error:
            raise InvalidInput(f"{file} has been used. Revoke the station, and invite it again.") from error

    def _record(self, detail: str) -> None:
        self._session.even_offline(
            Permission.PUBLIC, lambda tx: record(tx, "station", detail=detail), write=True
        )


def _require_no_subjects(tx: Transaction) -> None:
    if tx.subjects.all():
        raise InvalidInput("This store has subjects of its own, who would be lost. Join with a new store.")


def _become(local: Transaction, login: Login) -> None:
    write_settings(local, {"station": login.station})
    local.put(LOGIN, vars(login))
    local.put(NEW_KEY, None)
    local.put(NEW_PASSWORD, None)
