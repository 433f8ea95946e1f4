# SPDX-License-Identifier: GPL-3.0-or-later
"""Repeated trials, in which every method meets the same data."""

from dataclasses import dataclass
from typing import Callable, Iterator, Mapping

import numpy as np

from .separators import Separator
from .signals import Random, Signals, mix, sir_db

# Each method's results in dB.
Scores = dict[str, list[float]]


@dataclass(frozen=True)
class Trials:
    count: int
    seed: int

    def __iter__(self) -> Iterator[Random]:
        return (np.random.default_rng([self.seed, trial]) for trial in range(self.count))

    def example(self) -> Random:
        """For a figure that shows a single trial."""
        return next(iter(self))

    def others(self) -> list[Random]:
        """For trials that all work on the example's data, and share no draws with it."""
        return [np.random.default_rng([self.seed, trial + 1]) for trial in range(self.count)]

    def compare(
        self,
        separators: Mapping[str, Separator],
        draw: Callable[[Random], Signals],
        mixer: Callable[[Random, Signals], Signals] = mix,
    ) -> Scores:
        """The SIR that each separator reaches in each trial."""
        scores: Scores = {name: [] for name in separators}
        for random in self:
            sources = draw(random)
            mixtures = mixer(random, sources)
            for name, separate in separators.items():
                scores[name].append(sir_db(separate(mixtures, len(sources)), sources))
        return scores
