# SPDX-License-Identifier: GPL-3.0-or-later
"""Where the receiver gets more QPSK transmitters than it has antennas, against power and noise.

Run it after `. build/env.sh`, with $GR_PYTHON.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import bca, blocks, gr
from matplotlib.figure import Figure
from numpy.typing import NDArray

CASES = {"two on one antenna": (2, 1), "three on two antennas": (3, 2)}
STEPS_DB = (0, 2, 4, 6, 9, 12, 18)  # from each transmitter to the next weaker
ES_N0_DB = (6, 9, 12, 15, 20, 25)  # of the weakest, over all antennas
PERIODS = (2.5, 4.5)  # the range of the samples a symbol
CARRIER = 0.005  # the furthest, in cycles a sample
LENGTH = 16384
COUNTED = (8192, LENGTH - 128)
MOST_ERRORS = 0.01


def error_rate(truth: tuple[NDArray[Any], NDArray[Any]], port: bca.Symbols) -> float:
    """At the one turn that suits all symbols best. A symbol that is missing is wrong."""
    times, sent = truth
    counted = (times >= COUNTED[0]) & (times < COUNTED[1])
    if len(port.symbols) == 0:
        return 1
    order = np.argsort(port.times)
    nearest = np.searchsorted(port.times[order], times[counted] - (times[1] - times[0]) / 2)
    heard = port.symbols[order][np.minimum(nearest, len(order) - 1)]
    turns = np.round(np.angle(heard / sent[counted]) / (np.pi / 2)).astype(int) % 4
    return float(1 - np.bincount(turns).max() / len(turns))


def is_received(count: int, antennas: int, step_db: float, es_n0_db: float, seed: int) -> bool:
    """In a scene with random rates, carriers and bearings."""
    random = np.random.default_rng([seed, count, round(step_db), round(es_n0_db)])
    periods = random.uniform(*PERIODS, count)
    simulator = bca.simulator_c(
        antennas, count * ["qpsk"], es_n0_db - 10 * np.log10(antennas * periods[0]),
        seed=int(random.integers(2**31)), power_db=list(step_db * np.arange(count, dtype=float)),
        samples_per_symbol=list(periods),
        carrier_offset=list(random.uniform(-CARRIER, CARRIER, count)),
        channel=np.exp(2j * np.pi * random.random((antennas, count))))
    top = gr.top_block()
    sinks = [blocks.vector_sink_c() for _ in range(antennas)]
    for antenna, sink in enumerate(sinks):
        top.connect((simulator, antenna), blocks.head(gr.sizeof_gr_complex, LENGTH), sink)
    top.run()
    ports = bca.receive([sink.data() for sink in sinks], count)
    return all(min(error_rate(simulator.symbols(k, LENGTH), port) for port in ports) < MOST_ERRORS
               for k in range(count))


def draw(tables: dict[str, NDArray[Any]], trials: int, picture: Path) -> None:
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    panels = figure.subplots(1, len(tables), sharey=True)
    for axes, (name, table) in zip(panels, tables.items()):
        axes.imshow(table, origin="lower", aspect="auto", cmap="Blues", vmin=0, vmax=1.2 * trials)
        for (row, column), count in np.ndenumerate(table):
            axes.text(column, row, count, ha="center", va="center",
                      color="white" if count > 0.6 * trials else "black")
        axes.set_xticks(range(len(STEPS_DB)), STEPS_DB)
        axes.set_yticks(range(len(ES_N0_DB)), ES_N0_DB)
        axes.set(title=name, xlabel="from each transmitter to the next (dB)")
    panels[0].set_ylabel("Es/N0 of the weakest (dB)")
    figure.suptitle(f"Scenes of {trials} in which every transmitter has under "
                    f"{100 * MOST_ERRORS:g} % symbol errors")
    figure.savefig(picture, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10, help="at each point (%(default)s)")
    parser.add_argument("--picture", type=Path, help="a file to draw the map in")
    options = parser.parse_args()

    tables = {}
    for name, case in CASES.items():
        print(f"{name}: scenes received of {options.trials}")
        print("Es/N0 \\ step", *(f"{step:3}" for step in STEPS_DB))
        rows = []
        for es_n0_db in ES_N0_DB:
            rows.append([sum(is_received(*case, step, es_n0_db, seed)
                             for seed in range(options.trials)) for step in STEPS_DB])
            print(f"{es_n0_db:12}", *(f"{count:3}" for count in rows[-1]), flush=True)
        tables[name] = np.array(rows)
    if options.picture:
        draw(tables, options.trials, options.picture)


if __name__ == "__main__":
    main()
