#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Receives three simulated transmitters that share a frequency, through an echo and motion."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import paper_scene
from gnuradio import bca, blocks, gr
from matplotlib.figure import Figure
from numpy.typing import NDArray

SAMPLE_RATE = 100e3
ANTENNAS = 4
MODULATIONS = ["qpsk", "16qam", "8psk"]
SAMPLES_PER_SYMBOL = [4, 5, 3.3]
CARRIERS_HZ = [400, -300, 100]
ECHO_DELAY, ECHO_DB = 3, -10
DOPPLER_HZ = 1  # a stroll at 433 MHz
SAMPLES = 65536
SETTLE = 8192  # samples that are neither scored nor drawn
PICTURE = Path(__file__).resolve().parents[1] / "build" / "constellations.png"


def record(simulator: Any) -> NDArray[np.complex128]:
    """Antennas by samples."""
    top = gr.top_block()
    sinks = [blocks.vector_sink_c() for _ in range(ANTENNAS)]
    for antenna, sink in enumerate(sinks):
        top.connect((simulator, antenna), blocks.head(gr.sizeof_gr_complex, SAMPLES), sink)
    top.run()
    return np.array([sink.data() for sink in sinks])


def settled(port: Any) -> NDArray[np.complex128]:
    return np.asarray(port.symbols[port.times >= SETTLE])


def tagged_db(port: Any) -> float:
    """Averages the symbols' errors, not their decibels, as the true SINR does."""
    tags = np.repeat(port.sinr, np.diff(port.offsets, append=len(port.symbols)))
    return float(-10 * np.log10(np.mean(10 ** (-tags[port.times >= SETTLE] / 10))))


def true_db(port: Any, simulator: Any) -> float:
    """Against the sent symbols that fit best: of any transmitter, by either path."""
    heard = settled(port)
    likeness = 0.0
    for transmitter in range(len(MODULATIONS)):
        times, values = simulator.symbols(transmitter, SAMPLES)
        first = np.searchsorted(times, port.times[-len(heard)])
        for shift in range(-ECHO_DELAY, ECHO_DELAY + 1):
            sent = values.take(first + shift + np.arange(len(heard)), mode="clip")
            likeness = max(likeness, abs(np.corrcoef(heard, sent)[0, 1]) ** 2)
    return float(10 * np.log10(likeness / (1 - likeness)))


def draw(heard: NDArray[np.complex128], ports: list[Any], picture: Path) -> None:
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    before, *after = figure.subplots(1, 1 + len(ports), squeeze=False)[0]
    paper_scene.scatter(before, heard[0, SETTLE:] / np.std(heard[0]), "0.35", 2.6)
    before.set(title=f"One of {ANTENNAS} antennas", xlabel="all transmitters at once")
    for index, (axes, port) in enumerate(zip(after, ports)):
        symbols = settled(port)
        stride = max(len(symbols) // paper_scene.POINTS_DRAWN, 1)
        paper_scene.scatter(axes, symbols[::stride], f"C{index}", 1.5)
        axes.set(title=f"Output {index}: {port.modulation[-1]}",
                 xlabel=f"{port.symbol_rate[-1] * SAMPLE_RATE / 1e3:.1f} kBd, "
                        f"SINR {tagged_db(port):.1f} dB")
    figure.savefig(picture, dpi=100)


def show(snr_db: float, seed: int, picture: Path) -> None:
    simulator = bca.simulator_c(
        ANTENNAS, MODULATIONS, snr_db - 10 * np.log10(len(MODULATIONS)), seed,
        samples_per_symbol=SAMPLES_PER_SYMBOL, echoes=[(ECHO_DELAY, ECHO_DB)],
        carrier_offset=[hz / SAMPLE_RATE for hz in CARRIERS_HZ], doppler=DOPPLER_HZ / SAMPLE_RATE)
    print(f"{len(MODULATIONS)} transmitters on one frequency, {ANTENNAS} antennas at "
          f"{SAMPLE_RATE / 1e3:g} kS/s, {snr_db:g} dB SNR, an echo at {ECHO_DB} dB, "
          f"{DOPPLER_HZ} Hz of Doppler.\nThe receiver is told none of this, and finds:\n")
    heard = record(simulator)
    ports = [port for port in bca.receive(heard, len(MODULATIONS)) if len(settled(port)) > 1]

    print("output  modulation  symbol rate   carrier  tagged SINR  true SINR")
    for index, port in enumerate(ports):
        print(f"{index:6}  {port.modulation[-1]:>10}"
              f"{port.symbol_rate[-1] * SAMPLE_RATE / 1e3:9.2f} kBd"
              f"{port.carrier[-1] * SAMPLE_RATE:7.0f} Hz"
              f"{tagged_db(port):10.1f} dB{true_db(port, simulator):8.1f} dB")
    draw(heard, ports, picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paper", action="store_true",
                        help="the paper's scene: 8 transmitters at the symbol rate, 16 antennas")
    parser.add_argument("--snr", type=float, default=30, metavar="DB",
                        help="all transmitters together over the noise at one antenna (30)")
    parser.add_argument("--seed", type=int, default=1, help="chooses the channel and the data (1)")
    parser.add_argument("--picture", type=Path, default=PICTURE, metavar="FILE",
                        help="where the constellations go (build/constellations.png)")
    options = parser.parse_args()

    options.picture.parent.mkdir(parents=True, exist_ok=True)
    (paper_scene.show if options.paper else show)(options.snr, options.seed, options.picture)
    print(f"The constellations before and after are in {options.picture}")


if __name__ == "__main__":
    main()
