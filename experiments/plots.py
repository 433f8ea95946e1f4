# SPDX-License-Identifier: GPL-3.0-or-later
"""The kinds of plot that the figures share. Those that sum up trials print their numbers too."""

from typing import Any, Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .signals import Signals
from .trials import Scores

# More points than this only blacken a scatter plot.
SCATTER_POINTS = 3000


def panels(title: str, rows: int, columns: int, size: tuple[float, float]) -> tuple[Figure, Any]:
    """A figure and its axes, rows by columns, each of this size in inches."""
    figure = Figure(figsize=(columns * size[0], rows * size[1]), layout="constrained")
    figure.suptitle(title)
    return figure, figure.subplots(rows, columns, squeeze=False)


def sign(figure: Figure, trials: int) -> Figure:
    """Says under a figure how many trials made it."""
    figure.supxlabel("one trial" if trials == 1 else f"{trials} trials", x=0.99, ha="right",
                     fontsize="small")
    return figure


def scatter(axes: Axes, pair: Signals) -> None:
    axes.plot(*pair[:, :SCATTER_POINTS], ".", markersize=2, color="grey", alpha=0.5)


def boxes(axes: Axes, title: str, scores: Scores) -> None:
    axes.boxplot(list(scores.values()), flierprops={"markersize": 3})
    axes.set_xticklabels(scores, rotation=90)
    axes.set(title=title, ylabel="SIR (dB)")
    axes.grid(axis="y", alpha=0.3)
    print(f"  {title}: median SIR (dB)")
    for name, values in scores.items():
        print_row(name, [np.median(values)])


def mean_curves(title: str, x_label: str, y_label: str, points: Sequence[float],
                scores: Sequence[Scores], x_scale: str = "log") -> Figure:
    """One curve a method, through its mean score at each point."""
    figure, ((axes,),) = panels(title, 1, 1, (7, 4.5))
    print(f"  mean {y_label}")
    print_row(x_label, points)
    for name in scores[0]:
        means = [np.mean(point[name]) for point in scores]
        axes.plot(points, means, marker="o", label=name)
        print_row(name, means)
    axes.set(xlabel=x_label, ylabel=y_label, xscale=x_scale)
    axes.set_xticks(points, map(str, points))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    return sign(figure, len(next(iter(scores[0].values()))))


def print_row(name: str, values: Iterable[Any]) -> None:
    print(f"    {name:28}" + "".join(f"{value:8.1f}" for value in values), flush=True)
