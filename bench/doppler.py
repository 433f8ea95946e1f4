# SPDX-License-Identifier: GPL-3.0-or-later
"""dB below the receiver that knows the channel at each instant, against the Doppler shift.

Run it after `. build/env.sh`, with $GR_PYTHON.
"""

import argparse
from itertools import permutations
from pathlib import Path
from typing import Any, Sequence

import numpy as np
from gnuradio import bca, blocks, gr
from matplotlib.figure import Figure
from numpy.typing import NDArray

DOPPLERS = (1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3)  # cycles a sample
ARRAYS = (2, 4)
MODULATIONS = ["qpsk", "16qam"]
SAMPLES_PER_SYMBOL = [4, 3.3]
CARRIERS = [0.002, -0.001]
SNR_DB = 25
WAVES = 16  # in each path's gain
SETTLE = 8192  # samples that are not scored
WINDOW = 512
WINDOWS = 64
SAMPLES = SETTLE + (WINDOWS + 1) * WINDOW
# What a modem after the separator undoes: a short filter, which may change smoothly in a window.
MODEM_LAGS = range(-2, 3)
MODEM_POWERS = range(3)

Array = NDArray[Any]


def transmit(seed: int, modulations: Sequence[str] = MODULATIONS) -> Array:
    """Transmitters by samples, at unit power."""
    top = gr.top_block()
    source = bca.simulator_c(1, modulations, seed=seed, samples_per_symbol=SAMPLES_PER_SYMBOL,
                             carrier_offset=CARRIERS)
    sinks = [blocks.vector_sink_c() for _ in range(1 + len(modulations))]
    for port, sink in enumerate(sinks):
        top.connect((source, port), blocks.head(gr.sizeof_gr_complex, SAMPLES), sink)
    top.run()
    return np.array([sink.data() for sink in sinks[1:]])


def gaussian(random: np.random.Generator, *shape: int) -> Array:
    return np.asarray(random.standard_normal((*shape, 2)) @ [1, 1j] / np.sqrt(2))


def fading(random: np.random.Generator, antennas: int, doppler: float) -> Array:
    """Clarke's model, as samples by antennas by transmitters: waves from random angles."""
    shape = (antennas, len(MODULATIONS))
    time = np.arange(SAMPLES if doppler else 1)[:, None, None]
    channel = np.zeros((len(time), *shape), complex)
    for _ in range(WAVES):
        shift = doppler * np.cos(2 * np.pi * random.random(shape))
        channel += np.exp(2j * np.pi * (shift * time + random.random(shape))) / np.sqrt(WAVES)
    return np.broadcast_to(channel, (SAMPLES, *shape))


def oracle(channel: Array, heard: Array, noise_power: float) -> Array:
    """The MMSE combiner of each sample's own channel, with unit gain for its transmitter."""
    adjoint = channel.conj().transpose(0, 2, 1)
    weights = np.linalg.solve(adjoint @ channel + noise_power * np.eye(len(MODULATIONS)), adjoint)
    gains = np.einsum("nta,nat->tn", weights, channel)
    return np.asarray(np.einsum("nta,an->tn", weights, heard) / gains)


def sinr_db(output: Array, sent: Array) -> Array:
    """Transmitters by windows: what a modem can make of one output, and at least -10 dB."""
    index = SETTLE + np.arange(WINDOWS * WINDOW).reshape(WINDOWS, WINDOW)
    time = np.linspace(-1, 1, WINDOW)
    terms = np.stack([output[index - lag] * time ** power
                      for lag in MODEM_LAGS for power in MODEM_POWERS], axis=2)
    wanted = sent[:, index].transpose(1, 2, 0)
    fitted = terms @ (np.linalg.pinv(terms) @ wanted)
    ratio = np.sum(abs(fitted) ** 2, axis=1) / np.sum(abs(wanted - fitted) ** 2, axis=1)
    return np.asarray(10 * np.log10(np.maximum(ratio, 0.1)).T)


def trial(antennas: int, doppler: float, seed: int) -> tuple[float, float]:
    """The mean SINR of the oracle and of the separator. A transmitter must stay on one port."""
    random = np.random.default_rng([seed, antennas])
    sent, channel = transmit(seed), fading(random, antennas, doppler)
    noise_power = 10 ** (-SNR_DB / 10)
    heard = np.einsum("nat,tn->an", channel, sent)
    heard += np.sqrt(noise_power) * gaussian(random, antennas, SAMPLES)

    known = oracle(channel, heard, noise_power)
    best = [sinr_db(output, sent)[k] for k, output in enumerate(known)]
    ports = np.array([sinr_db(output, sent).mean(axis=1) for output in bca.separate(heard).streams])
    ours = max(ports[chosen, range(len(sent))].mean()
               for chosen in permutations(range(antennas), len(sent)))
    return float(np.mean(best)), float(ours)


def draw(gaps: Array, picture: Path) -> None:
    """From Dopplers by arrays by trials."""
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for antennas, trials in zip(ARRAYS, gaps.transpose(1, 2, 0)):
        axes.semilogx(DOPPLERS, trials.mean(axis=0), "o-", label=f"{antennas} antennas")
        axes.fill_between(DOPPLERS, trials.min(axis=0), trials.max(axis=0), alpha=0.15)
    axes.set(xlabel="Doppler shift, cycles a sample", ylabel="dB below the oracle")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", title="mean, and range of the trials")
    figure.savefig(picture, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=8, help="at each point (%(default)s)")
    parser.add_argument("--picture", type=Path, help="a file to draw the curves in")
    options = parser.parse_args()

    print(f"{'':8}" + "".join(f"{f'{antennas} antennas':>24}" for antennas in ARRAYS))
    print(f"{'Doppler':8}" + len(ARRAYS) * f"{'oracle':>8}{'below':>8}{'worst':>8}")
    gaps = []
    for doppler in DOPPLERS:
        scores = np.array([[trial(antennas, doppler, 1 + k) for k in range(options.trials)]
                           for antennas in ARRAYS])
        best, ours = scores.transpose(2, 0, 1)
        gaps.append(best - ours)
        print(f"{doppler:<8.0e}" + "".join(f"{level.mean():8.1f}{gap.mean():8.1f}{gap.max():8.1f}"
                                           for level, gap in zip(best, gaps[-1])), flush=True)
    if options.picture:
        draw(np.array(gaps), options.picture)


if __name__ == "__main__":
    main()
