# SPDX-License-Identifier: GPL-3.0-or-later
"""Inan, Erdogan and Cruces, "Stationary Point Characterization for a Class of BCA Algorithms"."""

from collections import defaultdict
from functools import partial

import numpy as np
from gnuradio import bca, blocks, gr
from matplotlib.figure import Figure

from . import plots, sources
from .separators import bounded, complex_fastica, fastica
from .signals import Random, Signals, align, sinr_db, sir_db, total_sir_db
from .trials import Scores, Trials

ANTENNAS = 16
MODULATIONS = 4 * ["qpsk"] + 4 * ["16qam"]
BLOCK_LENGTHS = (100, 200, 500, 1000, 2000)
PICTURES = 6
ITERATIONS = 1000

VARIANTS = {
    "J2,1": bounded(alpha=1, refine=False),
    "J2,1, α = 0.95": bounded(alpha=0.95, refine=False),
    "gr-bca's defaults": bounded(),
}


def convergence(trials: Trials) -> Figure:
    """Fig. 4, for all four objectives, with the paper's steps and with the module's."""
    rules = {"steps 0.5 / (t + 1)": 0.5 / np.arange(1, ITERATIONS + 1),
             "steps 0.1 to 1e-5": np.geomspace(0.1, 1e-5, ITERATIONS)}
    objectives = bca.objective.__members__
    figure, grid = plots.panels("Three copula-t sources from random starts (Inan et al., Fig. 4)",
                                len(rules), len(objectives), (2.8, 2.6))
    random = trials.example()
    channel = random.normal(size=(5, 3))
    mixtures = channel @ sources.copula(random, 20_000, count=3, correlation=0.5)
    print("  final SIR (dB): least, median")
    for row, (rule, steps) in zip(grid, rules.items()):
        for axes, (name, objective) in zip(row, objectives.items()):
            curves = [total_sir_db(bca.trace_ascent(mixtures, start.normal(size=channel.T.shape),
                                                    steps, objective) @ channel)
                      for start in trials.others()]
            axes.plot(np.transpose(curves), color="C0", linewidth=0.6, alpha=0.6)
            axes.set(title=name, ylim=(-5, 90))
            axes.grid(alpha=0.3)
            finals = np.array(curves)[:, -1]
            plots.print_row(f"{name}, {rule}", [finals.min(), np.median(finals)])
        row[0].set_ylabel(f"SIR (dB), {rule}")
    for axes in grid[-1]:
        axes.set_xlabel("iteration")
    return plots.sign(figure, trials.count)


def block_length_at_30_db(trials: Trials) -> Figure:
    return _against_block_length(trials, 30, "Fig. 5")


def block_length_at_15_db(trials: Trials) -> Figure:
    return _against_block_length(trials, 15, "Fig. 6")


def _against_block_length(trials: Trials, snr_db: float, name: str) -> Figure:
    scores = [_score_receivers(trials, snr_db, length) for length in BLOCK_LENGTHS]
    title = f"{len(MODULATIONS)} transmitters, {ANTENNAS} antennas, {snr_db} dB"
    return plots.mean_curves(f"{title} (Inan et al., {name})", "block length", "SINR (dB)",
                             BLOCK_LENGTHS, scores)


def _score_receivers(trials: Trials, snr_db: float, length: int) -> Scores:
    scores: Scores = defaultdict(list)
    for random in trials:
        heard, channel, noise_power = _simulate(random, snr_db, length)
        # Outputs are linear in the inputs, so least squares recovers any method's matrix.
        inverse = np.linalg.pinv(heard - heard.mean(axis=1, keepdims=True))
        for name, separate in (VARIANTS | {"complex FastICA": complex_fastica}).items():
            matrix = separate(heard, len(MODULATIONS)) @ inverse
            scores[name].append(sinr_db(matrix, channel, noise_power))
        covariance = channel @ channel.conj().T + noise_power * np.eye(ANTENNAS)
        oracle = np.linalg.solve(covariance, channel).conj().T
        scores["MMSE, channel known"].append(sinr_db(oracle, channel, noise_power))
    return scores


def _simulate(random: Random, snr_db: float, length: int) -> tuple[Signals, Signals, float]:
    """What the antennas hear, the channel and the noise power. The SNR is of all transmitters."""
    simulator = bca.simulator_c(ANTENNAS, MODULATIONS, snr_db - 10 * np.log10(len(MODULATIONS)),
                                seed=int(random.integers(2 ** 32)))
    flowgraph = gr.top_block()
    sinks = [blocks.vector_sink_c() for _ in range(ANTENNAS)]
    for antenna, sink in enumerate(sinks):
        flowgraph.connect((simulator, antenna), blocks.head(gr.sizeof_gr_complex, length), sink)
    flowgraph.run()
    heard = np.array([sink.data() for sink in sinks])
    return heard, simulator.channel().astype(complex), simulator.noise_power()


def _overlay(random: Random, pictures: Signals) -> Signals:
    return np.asarray(random.uniform(size=(PICTURES, PICTURES)) @ pictures)


def separated_photographs(trials: Trials) -> Figure:
    """Fig. 7."""
    random = trials.example()
    pictures = sources.photographs(random, PICTURES, snr_db=15)
    mixtures = _overlay(random, pictures)
    rows = {"sources": pictures, "mixtures": mixtures}
    for name, separate in ({"FastICA": fastica()} | VARIANTS).items():
        outputs = separate(mixtures, PICTURES)
        rows[f"{name}\nSIR {sir_db(outputs, pictures):.1f} dB"] = align(outputs, pictures)
    figure, grid = plots.panels("Photographs with noise at 15 dB (Inan et al., Fig. 7)",
                                len(rows), PICTURES, (1.6, 1.6))
    for row, (name, signals) in zip(grid, rows.items()):
        row[0].set_ylabel(name)
        for axes, signal in zip(row, signals):
            axes.imshow(signal.reshape(sources.PHOTOGRAPH_SIDE, -1), cmap="gray")
            axes.set(xticks=[], yticks=[])
    return plots.sign(figure, 1)


def photographs_against_snr(trials: Trials) -> Figure:
    """Fig. 8."""
    levels = (15, 20, 25, 30, 35)
    separators = VARIANTS | {"FastICA": fastica()}
    draws = [partial(sources.photographs, count=PICTURES, snr_db=level) for level in levels]
    scores = [trials.compare(separators, draw, _overlay) for draw in draws]
    return plots.mean_curves("Six photographs (Inan et al., Fig. 8)", "SNR (dB)", "SIR (dB)",
                             levels, scores, x_scale="linear")
