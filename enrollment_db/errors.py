"""What can go wrong with a store, or with a request about its subjects."""

from engine.errors import RetinaIDError


class StoreError(RetinaIDError):
    """The store is missing, busy, too new, or cannot be written."""

    reason = "store_error"


class StoreDamaged(StoreError):
    reason = "damaged"


class StoreKeyError(StoreError):
    """The store's key is missing or wrong."""

    reason = "key_error"


class KeyPassphraseRequired(StoreKeyError):
    """The key file is protected, and no passphrase was given."""

    reason = "key_passphrase_required"


class RebuildPending(StoreError):
    """The gallery holds templates of another engine, so it cannot be searched."""

    reason = "rebuild_pending"


class SiteUnavailable(StoreError):
    """The site's server does not answer, or does not accept this station."""

    reason = "site_unavailable"
    final = False
    """Whether it is no use to keep entries for later."""


class StationRevoked(SiteUnavailable):
    reason = "station_revoked"
    final = True


class OtherEngine(SiteUnavailable):
    """This station and its site run different versions of the engine."""

    reason = "other_engine"


class AccessRefused(RetinaIDError):
    """Whoever is signed in, if anyone is, may not do this."""

    reason = "not_permitted"


class SupervisorRequired(AccessRefused):
    """In a store without named accounts."""

    reason = "supervisor_required"


class SignInRequired(AccessRefused):
    """In a store with named accounts."""

    reason = "sign_in_required"


class WrongPassphrase(RetinaIDError):
    reason = "wrong_passphrase"


class UnknownSubject(RetinaIDError):
    reason = "unknown_subject"


class InvalidInput(RetinaIDError):
    reason = "invalid_input"


class FileInTheWay(InvalidInput):
    """Writing would replace a file that is not an earlier version of the same thing."""

    reason = "file_exists"


class PinRequired(InvalidInput):
    reason = "pin_required"


class BackupError(RetinaIDError):
    reason = "backup_error"
