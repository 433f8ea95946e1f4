# SPDX-License-Identifier: GPL-3.0-or-later
"""The tables of docs/results.md: dB below the oracle beside FastICA, and packets decoded.

Run it after `. build/env.sh`, with $GR_PYTHON.
"""

import argparse
import re
import sys
from itertools import permutations
from pathlib import Path
from typing import NamedTuple, Sequence

import numpy as np
import packets
from doppler import SAMPLES, SETTLE, SNR_DB, WINDOW, WINDOWS, Array, fading, gaussian, transmit
from gnuradio import bca
from numpy.lib.stride_tricks import sliding_window_view

ANTENNAS = 3
ECHOES = ((2, -6), (5, -10))  # delay in samples, and dB against the direct path
ORACLE_REACH = 20  # samples to either side, of its filter through echoes
ORACLE_HOLD = 0.0016  # cycles of Doppler for which it keeps a filter: an error 50 dB down
MODEM_REACH = 8
FASTICA_BLOCK = 2048
FASTICA_ITERATIONS, FASTICA_TOLERANCE = 100, 1e-6
LOADS = (0.5, 1, 2, 3)
SLOTS = 100
# Every other window, which halves the time.
SCORED = SETTLE + np.arange(WINDOWS * WINDOW).reshape(WINDOWS, WINDOW)[::2]


class Scene(NamedTuple):
    name: str
    modulations: Sequence[str] = ("qpsk", "16qam")
    echoes: Sequence[tuple[int, float]] = ()
    doppler: float = 0


CHANNELS = (
    Scene("still"),
    Scene("echoes", echoes=ECHOES),
    Scene("walking (2e-5)", doppler=2e-5),
    Scene("driving (1e-4)", doppler=1e-4),
    Scene("walking, with echoes", echoes=ECHOES, doppler=2e-5),
)
SIGNALS = (
    Scene("BPSK and 64-QAM", ("bpsk", "64qam")),
    Scene("GMSK and FSK", ("gmsk", "fsk")),
    Scene("two FM", ("fm", "fm")),
    Scene("two AM", ("am", "am")),
    Scene("two SSB", ("ssb", "ssb")),
    Scene("two on-off keyed", ("ook", "ook")),
    Scene("QPSK and OFDM", ("qpsk", "ofdm")),
    Scene("two OFDM", ("ofdm", "ofdm")),
)


def oracle(paths: dict[int, Array], sent: Array, heard: Array, noise_power: float,
           hold: int) -> Array:
    """The linear MMSE filter that knows each path's gain and each transmitter's spectrum."""
    reach = ORACLE_REACH if len(paths) > 1 else 0
    taps = 2 * reach + 1
    span = taps + max(paths)
    # Both stacks run forward in time, and that of the transmitters starts max(paths) earlier.
    past = sliding_window_view(sent, span, axis=1)
    prior = np.zeros((len(sent), span, len(sent), span), complex)
    for k, rows in enumerate(past):
        prior[k, :, k] = rows.T @ rows.conj() / len(rows)
    covariance = prior.reshape(len(sent) * span, -1)
    stacked = sliding_window_view(np.pad(heard, ((0, 0), (reach, reach))), taps, axis=1)

    outputs = []
    for start in range(0, SAMPLES, hold):
        middle = min(start + hold // 2, SAMPLES - 1)
        mixing = sum(np.kron(gains[middle], np.eye(taps, span, max(paths) - delay))
                     for delay, gains in paths.items())
        cross = mixing @ covariance
        weights = np.linalg.solve(cross @ np.conj(mixing).T + noise_power * np.eye(len(cross)),
                                  cross[:, max(paths) + reach::span])
        outputs.append(np.einsum("atk,ant->kn", weights.conj().reshape(ANTENNAS, taps, -1),
                                 stacked[:, start:start + hold]))
    return np.hstack(outputs)


def fastica(heard: Array, count: int) -> Array:
    """Bingham and Hyvarinen's symmetric iteration, with the contrast of bench/fastica.h."""
    powers, axes = np.linalg.eigh(heard @ heard.conj().T / heard.shape[1])
    white = (axes[:, -count:] / np.sqrt(powers[-count:])).conj().T @ heard
    adjoint = white.conj().T / white.shape[1]
    rows = np.eye(count, dtype=complex)
    for _ in range(FASTICA_ITERATIONS):
        outputs = rows @ white
        slope = 1 / (1 + abs(outputs) ** 2)
        left, _, right = np.linalg.svd(
            (slope * outputs) @ adjoint - np.mean(slope ** 2, axis=1, keepdims=True) * rows)
        previous, rows = rows, left @ right
        if 1 - abs(np.sum(rows * previous.conj(), axis=1)).min() < FASTICA_TOLERANCE:
            break
    return np.asarray(rows @ white)


def errors(outputs: Array, sent: Array) -> Array:
    """Outputs by transmitters by windows: the energy of what a modem's equaliser leaves wrong."""
    wanted = sent.T[SCORED]
    found = []
    for output in outputs:
        lags = sliding_window_view(np.pad(output.astype(complex), MODEM_REACH), 2 * MODEM_REACH + 1)
        terms = np.dstack([lags[SCORED], lags[SCORED] * np.linspace(-1, 1, WINDOW)[:, None]])
        adjoint = terms.conj().transpose(0, 2, 1)
        # The loading only lets an idle output through.
        weights = np.linalg.solve(adjoint @ terms + 1e-9 * np.eye(terms.shape[2]), adjoint @ wanted)
        found.append(np.sum(abs(wanted - terms @ weights) ** 2, axis=1).T)
    return np.array(found)


def trial(scene: Scene, seed: int) -> tuple[float, float, float]:
    """The mean SINR in dB of the oracle, the separator and FastICA."""
    random = np.random.default_rng(seed)
    sent = transmit(seed, scene.modulations)
    paths = {delay: 10 ** (level_db / 20) * fading(random, ANTENNAS, scene.doppler)
             for delay, level_db in ((0, 0), *scene.echoes)}
    noise_power = 10 ** (-SNR_DB / 10)
    heard = np.sqrt(noise_power) * gaussian(random, ANTENNAS, SAMPLES)
    for delay, gains in paths.items():
        heard += np.einsum("nat,tn->an", gains, np.roll(sent, delay, axis=1))
    energy = np.sum(abs(sent[:, SCORED.ravel()]) ** 2, axis=1)

    def mean_db(error: Array) -> float:
        return float(np.mean(10 * np.log10(energy / error.sum(axis=1))))

    def on_fixed_ports(outputs: Array) -> float:
        error = errors(outputs, sent)
        return max(mean_db(error[ports, range(len(sent))])
                   for ports in permutations(range(len(outputs)), len(sent)))

    def by_fastica(block: int) -> float:
        outputs = np.hstack([fastica(heard[:, start:start + block], len(sent))
                             for start in range(0, SAMPLES, block)])
        return mean_db(errors(outputs, sent).min(axis=0))

    hold = round(ORACLE_HOLD / scene.doppler) if scene.doppler else SAMPLES
    known = oracle(paths, sent, heard, noise_power, hold)
    return (on_fixed_ports(known), on_fixed_ports(bca.separate(heard).streams),
            max(by_fastica(FASTICA_BLOCK), by_fastica(SAMPLES)))


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def oracle_table(title: str, scenes: Sequence[Scene], seeds: range) -> str:
    rows = []
    for scene in scenes:
        best, ours, ica = np.transpose([trial(scene, seed) for seed in seeds])
        figures = best.mean(), np.mean(best - ours), np.max(best - ours), np.mean(best - ica)
        rows.append([scene.name, *(f"{round(figure, 1) + 0:.1f}" for figure in figures)])
    return table([title, "oracle's SINR, dB", "gr-bca, dB below", "in its worst trial",
                  "FastICA, dB below"], rows)


def packet_table(seed: int) -> str:
    traffic, air = packets.example_modules()
    rows = []
    for load in LOADS:
        ships = np.random.default_rng(seed).poisson(load, SLOTS).tolist()
        alone, separated = zip(*(packets.good_packets(traffic, air, ships, antennas)
                                 for antennas in packets.ARRAYS))
        rows.append([f"{figure:g}" for figure in (load, sum(ships), alone[0], *separated)])
    return table(["packets a slot", "sent", "decoded from one antenna",
                  *(f"with gr-bca on {antennas}" for antennas in packets.ARRAYS)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first trial (%(default)s)")
    parser.add_argument("--trials", type=int, default=3, help="of each scene (%(default)s)")
    parser.add_argument("--page", type=Path, help="a Markdown file whose tables are replaced")
    options = parser.parse_args()

    seeds = range(options.seed, options.seed + options.trials)
    tables = [oracle_table("channel", CHANNELS, seeds), oracle_table("signals", SIGNALS, seeds),
              packet_table(options.seed)]
    print(*tables, sep="\n")
    if options.page:
        page = options.page.read_text()
        for new in tables:
            first_cell = re.escape(new[:new.index(" | ") + 2])
            page, count = re.subn(rf"(?m)^{first_cell}.*\n(\|.*\n)*", new, page)
            if count != 1:
                sys.exit(f"{options.page} must have one table headed {new.splitlines()[0]}")
        options.page.write_text(page)


if __name__ == "__main__":
    main()
