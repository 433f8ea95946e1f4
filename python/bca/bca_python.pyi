# SPDX-License-Identifier: GPL-3.0-or-later
# Types of the parts of the extension that the package's own Python uses.
import enum
from typing import Any

from numpy.typing import NDArray

max_inputs: int


class objective(enum.Enum):
    J1: int
    J21: int
    J22: int
    J2INF: int


class contrast(enum.Enum):
    NON_GAUSSIANITY: int
    MOMENT: int
    ENTROPY: int


class method(enum.Enum):
    BCA: int
    DCA: int


_Objective = objective
_Contrast = contrast
_Method = method


class separator_settings:
    num_inputs: int
    num_outputs: int
    block_length: int
    method: _Method
    objective: _Objective
    alpha: float
    refine: bool
    contrast: _Contrast
    beta: float
    remove_dc: bool
    taps: int
    bursts: bool
    live_rate: float


def _separate(samples: NDArray[Any], settings: separator_settings) -> dict[str, Any]:
    ...


def _load(paths: object, num_channels: int, format: str, sample_rate: float, real: bool,
          ignore_times: bool, start: int, count: int | None,
          /) -> tuple[NDArray[Any], float | None, float | None, list[bytes]]:
    ...


def _select(samples: NDArray[Any], sample_rate: float, offset: float, bandwidth: float,
            remove_dc: bool, /) -> tuple[NDArray[Any], float]:
    ...


def _receive(samples: NDArray[Any], num_outputs: int, block_length: int,
             preambles: list[list[complex]]) -> list[dict[str, Any]]:
    ...
