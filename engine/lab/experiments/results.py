"""What an experiment yields."""

from dataclasses import dataclass
from typing import SupportsFloat

Record = dict[str, object]


@dataclass(frozen=True)
class Table:
    name: str
    """A file name, without its suffix."""
    title: str
    records: list[Record]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for record in self.records for column in record))


def percent(share: SupportsFloat) -> float:
    return round(100 * float(share), 2)
