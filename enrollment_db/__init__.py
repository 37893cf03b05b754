"""The encrypted store and the Registry: enroll, verify, identify, erase."""

from enrollment_db.checking.attempt import Attempt
from enrollment_db.configuration import SECURITY_LEVELS, Settings
from enrollment_db.enrolling.imports import ImportRow, read_import_csv, read_import_folders
from enrollment_db.errors import (
    BackupError,
    InvalidInput,
    KeyPassphraseRequired,
    RebuildPending,
    StoreDamaged,
    StoreError,
    StoreKeyError,
    SupervisorRequired,
    UnknownSubject,
    WrongPassphrase,
)
from enrollment_db.records import (
    AuditEntry,
    AuditFilter,
    Capture,
    Check,
    Consent,
    Decision,
    Enrollment,
    Status,
    Subject,
)
from enrollment_db.registry import Registry, store_path

__all__ = [
    "SECURITY_LEVELS",
    "Attempt",
    "AuditEntry",
    "AuditFilter",
    "BackupError",
    "Capture",
    "Check",
    "Consent",
    "Decision",
    "Enrollment",
    "ImportRow",
    "InvalidInput",
    "KeyPassphraseRequired",
    "RebuildPending",
    "Registry",
    "Settings",
    "Status",
    "StoreDamaged",
    "StoreError",
    "StoreKeyError",
    "Subject",
    "SupervisorRequired",
    "UnknownSubject",
    "WrongPassphrase",
    "read_import_csv",
    "read_import_folders",
    "store_path",
]
