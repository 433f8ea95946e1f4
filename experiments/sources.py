# SPDX-License-Identifier: GPL-3.0-or-later
"""The papers' families of sources, and stand-ins for their photographs and their map."""

from functools import lru_cache

import numpy as np
from scipy import ndimage, stats
from skimage import color, data, transform

from .signals import Random, Signals

PHOTOGRAPH_SIDE = 200
# Those that scikit-image installs, so that nothing is downloaded.
PHOTOGRAPHS = ("astronaut", "brick", "camera", "cat", "clock", "coffee", "coins", "grass",
               "gravel", "hubble_deep_field", "immunohistochemistry", "moon", "rocket", "text")

# The shape of Caiafa's map of Rome: cells, pixels along a cell's side, and classes.
MAP_CELLS = (67, 42)
MAP_CELL_SIDE = 8
MAP_CLASSES = 9


def sub_gaussian(random: Random, length: int) -> Signals:
    return np.asarray(np.arcsinh(random.normal(size=(2, length))))


def super_gaussian(random: Random, length: int) -> Signals:
    return np.asarray(np.sinh(random.normal(size=(2, length))))


def bimodal(random: Random, length: int) -> Signals:
    return random.normal(loc=random.integers(2, size=(2, length)) - 0.5, scale=0.2)


def uniform(random: Random, length: int) -> Signals:
    return random.uniform(-1, 1, (2, length))


def uncorrelated(random: Random, length: int) -> Signals:
    """Dependent all the same: the second source is a factor of the first."""
    first, second = uniform(random, length)
    return np.stack([first * second, second])


def constrained(random: Random, length: int) -> Signals:
    """The shares of two materials out of four."""
    amounts = random.uniform(size=(4, length))
    return np.asarray(amounts[:2] / np.sum(amounts, axis=0))


def copula(random: Random, length: int, count: int = 2, correlation: float = 0.8) -> Signals:
    """Uniform sources tied by a t-copula with four degrees of freedom."""
    freedom = 4
    shape = correlation ** abs(np.subtract.outer(range(count), range(count)))
    draws = stats.multivariate_t(shape=shape, df=freedom).rvs(length, random_state=random)
    return np.asarray(stats.t(freedom).cdf(draws.T))


@lru_cache(maxsize=None)
def _photograph(name: str) -> Signals:
    picture = getattr(data, name)()
    grey = color.rgb2gray(picture) if picture.ndim == 3 else picture
    side = min(grey.shape)
    return np.ravel(transform.resize(grey[:side, :side], (PHOTOGRAPH_SIDE, PHOTOGRAPH_SIDE)))


def photographs(random: Random, count: int, snr_db: float) -> Signals:
    """Grey pictures, one a row, each with Gaussian noise `snr_db` below its variance."""
    clean = np.stack([_photograph(name) for name in random.permutation(PHOTOGRAPHS)[:count]])
    return random.normal(loc=clean, scale=clean.std(axis=1, keepdims=True) / 10 ** (snr_db / 20))


def class_map(random: Random) -> Signals:
    """Each pixel's class is the highest of several smooth random fields, which differ in grain."""
    shape = np.multiply(MAP_CELLS, MAP_CELL_SIDE)
    grains = np.geomspace(2, 8, MAP_CLASSES)
    fields = [ndimage.gaussian_filter(random.normal(size=shape), grain) for grain in grains]
    return np.asarray(np.argmax([field / field.std() for field in fields], axis=0))


def abundances(classes: Signals) -> Signals:
    """Classes by cells: the share of each cell of a class map that each class covers."""
    rows, columns = MAP_CELLS
    cells = classes.reshape(rows, MAP_CELL_SIDE, columns, MAP_CELL_SIDE)
    return np.stack([np.mean(cells == kind, axis=(1, 3)).ravel() for kind in range(MAP_CLASSES)])
