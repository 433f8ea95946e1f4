# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads what `gr_bca scan` wrote beside its recordings."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

import numpy as np
from numpy.typing import NDArray

from .results import UnreadableResults, parse_number, read_table

TABLE_NAME = "transmitters.csv"
SPECTROGRAM_NAME = "spectrogram.csv"
COLUMNS = ("source", "frequency_hz", "bandwidth_hz", "sinr_db", "modulation", "bearing_deg")


@dataclass
class Transmitter:
    number: int
    frequency: float
    bandwidth: float
    sinr_db: float
    modulation: str
    bearing: Optional[float]
    times: list[tuple[float, float]]  # of its transmissions, in seconds


@dataclass
class Spectrogram:
    times: NDArray[Any]
    centres: NDArray[Any]  # the capture's frequency at each time; 0 if unknown
    offsets: NDArray[Any]
    levels_db: NDArray[Any]  # times by offsets, over the noise


def _read_times(meta: Path) -> list[tuple[float, float]]:
    try:
        document = json.loads(meta.read_bytes())
        rate = document["global"]["core:sample_rate"]
        return [(note["core:sample_start"] / rate,
                 (note["core:sample_start"] + note["core:sample_count"]) / rate)
                for note in document["annotations"]]
    except (ValueError, KeyError, TypeError, ZeroDivisionError) as error:
        raise UnreadableResults(f"{meta}: not as gr_bca writes it ({error})") from None


def read_transmitters(folder: Path) -> list[Transmitter]:
    def parse(cells: list[str]) -> Transmitter:
        number, frequency, bandwidth, sinr_db = map(parse_number, COLUMNS[:4], cells)
        bearing = parse_number(COLUMNS[5], cells[5]) if cells[5] else None
        return Transmitter(int(number), frequency, bandwidth, sinr_db, cells[4], bearing,
                           _read_times(folder / f"source{number:g}.sigmf-meta"))

    return list(read_table(folder / TABLE_NAME, COLUMNS, parse))


def read_spectrogram(folder: Path) -> Spectrogram:
    path = folder / SPECTROGRAM_NAME
    try:
        with path.open(encoding="utf-8-sig") as text:
            cells = np.genfromtxt(text, delimiter=",", filling_values=math.nan, ndmin=2)
    except ValueError:
        cells = np.zeros((0, 0))
    if min(cells.shape) < 1 or cells.shape[1] < 4 or not np.isfinite(cells[:, 2:]).all() \
            or not np.isfinite(cells[1:, 0]).all():
        raise UnreadableResults(f"{path}: not as gr_bca writes it")
    return Spectrogram(cells[1:, 0], np.nan_to_num(cells[1:, 1]), cells[0, 2:], cells[1:, 2:])
