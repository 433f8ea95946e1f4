# SPDX-License-Identifier: GPL-3.0-or-later
"""Loading, selecting and separating an array in memory, without a flowgraph."""

from __future__ import annotations

import os
import warnings
from dataclasses import dataclass
from typing import Any, Iterable, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import bca_python as core

_DEFAULTS = core.separator_settings()


class Capture(NamedTuple):
    """What `load` read: antennas by samples, and in Hz what is known of its tuning."""

    samples: NDArray[Any]
    sample_rate: float | None
    frequency: float | None


class Selection(NamedTuple):
    """What `select` kept: antennas by samples, and their rate in Hz."""

    samples: NDArray[np.complex64]
    sample_rate: float


@dataclass(frozen=True, eq=False)
class Separation:
    """What `separate` found. Block b starts at sample offsets[b]; their lengths differ.

    Attributes:
        streams: outputs by samples; complex64 or float32, as the input is complex or real.
        offsets: the first sample of each block.
        sinr: blocks by outputs, in dB, estimated blind.
        locked: blocks by outputs: the output carries one separated transmitter.
        new_source: blocks by outputs: the output starts to carry another transmitter.
        num_sources: transmitters on the air in each block, with or without an output.
        matrices: blocks by outputs by antennas: the response at each transmitter's centre
            frequency. With taps above 0, blocks by outputs by (taps * antennas): the filters.
        filters: for each block, outputs by taps by antennas, newest tap first. With taps=0 the
            middle tap is in step with the output.
        channels: each output's transmitter at the antennas: blocks by antennas by outputs.
        delay: samples by which the streams lag the input: taps // 2.
    """

    streams: NDArray[Any]
    offsets: NDArray[np.int64]
    sinr: NDArray[np.float64]
    locked: NDArray[np.bool_]
    new_source: NDArray[np.bool_]
    num_sources: NDArray[np.int64]
    matrices: NDArray[Any]
    filters: list[NDArray[Any]]
    channels: NDArray[Any]
    delay: int


def load(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    num_channels: int = 0,
    format: str = "",
    sample_rate: float = 0,
    *,
    real: bool = False,
    ignore_times: bool = False,
    start: int = 0,
    count: int | None = None,
) -> Capture:
    """Read a capture of any format that capture_source_c and gr_bca read.

    The first four parameters are that block's; real and ignore_times are gr_bca's options.
    start and count pick samples, and the frequency is the one at start. The samples are complex64,
    or float32 from a real capture. What was left out or mended is told in warnings.

    Raises:
        ValueError: for a bad or missing parameter.
        RuntimeError: for a file that cannot be read, naming it and the cause.
    """
    if start < 0 or (count or 0) < 0:
        raise ValueError("start and count must not be negative")
    samples, rate, frequency, notes = core._load(paths, num_channels, format, sample_rate, real,
                                                 ignore_times, start, count)
    for note in notes:
        warnings.warn(os.fsdecode(note), stacklevel=2)
    return Capture(samples, rate, frequency)


def select(samples: ArrayLike, sample_rate: float | None, offset: float, bandwidth: float, *,
           remove_dc: bool = False) -> Selection:
    """Shift one channel to 0 Hz, filter it and decimate it, exactly as channel_selector_cc does.

    samples are antennas by samples. The offset counts from their centre; all are in Hz.
    remove_dc takes out each receiver's DC before the shift.

    Raises:
        ValueError: for a bad shape, or a parameter out of range.
        TypeError: if the samples are not numbers.
    """
    if sample_rate is None:
        raise ValueError("sample_rate is unknown; give it to bca.load")
    array = _single_precision(samples).astype(np.complex64, copy=False)
    return Selection(*core._select(array, sample_rate, offset, bandwidth, remove_dc))


def separate(
    samples: ArrayLike,
    num_outputs: int | None = None,
    block_length: int = _DEFAULTS.block_length,
    *,
    method: core.method = _DEFAULTS.method,
    objective: core.objective = _DEFAULTS.objective,
    alpha: float = _DEFAULTS.alpha,
    refine: bool = _DEFAULTS.refine,
    remove_dc: bool = _DEFAULTS.remove_dc,
    taps: int = _DEFAULTS.taps,
    bursts: bool = _DEFAULTS.bursts,
    live_rate: float = _DEFAULTS.live_rate,
    contrast: core.contrast = _DEFAULTS.contrast,
    beta: float = _DEFAULTS.beta,
) -> Separation:
    """Separate an array of antennas by samples, exactly as the blocks do.

    Complex samples go the way of separator_cc, and real ones that of separator_ff or, with
    method=bca.method.DCA, of dca_separator_ff. The other parameters are those blocks' own.
    Any numeric type and memory layout will do; the work is done in single precision.
    num_outputs, the most transmitters expected, defaults to the number of antennas.

    Raises:
        ValueError: for a bad shape, a parameter out of range, or one that does not apply.
        TypeError: if the samples are not numbers.
    """
    array = _single_precision(samples)
    options = dict(method=method, objective=objective, alpha=alpha, refine=refine,
                   remove_dc=remove_dc, taps=taps, bursts=bursts, live_rate=live_rate,
                   contrast=contrast, beta=beta)
    settings = core.separator_settings()
    settings.num_outputs = len(array) if num_outputs is None else num_outputs
    settings.block_length = block_length
    for name, value in options.items():
        setattr(settings, name, value)
    _refuse_unused(settings, np.iscomplexobj(array))

    found = core._separate(array, settings)
    antennas, outputs = len(array), settings.num_outputs
    for name in ("sinr", "locked", "new_source"):
        found[name] = found[name].reshape(-1, outputs)
    found["matrices"] = found["matrices"].reshape(-1, outputs, max(taps, 1) * antennas)
    found["filters"] = [each.reshape(outputs, -1, antennas) for each in found["filters"]]
    found["channels"] = found["channels"].reshape(-1, antennas, outputs)
    return Separation(**found)


def _single_precision(samples: ArrayLike) -> NDArray[Any]:
    array = np.asarray(samples)
    if array.dtype.kind not in "biufc":
        raise TypeError(f"samples must be numbers, not {array.dtype}")
    if array.ndim != 2 or not 1 <= len(array) <= core.max_inputs:
        transposed = array.ndim == 2 and 1 <= array.shape[1] <= core.max_inputs < len(array)
        raise ValueError(
            f"samples must be antennas (1 to {core.max_inputs}) by samples, not of shape "
            f"{array.shape}" + ("; try its transpose" if transposed else "")
        )
    return np.require(array, np.complex64 if np.iscomplexobj(array) else np.float32, ["C", "A"])


def _refuse_unused(settings: core.separator_settings, is_complex: bool) -> None:
    """A setting that silently did nothing would pass for a result."""
    if not is_complex and settings.taps > 1:
        raise ValueError("taps needs complex samples")
    unused = {} if is_complex else dict.fromkeys(("bursts", "live_rate"), "complex samples")
    if settings.method == core.method.BCA:
        unused.update(dict.fromkeys(("contrast", "beta"), "method=bca.method.DCA"))
    elif is_complex:
        raise ValueError("method DCA needs real samples")
    else:
        unused.update(dict.fromkeys(("objective", "alpha", "refine"), "method=bca.method.BCA"))
    for name, need in unused.items():
        if getattr(settings, name) != getattr(_DEFAULTS, name):
            raise ValueError(f"{name} needs {need}")
