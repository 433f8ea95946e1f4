# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the folder that `gr_bca separate`, `gr_bca scan` or the capture sink wrote."""

import csv
import json
import math
from array import array
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Collection, Iterator, Optional, Sequence, TypeVar

import numpy as np
from numpy.typing import NDArray

LOG_NAME = "sinr.csv"
COLUMNS = ("sample", "source", "sinr_db", "locked")
COUNTS = ("sample", "source", "locked")
DATATYPES = {"cf32_le": "<c8", "rf32_le": "<f4"}
# What a spreadsheet may have made of the commas, and of 1 and 0.
DELIMITERS = ",;\t"
TRUTH_WORDS = {"true": "1", "false": "0"}

Row = TypeVar("Row")


class UnreadableResults(Exception):
    """The message names the file and the cause."""


@dataclass
class Symbols:
    """What --symbols wrote for a source: its longest locked run."""

    modulation: str
    values: NDArray[Any]  # mapped, not loaded


@dataclass
class Source:
    """One port's recording, and its blocks in order."""

    name: str
    samples: NDArray[Any]  # mapped, not loaded
    sample_rate: Optional[float]
    starts: NDArray[np.int64]
    sinr_db: NDArray[np.float64]
    locked: NDArray[np.bool_]
    symbols: Optional[Symbols] = None

    @property
    def ends(self) -> NDArray[np.int64]:
        return np.append(self.starts[1:], max(len(self.samples), self.starts[-1]))


def parse_number(column: str, text: str) -> float:
    spelled = TRUTH_WORDS.get(text.lower(), text) if column == "locked" else text
    try:
        # In a count, a comma may as well part the thousands.
        value = float(spelled if column in COUNTS else spelled.replace(",", "."))
    except ValueError:
        value = math.nan
    is_count = 0 <= value < (2 if column == "locked" else 2**63) and value.is_integer()
    if not (is_count if column in COUNTS else math.isfinite(value)):
        raise ValueError(f"{column} cannot be {text!r}")
    return value


def _pick_columns(rows: Iterator[list[str]], columns: Sequence[str]) -> Iterator[list[str]]:
    filled = (cells for row in rows if any(cells := [cell.strip() for cell in row]))
    header = [cell.lower() for cell in next(filled, [])]
    if not set(columns) <= set(header):
        raise ValueError(f"expected the header {','.join(columns)}")
    places = [header.index(column) for column in columns]
    for cells in filled:
        if len(cells) <= max(places) or any(cells[len(header):]):
            raise ValueError(f"{len(cells)} values under a header of {len(header)}")
        yield [cells[place] for place in places]


def read_table(path: Path, columns: Sequence[str],
               parse: Callable[[list[str]], Row]) -> Iterator[Row]:
    """Gives those columns of each row to `parse`, which may raise ValueError."""
    with path.open(newline="", encoding="utf-8-sig") as text:
        try:
            delimiter = max(DELIMITERS, key=text.readline().count)
            text.seek(0)
            rows = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
            yield from map(parse, _pick_columns(rows, columns))
        except UnicodeDecodeError:
            raise UnreadableResults(f"{path}: not text in UTF-8") from None
        except (ValueError, csv.Error) as error:
            raise UnreadableResults(f"{path}, line {rows.line_num or 1}: {error}") from None


def read_log(path: Path) -> dict[int, NDArray[np.float64]]:
    """Each source's rows of sinr.csv, in order of time."""
    values: defaultdict[int, "array[float]"] = defaultdict(lambda: array("d"))
    for row in read_table(path, COLUMNS, lambda cells: list(map(parse_number, COLUMNS, cells))):
        values[int(row[1])].extend(row)
    tables = {source: np.reshape(values[source], (-1, len(COLUMNS))) for source in sorted(values)}
    return {source: table[np.argsort(table[:, 0])] for source, table in tables.items()}


def _read_symbols(stem: Path) -> Optional[Symbols]:
    meta = stem.with_suffix(".sigmf-meta")
    if not meta.exists():
        return None
    try:
        run = max(json.loads(meta.read_bytes())["annotations"],
                  key=lambda note: float(note["core:sample_count"] * note["bca:locked_share"]))
        values = np.memmap(stem.with_suffix(".sigmf-data"), DATATYPES["cf32_le"], "r")
        return Symbols(run["bca:modulation"],
                       values[run["core:sample_start"]:][:run["core:sample_count"]])
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadableResults(f"{meta}: not as gr_bca writes it ({error})") from None


def _read_source(stem: Path, rows: NDArray[np.float64]) -> Source:
    meta, data = stem.with_suffix(".sigmf-meta"), stem.with_suffix(".sigmf-data")
    try:
        fields = json.loads(meta.read_bytes())["global"]
        dtype = np.dtype(DATATYPES[fields["core:datatype"]])
        sample_rate = float(fields.get("core:sample_rate", 0)) or None
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadableResults(f"{meta}: not as gr_bca writes it ({error})") from None
    length = data.stat().st_size // dtype.itemsize
    if length == 0:
        raise UnreadableResults(f"{data}: holds no samples")
    samples = np.memmap(data, dtype, "r", shape=length)
    starts, _, sinr_db, locked = rows.T
    return Source(stem.name, samples, sample_rate, starts.astype(np.int64), sinr_db, locked > 0,
                  _read_symbols(stem.with_name(stem.name.replace("source", "symbols"))))


def read_sources(folder: Path, numbers: Optional[Collection[int]] = None) -> list[Source]:
    """All, or those with these numbers. Raises UnreadableResults or OSError."""
    if folder.is_dir() and not (folder / LOG_NAME).exists():
        raise UnreadableResults(f"{folder}: holds no {LOG_NAME}; name what gr_bca separate wrote")
    log = read_log(folder / LOG_NAME)
    return [_read_source(folder / f"source{number}", rows) for number, rows in log.items()
            if numbers is None or number in numbers]
