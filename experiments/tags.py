# SPDX-License-Identifier: GPL-3.0-or-later
"""The real separators' blind SINR against the true one. Neither paper has this figure."""

from functools import partial
from typing import Callable

import numpy as np
from gnuradio import bca
from matplotlib.figure import Figure

from . import plots, sources
from .signals import Random, Signals, correlations, mix, standardise
from .trials import Trials

BLOCK_LENGTH = 2048
INPUTS = 2
SNRS_DB = (10, 20, 30, 40, 50)


def _symbols(random: Random, length: int, levels: int = 4, count: int = INPUTS) -> Signals:
    return np.asarray(random.integers(levels, size=(count, length)))


FAMILIES: dict[str, Callable[[Random, int], Signals]] = {
    "4-PAM": _symbols, "uniform": sources.uniform, "copula-t": sources.copula,
    "constrained": sources.constrained, "super-Gaussian": sources.super_gaussian,
    "three binary": partial(_symbols, levels=2, count=3),
    "three 4-PAM": partial(_symbols, count=3),
}


def _rate(random: Random, clean: Signals, snr_db: float, method: object) -> Signals:
    """A column for each output: the true SINR, the tag, and whether it is locked."""
    mixtures = random.normal(mix(random, standardise(clean))[:INPUTS], 10 ** (-snr_db / 20))
    found = bca.separate(mixtures, block_length=BLOCK_LENGTH, method=method)
    wanted = np.max(correlations(found.streams, clean) ** 2, axis=0)
    active = wanted > 0
    true_db = 10 * np.log10(wanted[active] / (1 - wanted[active]))
    return np.stack([true_db, found.sinr[0, active], found.locked[0, active]])


def tags_against_truth(trials: Trials) -> Figure:
    methods = bca.method.__members__
    figure, (row,) = plots.panels(f"Tags on two inputs, {BLOCK_LENGTH} samples; "
                                  "filled marks are locked", 1, len(methods), (5, 4.5))
    for axes, (name, method) in zip(row, methods.items()):
        print(f"  {name}: tag less truth (dB): median, greatest")
        for colour, (family, draw) in enumerate(FAMILIES.items()):
            truth, tag, locked = np.hstack([_rate(random, draw(random, BLOCK_LENGTH), snr, method)
                                            for random in trials for snr in SNRS_DB])
            axes.scatter(truth, tag, 14, edgecolors=f"C{colour}", label=family,
                         facecolors=[f"C{colour}" if each else "none" for each in locked])
            plots.print_row(family, [np.median(tag - truth), np.max(tag - truth)])
        axes.axline((0, 0), slope=1, color="k", linewidth=0.8)
        axes.set(title=name, xlabel="true SINR (dB)", ylabel="sinr tag (dB)")
        axes.grid(alpha=0.3)
    row[0].legend(loc="upper left")
    return plots.sign(figure, trials.count)
