# SPDX-License-Identifier: GPL-3.0-or-later
"""demo.py --paper: 8 transmitters on 16 antennas, the scene of Inan, Erdogan and Cruces."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from gnuradio import bca, blocks, gr
from matplotlib.figure import Figure
from numpy.typing import NDArray

Streams = NDArray[np.complex128]
Levels = NDArray[np.float64]

ANTENNAS = 16
MODULATIONS = ["qpsk"] * 4 + ["16qam"] * 4
TITLES = {"qpsk": "4-QAM", "16qam": "16-QAM"}
SAMPLES = 32768
POINTS_DRAWN = 2000


@dataclass
class Run:
    """A row for each antenna, transmitter or output."""

    heard: Streams
    sent: Streams
    separated: Streams
    tagged_db: Levels


@dataclass
class Score:
    """A value for each output."""

    transmitter: NDArray[np.intp]
    true_db: Levels


def decibels(ratio: Levels) -> Levels:
    return np.array(10 * np.log10(np.maximum(ratio, np.finfo(float).tiny)))


def mean_tag_db(sink: Any) -> float:
    """Averages the blocks' errors, not their decibels, as the true SINR does."""
    tags = np.array([pmt.to_double(tag.value) for tag in sink.tags() if str(tag.key) == "sinr"])
    return float(-decibels(np.mean(10 ** (-tags / 10))))


def run_flowgraph(simulator: Any) -> Run:
    """The separator sees the antennas alone; the simulator's truth outputs only score it."""
    top = gr.top_block()
    separator = bca.separator_cc(ANTENNAS, len(MODULATIONS))
    simulated = [blocks.vector_sink_c() for _ in range(ANTENNAS + len(MODULATIONS))]
    for port, sink in enumerate(simulated):
        head = blocks.head(gr.sizeof_gr_complex, SAMPLES)
        top.connect((simulator, port), head, sink)
        if port < ANTENNAS:
            top.connect(head, (separator, port))
    outputs = [blocks.vector_sink_c() for _ in MODULATIONS]
    for port, sink in enumerate(outputs):
        top.connect((separator, port), sink)
    top.run()

    rows = np.array([sink.data() for sink in simulated])
    return Run(rows[:ANTENNAS], rows[ANTENNAS:], np.array([sink.data() for sink in outputs]),
               np.array([mean_tag_db(sink) for sink in outputs]))


def score(run: Run) -> Score:
    """Which transmitter each output carries, and its power there over everything else."""
    wanted = abs(run.separated @ run.sent.conj().T) ** 2 / np.sum(abs(run.sent) ** 2, axis=1)
    rest = np.sum(abs(run.separated) ** 2, axis=1) - wanted.max(axis=1)
    return Score(wanted.argmax(axis=1), decibels(wanted.max(axis=1)) - decibels(rest))


def oracle_db(channel: Streams, noise_power: float) -> Levels:
    """Each transmitter's SINR at the MMSE receiver that knows the channel."""
    information = np.eye(channel.shape[1]) + channel.conj().T @ channel / noise_power
    return decibels(1 / np.linalg.inv(information).diagonal().real - 1)


def print_table(run: Run, result: Score, best_db: Levels) -> None:
    print("output  transmitter   tagged SINR   true SINR   oracle SINR")
    for port, source in enumerate(result.transmitter):
        print(f"{port:6}  {source} {TITLES[MODULATIONS[source]]:>9}  {run.tagged_db[port]:9.1f} dB"
              f"{result.true_db[port]:9.1f} dB  {best_db[source]:9.1f} dB")
    gap = np.mean(best_db[result.transmitter] - result.true_db)
    print(f"On average {gap:.2f} dB below the receiver that knows the channel.")


def draw(run: Run, result: Score, path: Path) -> None:
    figure = Figure(figsize=(12, 4.2), layout="constrained")
    before, after = figure.subfigures(2, 1)
    before.suptitle(f"Before: {len(MODULATIONS)} of the {ANTENNAS} antennas", fontweight="bold")
    after.suptitle("After: the separator's outputs, with their SINR tags", fontweight="bold")
    for axes, row in zip(before.subplots(1, len(MODULATIONS)), run.heard):
        scatter(axes, row / np.std(row), "0.35", 2.6)
    for port, axes in enumerate(after.subplots(1, len(MODULATIONS))):
        scatter(axes, run.separated[port], "C0", 1.5)
        name = TITLES[MODULATIONS[result.transmitter[port]]]
        axes.set_xlabel(f"{name}, {run.tagged_db[port]:.1f} dB")
    figure.savefig(path, dpi=100)


def scatter(axes: Any, samples: Streams, colour: str, limit: float) -> None:
    points = samples[:POINTS_DRAWN]
    axes.plot(points.real, points.imag, ".", color=colour, markersize=1)
    axes.set(xlim=(-limit, limit), ylim=(-limit, limit), xticks=[], yticks=[], aspect="equal")


def show(snr_db: float, seed: int, picture: Path) -> None:
    """The SNR is of all transmitters together, as in the paper."""
    each_snr_db = snr_db - 10 * np.log10(len(MODULATIONS))
    simulator = bca.simulator_c(ANTENNAS, MODULATIONS, each_snr_db, seed)
    print(f"{len(MODULATIONS)} transmitters on one frequency, {ANTENNAS} antennas, "
          f"{snr_db:g} dB SNR, {SAMPLES} samples from a cold start\n")
    run = run_flowgraph(simulator)
    result = score(run)
    print_table(run, result, oracle_db(simulator.channel(), simulator.noise_power()))
    draw(run, result, picture)
