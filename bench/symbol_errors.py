# SPDX-License-Identifier: GPL-3.0-or-later
"""Symbol error rate against Es/N0: the receiver, told nothing, beside the stock loops and theory.

Run it after `. build/env.sh`, with $GR_PYTHON.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import bca, blocks, digital, filter, gr
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.signal import correlate
from scipy.special import erfc

SAMPLES_PER_SYMBOL = 4
CLOCK_ERROR = 5e-5
ROLLOFF = 0.35
CARRIER = 5e-4  # cycles a sample: little enough for the stock loops to pull in
LOOP_BANDWIDTH = 0.01
FILTER_ARMS = 32
SETTLING = 4000  # symbols that are not counted, for the stock loops' sake
STRETCH = 1000  # symbols for which one turn is chosen, so that a slip costs only part of one
ORDERS = {"qpsk": 4, "8psk": 8, "16qam": 16, "64qam": 64}
THEORETICAL_RATES = (1e-1, 3e-2, 1e-2, 3e-3, 1e-3)

Signal = NDArray[Any]


def points_of(name: str) -> Signal:
    if name == "8psk":
        return np.asarray(np.exp(2j * np.pi * np.arange(8) / 8))
    side = int(np.sqrt(ORDERS[name]))
    levels = np.arange(1 - side, side, 2)
    grid: Signal = (levels[:, None] + 1j * levels).ravel()
    return np.asarray(grid / np.sqrt(np.mean(abs(grid)**2)))


def theory(name: str, es_n0_db: Any) -> Any:
    order, ratio = ORDERS[name], 10**(es_n0_db / 10)
    if name == "8psk":
        return erfc(np.sqrt(ratio) * np.sin(np.pi / order))
    rail = (1 - order**-0.5) * erfc(np.sqrt(1.5 * ratio / (order - 1)))
    return 1 - (1 - rail)**2


def needed_db(name: str, rate: float) -> float:
    """The Es/N0 at which theory gives this error rate."""
    return float(brentq(lambda db: theory(name, db) - rate, -60, 60))


def through(*chain: Any) -> Signal:
    top, sink = gr.top_block(), blocks.vector_sink_c()
    top.connect(*chain, sink)
    top.run()
    return np.array(sink.data(), np.complex64)


def transmit(name: str, es_n0_db: float, count: int, seed: int) -> tuple[Signal, Signal]:
    """The samples, at unit signal power, and the symbols in them."""
    period = SAMPLES_PER_SYMBOL * (1 + CLOCK_ERROR)
    source = bca.simulator_c(1, [name], es_n0_db - 10 * np.log10(period), seed, channel=[[1]],
                             samples_per_symbol=period, rolloff=ROLLOFF, carrier_offset=CARRIER)
    length = int(count * period)
    return through(source, blocks.head(gr.sizeof_gr_complex, length)), source.symbols(0, length)[1]


def stock(name: str, samples: Signal) -> Signal:
    """Told the rate, pulse, level and modulation. For QAM the Costas loop is decision-directed."""
    rate = FILTER_ARMS * SAMPLES_PER_SYMBOL
    pulse = filter.firdes.root_raised_cosine(FILTER_ARMS, rate, 1, ROLLOFF, 11 * rate)
    constellation = digital.constellation_calcdist(
        points_of(name), [], 4, 1, digital.constellation.POWER_NORMALIZATION).base()
    symbols = through(blocks.vector_source_c(samples), digital.symbol_sync_cc(
        digital.TED_SIGNAL_TIMES_SLOPE_ML, SAMPLES_PER_SYMBOL, LOOP_BANDWIDTH, 1.0, 1.0, 0.01, 1,
        constellation, digital.IR_PFB_MF, FILTER_ARMS, pulse))
    noise = (np.mean(abs(samples)**2) - 1) / SAMPLES_PER_SYMBOL
    source = blocks.vector_source_c(symbols * np.sqrt((1 + noise) / np.mean(abs(symbols)**2)))
    if name.endswith("psk"):
        turned = through(source, digital.costas_loop_cc(LOOP_BANDWIDTH, ORDERS[name]))
        return np.asarray(turned * np.exp(1j * np.pi / 8)) if name == "8psk" else turned
    top, sink = gr.top_block(), blocks.vector_sink_c()
    loop = digital.constellation_receiver_cb(constellation, LOOP_BANDWIDTH, -0.05, 0.05)
    top.connect(source, loop, blocks.null_sink(1))
    for port in (1, 2, 3):
        top.connect((loop, port), blocks.null_sink(gr.sizeof_float))
    top.connect((loop, 4), sink)
    top.run()
    return np.array(sink.data())


def error_rate(name: str, heard: Signal, sent: Signal) -> float:
    """At the best lag. Symbols that are missing count as errors."""
    if len(heard) < STRETCH:
        return 1 - 1 / ORDERS[name]
    steps = [row[1:] * row[:-1].conj() for row in (heard, sent)]
    lag = np.argmax(abs(correlate(*steps))) - (len(sent) - 2)
    index = np.arange(SETTLING, len(sent) // STRETCH * STRETCH - STRETCH).reshape(-1, STRETCH)
    soft, wanted = heard[np.clip(index + lag, 0, len(heard) - 1)], sent[index]
    step = 2 * np.pi / (8 if name == "8psk" else 4)
    turn = step * np.round(np.angle(np.sum(soft * wanted.conj(), axis=1, keepdims=True)) / step)
    points = points_of(name)
    decided = [points[abs(row[:, None] - points).argmin(1)] for row in soft * np.exp(-1j * turn)]
    return float(np.mean(abs(decided - wanted) > 1e-3))


def measure(name: str, rate: float, count: int, seed: int) -> tuple[float, float, float]:
    """Es/N0, and there the error rates of the receiver and of the stock loops."""
    es_n0_db = needed_db(name, rate)
    samples, sent = transmit(name, es_n0_db, count, seed)
    return (es_n0_db, error_rate(name, bca.receive(samples)[0].symbols, sent),
            error_rate(name, stock(name, samples), sent))


def draw(curves: dict[str, Signal], picture: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for index, (name, rows) in enumerate(curves.items()):
        es_n0_db, ours, theirs = rows.T
        span = np.linspace(es_n0_db[0] - 1, es_n0_db[-1] + 0.7)
        axes.semilogy(span, theory(name, span), color=f"C{index}", linewidth=1)
        axes.plot(es_n0_db, ours, "o", es_n0_db, theirs, "x:", color=f"C{index}")
        axes.text(span[-1], 2.5e-4, name, color=f"C{index}", ha="center")
    for style, label in (("-", "theory"), ("o", "BCA Receiver, told nothing"),
                         ("x:", "stock loops, told rate and modulation")):
        axes.plot([], [], style, color="grey", label=label)
    axes.set(xlabel="Es/N0 (dB)", ylabel="symbol error rate", ylim=(2e-4, 1))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncol=3, frameon=False, fontsize=9)
    figure.savefig(picture, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--symbols", type=int, default=200000, help="at each point (%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--picture", type=Path, help="a file to draw the curves in")
    options = parser.parse_args()

    print(f"{'':8}{'Es/N0':>7}{'theory':>10}{'receiver':>10}{'dB lost':>9}{'stock':>10}"
          f"{'dB lost':>9}")
    curves = {}
    for name in ORDERS:
        rows = []
        for index, rate in enumerate(THEORETICAL_RATES):
            rows.append(measure(name, rate, options.symbols, 100 * options.seed + index))
            es_n0_db, *rates = rows[-1]
            losses = [es_n0_db - needed_db(name, np.clip(each, 1e-9, 0.74)) for each in rates]
            print(f"{name:8}{es_n0_db:7.1f}{rate:10.1e}",
                  *(f"{each:9.1e}{loss:9.2f}" for each, loss in zip(rates, losses)), flush=True)
        curves[name] = np.array(rows)
    if options.picture:
        draw(curves, options.picture)


if __name__ == "__main__":
    main()
