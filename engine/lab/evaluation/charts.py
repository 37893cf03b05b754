"""The report's charts."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator, PercentFormatter

from engine.arrays import Doubles
from engine.documents.pages import figure_address
from engine.lab.evaluation.rates import ErrorRates
from engine.lab.evaluation.scoring import Scores

GENUINE, IMPOSTOR, INK = "#0b7285", "#d9480f", "#495057"
SHOWN_RANKS = 20
"""More would squeeze the first ranks, which matter most, against the axis."""
PERCENT = FuncFormatter(lambda share, _: f"{np.format_float_positional(100 * share, 6, trim='-')}%")


def histogram_chart(scores: Scores, passing: float) -> str:
    axes = _axes("Score", "Pairs", width=10)
    edges = np.linspace(min(scores.values.min(), 0), max(scores.values.max(), passing) * 1.02, 121)
    for name, color, chosen in (
        ("Impostor", IMPOSTOR, ~scores.genuine),
        ("Genuine", GENUINE, scores.genuine),
    ):
        counts = np.histogram(scores.values[chosen], edges)[0]
        axes.stairs(counts, edges, fill=True, color=color, alpha=0.75, label=f"{name} pairs")
    axes.axvline(passing, color=INK, linestyle="--", linewidth=1, label="Default threshold")
    axes.set(yscale="log", ylim=(0.6, None))
    axes.yaxis.set(major_formatter="{x:,.0f}", minor_locator=NullLocator())
    axes.legend(frameon=False)
    return figure_address(axes.figure)


def det_chart(rates: ErrorRates) -> str:
    """A rate of zero has no place on a logarithmic axis, so it is drawn along the edge."""
    axes = _axes("Impostor pairs that pass", "Genuine pairs that fail")
    floors = 0.5 / len(rates.impostor), 0.5 / len(rates.genuine)
    fmr, fnmr = rates.det()
    x, y = np.r_[1, fmr].clip(floors[0]), np.r_[0, fnmr].clip(floors[1])
    axes.step(x, y, where="pre", color=GENUINE, linewidth=2, clip_on=False, zorder=3)
    axes.set(xscale="log", yscale="log", xlim=(floors[0], 1), ylim=(floors[1], 1))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_formatter=PERCENT, minor_locator=NullLocator())
    if not rates.fnmr_at(0):
        axes.text(0.5, 0.5, "No overlap: one threshold makes no error", ha="center", transform=axes.transAxes)
    return figure_address(axes.figure)


def cmc_chart(identification_rates: Doubles) -> str:
    axes = _axes("Rank", "Identification rate")
    shown = identification_rates[:SHOWN_RANKS]
    axes.plot(np.arange(1, len(shown) + 1), shown, "o-", color=GENUINE, markersize=4, clip_on=False)
    axes.set_ylim(max(0, min(shown[0] - 0.01, 0.95)), 1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure_address(axes.figure)


def _axes(x_label: str, y_label: str, width: float = 5) -> Axes:
    figure = Figure((width, 3.4))
    figure.subplots_adjust(left=0.85 / width, right=1 - 0.25 / width, bottom=0.15, top=0.96)
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e9ecef")
    return axes
