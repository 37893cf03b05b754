"""Figs. 6 to 8 of Han et al.: one panel for each feature set."""

from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engine.arrays import Doubles
from engine.documents.pages import figure_address
from engine.lab.evaluation.charts import GENUINE
from engine.lab.study.features import FeatureSet

PANELS_SIZE = (10.4, 2.7)


def geodesic_chart(sets: Sequence[FeatureSet]) -> str:
    figure = Figure(PANELS_SIZE, layout="constrained")
    for each, axes in zip(sets, _panels(figure, sets), strict=True):
        axes.hist(
            each.geodesics, 40, range=(0, 1.01 * each.geodesics.max()), color=GENUINE, histtype="stepfilled"
        )
    return figure_address(figure)


def embedding_chart(sets: Sequence[FeatureSet], embeddings: Sequence[Doubles]) -> str:
    """Each embedding has the two components to be shown, or fewer if it has no such components."""
    figure = Figure(PANELS_SIZE, layout="constrained")
    for points, axes in zip(embeddings, _panels(figure, sets), strict=True):
        if points.shape[1] == 2:
            axes.scatter(points[:, 0], points[:, 1], s=9, color=GENUINE, alpha=0.6, linewidths=0)
        else:
            axes.text(0.5, 0.5, "Too few photographs", ha="center", transform=axes.transAxes)
    return figure_address(figure)


def _panels(figure: Figure, sets: Sequence[FeatureSet]) -> Iterator[Axes]:
    for place, each in enumerate(sets, 1):
        axes = figure.add_subplot(1, len(sets), place)
        axes.set_title(each.name.replace("_", " ").capitalize(), fontsize=11)
        axes.spines[["top", "right"]].set_visible(False)
        yield axes
