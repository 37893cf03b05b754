"""The database. All SQL is in this folder, and all access goes through `Store`.

Each query is written once, for both back ends: `embedded/` and `postgres/`.
"""

from enrollment_db.store.store import Store
from enrollment_db.store.transaction import Transaction

__all__ = ["Store", "Transaction"]
