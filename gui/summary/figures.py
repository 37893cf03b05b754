"""A period's counts, arranged as its charts and tables show them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from enrollment_db import Decision, Summary
from gui.wording import trail

SERIES = {
    Decision.MATCH.value: "#2e9e5b",
    trail.ADMISSION: "#3d7edb",
    Decision.RETAKE.value: "#e3a008",
    Decision.NO_MATCH.value: "#e2574c",
    Decision.DENIED.value: "#9b3d8f",
    Decision.ERROR.value: "#8794a3",
}
"""The outcomes in their order, with colors that show on paper and in both themes."""
TOTALS = "Checks", "Matches", "Manual admissions", "Retakes", "Locks", "Denied while locked"
MOST_COLUMNS = 62
"""Two months, day by day."""
Counts = Mapping[str, int]


@dataclass(frozen=True)
class Chart:
    title: str
    bars: Mapping[str, Counts]
    """Each bar's counts by outcome."""
    when_empty: str = "No checks in this period."


def period_of(summary: Summary) -> str:
    return f"{summary.since}" if summary.since == summary.until else f"{summary.since} to {summary.until}"


def totals(summary: Summary) -> dict[str, int]:
    outcomes: Counter[str] = sum(map(Counter, summary.by_station.values()), Counter())
    admissions = outcomes[trail.ADMISSION]
    checks, matches, again = (
        outcomes.total() - admissions,
        outcomes[Decision.MATCH],
        outcomes[Decision.RETAKE],
    )
    return dict(
        zip(TOTALS, (checks, matches, admissions, again, summary.locks, summary.locked_out), strict=True)
    )


def over_time(summary: Summary) -> Chart:
    """A quiet day has its column too. In a long period, a column stands for several days."""
    days = (summary.until - summary.since).days + 1
    span = -(-days // MOST_COLUMNS)
    span = span if span == 1 else 7 * -(-span // 7)
    starts: list[date] = [summary.since + timedelta(offset) for offset in range(0, days, span)]
    bars: list[Counter[str]] = [Counter() for _ in starts]
    for day, counts in summary.by_day.items():
        bars[(day - summary.since).days // span].update(counts)
    title = "By day" if span == 1 else "By week" if span == 7 else f"By {span // 7} weeks"
    return Chart(title, dict(zip(map(str, starts), bars, strict=True)) if summary.by_day else {})


def by_station(summary: Summary) -> Chart:
    return Chart("By station and outcome", summary.by_station)


def retakes(summary: Summary) -> Chart:
    bars = {trail.reason(code): {Decision.RETAKE.value: count} for code, count in summary.retakes.items()}
    return Chart("Retakes by cause", bars, "No retakes in this period.")
