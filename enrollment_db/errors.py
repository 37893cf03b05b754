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


class SupervisorRequired(RetinaIDError):
    reason = "supervisor_required"


class WrongPassphrase(RetinaIDError):
    reason = "wrong_passphrase"


class UnknownSubject(RetinaIDError):
    reason = "unknown_subject"


class InvalidInput(RetinaIDError):
    reason = "invalid_input"


class BackupError(RetinaIDError):
    reason = "backup_error"
