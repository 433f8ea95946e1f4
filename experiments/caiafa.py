# SPDX-License-Identifier: GPL-3.0-or-later
"""Caiafa, "On the conditions for valid objective functions in blind separation ...", 2012."""

from functools import partial
from itertools import combinations
from typing import Callable

import numpy as np
from gnuradio import bca
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binned_statistic

from . import plots, sources
from .separators import bounded, dependent, fastica, moment
from .signals import Random, Signals, correlations, standardise, whiten
from .trials import Trials

# The paper's size for its separation experiments.
SAMPLES = 8000
# For smooth curves. The paper could afford a tenth of this for its Parzen estimates.
CURVE_SAMPLES = 100_000

Families = dict[str, Callable[..., Signals]]

RIVALS = {
    "non-Gaussianity": dependent(),
    "entropy": dependent(contrast=bca.contrast.ENTROPY),
    "FastICA, cube": fastica("cube"),
    "FastICA, tanh": fastica(),
    "BCA": bounded(),
}


def conditional_expectations(trials: Trials) -> Figure:
    """Fig. 2."""
    families: Families = {
        "independent": sources.sub_gaussian, "constrained": sources.constrained,
        "copula-t": sources.copula,
    }
    figure, (row,) = plots.panels("The linear conditional expectation law (Caiafa, Fig. 2)",
                                  1, len(families), (4, 4))
    for axes, (name, draw) in zip(row, families.items()):
        first, second = standardise(draw(trials.example(), CURVE_SAMPLES))
        edges = np.quantile(second, np.linspace(0, 1, 26))
        given, expected = binned_statistic(second, [second, first], bins=edges).statistic
        correlation = np.mean(first * second)
        plots.scatter(axes, np.stack([second, first]))
        axes.plot(given, correlation * given, label=r"$\rho s_2$")
        axes.plot(given, expected, "o", markersize=4, label="$E[s_1 | s_2]$")
        axes.set(title=rf"{name}, $\rho$ = {correlation:.2f}", xlabel="$s_2$", ylabel="$s_1$")
    row[0].legend()
    return plots.sign(figure, 1)


def contrast_curves(trials: Trials) -> Figure:
    """Fig. 3."""
    families: Families = {
        "sub-Gaussian": sources.sub_gaussian, "super-Gaussian": sources.super_gaussian,
        "bimodal": sources.bimodal, "dependent, uncorrelated": sources.uncorrelated,
        "constrained": sources.constrained,
    }
    parzen = {"non-Gaussianity": {"contrast": bca.contrast.NON_GAUSSIANITY},
              "entropy": {"contrast": bca.contrast.ENTROPY}}
    moments = {f"β = {beta}": {"contrast": bca.contrast.MOMENT, "beta": beta}
               for beta in (1, 3, 4, 7)}
    figure, grid = plots.panels("Contrasts from least to greatest against the direction; dashes "
                                "mark the sources (Caiafa, Fig. 3)", 3, len(families), (2.8, 2.6))
    for column, (name, draw) in zip(grid.T, families.items()):
        pair = draw(trials.example(), CURVE_SAMPLES)
        white = whiten(pair, 2)
        cosines, sines = correlations(white, pair).T
        source_angles = np.arctan2(sines, cosines) % np.pi
        plots.scatter(column[0], white)
        column[0].set(title=name, xlim=(-4, 4), ylim=(-4, 4), aspect="equal")
        for angle in source_angles:
            column[0].axline((0, 0), (np.cos(angle), np.sin(angle)), color="k", linestyle="--")
        _draw_contrasts(column[1], white, source_angles, parzen)
        _draw_contrasts(column[2], white, source_angles, moments)
        column[2].set_xlabel("direction (degrees)")
    for axes in grid[1:, -1]:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return plots.sign(figure, 1)


def _draw_contrasts(axes: Axes, white: Signals, source_angles: Signals,
                    contrasts: dict[str, dict[str, object]]) -> None:
    angles = np.linspace(0, np.pi, 181)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    for label, options in contrasts.items():
        values = np.array([bca.measure_contrast(row @ white, **options) for row in directions])
        axes.plot(np.degrees(angles), (values - values.min()) / np.ptp(values), label=label)
    axes.vlines(np.degrees(source_angles), 0, 1, color="k", linestyle="--")
    axes.set(xticks=range(0, 181, 45), yticks=[])


def source_families(trials: Trials) -> Figure:
    """Fig. 4."""
    families: Families = {
        "sub-Gaussian": sources.sub_gaussian, "super-Gaussian": sources.super_gaussian,
        "bimodal": sources.bimodal, "uniform": sources.uniform, "constrained": sources.constrained,
        "copula-t": sources.copula,
    }
    separators = {f"β = {beta}": moment(beta) for beta in (0.5, 1, 1.5, 3, 4, 5, 7, 10)} | RIVALS
    figure, grid = plots.panels(f"Two sources, {SAMPLES} samples (Caiafa, Fig. 4)", 2, 3, (4.2, 4))
    for axes, (name, draw) in zip(grid.flat, families.items()):
        plots.boxes(axes, name, trials.compare(separators, partial(draw, length=SAMPLES)))
    return plots.sign(figure, trials.count)


def sample_size(trials: Trials) -> Figure:
    """Fig. 5."""
    lengths = (250, 500, 1000, 2000, 4000, 8000, 16000)
    separators = {f"β = {beta}": moment(beta) for beta in (3, 7)} | RIVALS
    scores = [trials.compare(separators, partial(sources.constrained, length=length))
              for length in lengths]
    return plots.mean_curves("Constrained sources (Caiafa, Fig. 5)", "samples", "SIR (dB)",
                             lengths, scores)


def map_abundances(trials: Trials) -> Figure:
    """Figs. 6 and 7, on a generated map."""
    classes = sources.class_map(trials.example())
    shares = sources.abundances(classes)
    pairs = list(combinations(range(len(shares)), 2))

    def draw(random: Random) -> Signals:
        return np.asarray(shares[random.choice(pairs)])

    figure, ((picture, example, results),) = plots.panels(
        "Pairs of abundances (Caiafa, Fig. 7)", 1, 3, (4, 4.5))
    picture.imshow(classes, cmap="tab10", interpolation="nearest")
    picture.set(title="generated class map", xticks=[], yticks=[])
    plots.scatter(example, shares[:2])
    example.set(title="two classes' shares of each cell", xlabel="$s_1$", ylabel="$s_2$")
    plots.boxes(results, "random pairs", trials.compare(RIVALS, draw))
    return plots.sign(figure, trials.count)
