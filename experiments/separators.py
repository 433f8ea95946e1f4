# SPDX-License-Identifier: GPL-3.0-or-later
"""The module's separators and FastICA. Each takes one block of mixtures, from a cold start."""

import warnings
from typing import Any, Callable

import numpy as np
from gnuradio import bca
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

from .signals import Signals, whiten

# From mixtures and the number of sources to the outputs.
Separator = Callable[[Signals, int], Signals]

FASTICA_ITERATIONS = 200
FASTICA_TOLERANCE = 1e-6


def bounded(**options: Any) -> Separator:
    """bca.separate with these options."""
    def separate(mixtures: Signals, count: int) -> Signals:
        return np.asarray(bca.separate(mixtures, count, mixtures.shape[1], **options).streams)
    return separate


def dependent(**options: Any) -> Separator:
    return bounded(method=bca.method.DCA, **options)


def moment(beta: float) -> Separator:
    return dependent(contrast=bca.contrast.MOMENT, beta=beta)


def fastica(nonlinearity: str = "logcosh") -> Separator:
    """scikit-learn's. Where it does not converge, as on dependent sources, its last try counts."""
    def separate(mixtures: Signals, count: int) -> Signals:
        solver = FastICA(count, whiten="unit-variance", fun=nonlinearity, random_state=0,
                         max_iter=FASTICA_ITERATIONS, tol=FASTICA_TOLERANCE)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            return np.asarray(solver.fit_transform(mixtures.T).T)
    return separate


def complex_fastica(mixtures: Signals, count: int) -> Signals:
    """Bingham and Hyvarinen's symmetric iteration on kurtosis, which suits QAM."""
    white = whiten(mixtures, count)
    rows = np.eye(count, dtype=complex)
    for _ in range(FASTICA_ITERATIONS):
        outputs = rows @ white
        pulled = (outputs * abs(outputs) ** 2) @ white.conj().T / white.shape[1] - 2 * rows
        left, _, right = np.linalg.svd(pulled)
        previous, rows = rows, left @ right
        if 1 - abs(np.sum(rows * previous.conj(), axis=1)).min() < FASTICA_TOLERANCE:
            break
    return np.asarray(rows @ white)
