# SPDX-License-Identifier: GPL-3.0-or-later
"""From an array in memory to each transmitter's symbols, without a flowgraph."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import bca_python as core
from .offline import _DEFAULTS, _single_precision

_TAG_TYPES = {"modulation": np.str_, "input_offset": np.float64, "symbol_rate": np.float64,
              "carrier": np.float64, "sinr": np.float64, "locked": np.bool_,
              "new_source": np.bool_}


@dataclass(frozen=True, eq=False)
class Symbols:
    """One port of `receive`. Block b starts at symbols[offsets[b]].

    Attributes:
        symbols: soft, at unit power; empty if the port stayed idle.
        preambles: the symbols at which the port's preamble starts.
        offsets: the first symbol of each block. The others have a value for each block too.
        modulation: "bpsk", "qpsk", "16qam" and so on.
        input_offset: the input sample at which the block's first symbol peaks.
        symbol_rate: symbols for each input sample.
        carrier: cycles for each input sample.
        sinr: the modulation error ratio in dB, estimated blind.
        locked: the symbols are one transmitter's.
        new_source: the port starts to carry another transmitter.
    """

    symbols: NDArray[np.complex64]
    preambles: NDArray[np.int64]
    offsets: NDArray[np.int64]
    modulation: NDArray[np.str_]
    input_offset: NDArray[np.float64]
    symbol_rate: NDArray[np.float64]
    carrier: NDArray[np.float64]
    sinr: NDArray[np.float64]
    locked: NDArray[np.bool_]
    new_source: NDArray[np.bool_]

    @property
    def times(self) -> NDArray[np.float64]:
        """The input sample at which each symbol peaks."""
        index = np.arange(len(self.symbols))
        block = np.searchsorted(self.offsets, index, side="right") - 1
        within = (index - self.offsets[block]) / self.symbol_rate[block]
        return np.asarray(self.input_offset[block] + within)


def receive(samples: ArrayLike, num_outputs: int | None = None,
            block_length: int = _DEFAULTS.block_length,
            preambles: Iterable[Iterable[complex]] = ()) -> list[Symbols]:
    """Demodulate the transmitters in complex samples, exactly as receiver_cc does.

    samples are antennas by samples, or one antenna's. The other parameters are the block's own;
    num_outputs defaults to the number of antennas, and may be more. The result has an entry for
    each port.

    Raises:
        ValueError: for a bad shape, real samples, or a parameter out of range.
        TypeError: if the samples are not numbers.
    """
    array = _single_precision(np.atleast_2d(samples))
    if not np.iscomplexobj(array):
        raise ValueError("samples must be complex; scipy.signal.hilbert makes real ones so")
    ports = len(array) if num_outputs is None else num_outputs
    try:
        lists = [[complex(symbol) for symbol in preamble] for preamble in preambles]
    except (TypeError, ValueError):
        raise ValueError("preambles must hold a list of symbols for each port") from None
    blocks = core._receive(array, ports, block_length, lists)
    return [_join([block for block in blocks if block["port"] == port]) for port in range(ports)]


def _join(blocks: list[dict[str, Any]]) -> Symbols:
    offsets = np.cumsum([0] + [len(block["symbols"]) for block in blocks])[:-1]
    symbols = np.concatenate([np.zeros(0, np.complex64)] + [block["symbols"] for block in blocks])
    marks = [offset + at for offset, block in zip(offsets, blocks) for at in block["preambles"]]
    tags: dict[str, Any] = {name: np.array([block[name] for block in blocks], dtype)
                            for name, dtype in _TAG_TYPES.items()}
    return Symbols(symbols, np.array(marks, np.int64), offsets, **tags)
