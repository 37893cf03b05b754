"""Benchmarks record figures for a table at the run's end. A missed target is shown, and fails nothing."""

import os
import platform

import pytest

from tests.benchmarks.galleries import crowd, donors, large, large_original, trial  # noqa: F401

FIGURES = pytest.StashKey[list]()


@pytest.fixture
def figure(request):
    """figure(name, value, unit, at_least=..., at_most=...) adds a line to the table."""

    def record(name, value, unit="", *, at_least=None, at_most=None):
        verdict = ""
        if at_least is not None:
            verdict = f"{'met' if value >= at_least else 'MISSED'}: at least {at_least:g}"
        if at_most is not None:
            verdict = f"{'met' if value <= at_most else 'MISSED'}: at most {at_most:g}"
        shown = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        request.config.stash.setdefault(FIGURES, []).append((request.path.stem, name, shown, unit, verdict))

    return record


def pytest_terminal_summary(terminalreporter, config):
    figures = config.stash.get(FIGURES, [])
    section = None
    for module, name, shown, unit, verdict in figures:
        if module != section:
            terminalreporter.section(module.removeprefix("test_").replace("_", " "), "-")
            section = module
        width = max(len(figure[1]) for figure in figures if figure[0] == module)
        terminalreporter.line(f"{name:{width}}  {shown:>9} {unit:8} {verdict}".rstrip())
    if figures:
        terminalreporter.line(
            f"\n{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}"
        )
