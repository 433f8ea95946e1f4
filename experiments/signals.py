# SPDX-License-Identifier: GPL-3.0-or-later
"""Signals are arrays with one row each. Here they are scaled, mixed and scored."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

Signals = NDArray[Any]
Random = np.random.Generator

# Single precision leaves errors of about this power, so nothing smaller is worth reporting.
LEAST_ERROR = 1e-12


def standardise(signals: Signals) -> Signals:
    """Zero mean and unit variance; a silent row stays silent."""
    centred = signals - signals.mean(axis=1, keepdims=True)
    deviations = centred.std(axis=1, keepdims=True)
    return np.asarray(centred / np.where(deviations > 0, deviations, 1))


def whiten(mixtures: Signals, count: int) -> Signals:
    """The `count` strongest principal components, at unit variance."""
    centred = mixtures - mixtures.mean(axis=1, keepdims=True)
    powers, axes = np.linalg.eigh(np.cov(centred, bias=True))
    return np.asarray((axes[:, -count:] / np.sqrt(powers[-count:])).conj().T @ centred)


def mix(random: Random, sources: Signals) -> Signals:
    """Through a square Gaussian matrix."""
    return np.asarray(random.normal(size=(len(sources), len(sources))) @ sources)


def correlations(outputs: Signals, sources: Signals) -> Signals:
    """Sources by outputs."""
    return np.asarray(standardise(sources) @ standardise(outputs).conj().T / sources.shape[1])


def align(outputs: Signals, sources: Signals) -> Signals:
    """The outputs, standardised, in the order and with the signs of the sources they carry."""
    likeness = correlations(outputs, sources)
    rows, order = linear_sum_assignment(abs(likeness), maximize=True)
    signs = np.where(likeness[rows, order] < 0, -1, 1)
    return np.asarray(signs[:, np.newaxis] * standardise(outputs)[order])


def sir_db(outputs: Signals, sources: Signals) -> float:
    """Caiafa's measure: each standardised source over its output's error, averaged in dB."""
    errors = np.mean((align(outputs, sources) - standardise(sources)) ** 2, axis=1)
    return float(np.mean(-10 * np.log10(np.maximum(errors, LEAST_ERROR))))


def total_sir_db(responses: Signals) -> Signals:
    """Inan's measure for each of a stack of matrices that lead from like sources to outputs."""
    powers = responses ** 2
    wanted = powers.max(axis=-1).sum(axis=-1)
    return np.asarray(10 * np.log10(wanted / (powers.sum(axis=(-2, -1)) - wanted)))


def sinr_db(separator: Signals, channel: Signals, noise_power: float) -> float:
    """The mean over the outputs in dB, for uncorrelated sources of unit power.

    An output with no weights counts as an even mixture of all sources.
    """
    powers = abs(separator @ channel) ** 2
    totals = powers.sum(axis=1) + noise_power * np.sum(abs(separator) ** 2, axis=1)
    shares = powers / np.where(totals > 0, totals, 1)[:, np.newaxis]
    wanted = shares[linear_sum_assignment(shares, maximize=True)]
    wanted = np.where(totals > 0, wanted, 1 / channel.shape[1])
    return float(np.mean(10 * np.log10(wanted / (1 - wanted))))
