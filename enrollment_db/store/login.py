"""What makes a store a station of a site."""

from dataclasses import dataclass, field

from enrollment_db.store.transaction import SITE, Transaction

LOGIN = f"{SITE}.login"


@dataclass(frozen=True)
class Login:
    station: str
    kind: str
    address: dict[str, str]
    """libpq's parameters, without a user."""
    authority: str
    """The certificate that vouches for the server's, if the address named a file."""
    user: str
    password: str = field(repr=False)
    site_key: str = field(repr=False)

    @classmethod
    def of(cls, tx: Transaction) -> "Login | None":
        stored = tx.get(LOGIN)
        return cls(**stored) if stored else None
