"""What a back end supplies to the queries."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

Row = tuple[Any, ...]
NO_LIMIT = (1 << 63) - 1


class Connection(ABC):
    """One open transaction. Values are named as in `id = :id`, and lists as in `id IN :ids`."""

    now: float
    """When the transaction began, by the back end's clock."""
    properties: dict[str, str]
    """The table of that name, which every transaction needs."""
    is_hash: str
    """A condition: `:hash` is that of `:operator`'s credential of this `:kind`."""

    @abstractmethod
    def rows(self, sql: str, **values: object) -> list[Row]: ...

    @abstractmethod
    def run(self, sql: str, **values: object) -> int:
        """Returns how many rows were changed."""

    @abstractmethod
    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Whole rows, in the order of the table's columns."""

    @abstractmethod
    def seal(self, value: bytes, owner: str) -> bytes:
        """The value as it is stored, which only this `owner` can open."""

    @abstractmethod
    def unseal(self, stored: bytes, owner: str) -> bytes: ...

    def value(self, sql: str, **values: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(sql, **values)), None)

    def column(self, sql: str, **values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, **values)]


def owner(column: str, pseudonym: str = "", key: object = "") -> str:
    """What a sealed value is bound to, so that it is of no use in another row or column."""
    return f"{column} {pseudonym} {key}"


def containing(text: str) -> str:
    """A pattern for `LIKE ... ESCAPE '!'`, in which the text's own wildcards are plain text."""
    return "%{}%".format(text.replace("!", "!!").replace("%", "!%").replace("_", "!_"))
