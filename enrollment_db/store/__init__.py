"""The encrypted database. All SQL is in this folder, and all access goes through `Store`."""

from enrollment_db.store.store import Store
from enrollment_db.store.transaction import Transaction

__all__ = ["Store", "Transaction"]
