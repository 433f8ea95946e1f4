# SPDX-License-Identifier: GPL-3.0-or-later
"""One separated transmitter as a constellation or a spectrum."""

from typing import Any, Optional

import numpy as np
from matplotlib import mlab
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from .results import Source

EXCERPT_LENGTH = 1 << 15  # gives a smooth spectrum
MOST_POINTS = 4000  # fill a 256-QAM constellation without blotting it
HISTOGRAM_BINS = 100  # keep 16 levels apart
SPECTRUM_BINS = 256
SPECTRUM_RANGE_DB = 70
# Symbols at one sample each are white; pulse shaping leaves part of the band empty.
FLATNESS_BINS = 16
FLATNESS_DB = 5
IDLE_SINR_DB = -30  # what the separator reports for a port that carries nothing
PANEL_INCHES = 2.8


def carrying(source: Source) -> NDArray[np.bool_]:
    return source.locked | (source.sinr_db > IDLE_SINR_DB)


def excerpt(source: Source) -> NDArray[Any]:
    """The middle of the longest locked stretch or, if there is none, of the longest in use."""
    choices = (source.locked, carrying(source), np.ones_like(source.locked))
    blocks = next(choice for choice in choices if choice.any())
    edges = np.flatnonzero(np.diff(blocks, prepend=False, append=False))
    starts, ends = source.starts[edges[0::2]], source.ends[edges[1::2] - 1]
    longest = np.argmax(ends - starts)
    start = max(starts[longest], (starts[longest] + ends[longest] - EXCERPT_LENGTH) // 2)
    return np.array(source.samples[start:min(ends[longest], start + EXCERPT_LENGTH)])


def spectrum(samples: NDArray[Any], bins: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Cycles a sample, and the density there in dB from its peak."""
    padded = np.pad(samples, (0, max(bins - len(samples), 0)))
    density, cycles = mlab.psd(padded, NFFT=bins, Fs=1, noverlap=bins // 2)
    density = np.maximum(density, np.finfo(np.float32).tiny)
    return cycles, 10 * np.log10(density / density.max())


def is_white(samples: NDArray[Any]) -> bool:
    return bool(spectrum(samples, FLATNESS_BINS)[1].min() > -FLATNESS_DB)


def draw_constellation(axes: Axes, samples: NDArray[Any], colour: str) -> None:
    if np.isrealobj(samples):
        axes.hist(samples, bins=HISTOGRAM_BINS, density=True, color=colour)
        axes.set(xlabel="value", ylabel="density")
        return
    points = samples[max(len(samples) - MOST_POINTS, 0) // 2:][:MOST_POINTS]
    reach = 1.15 * (np.abs(points).max(initial=0) or 1)
    axes.plot(points.real, points.imag, ".", markersize=2, alpha=0.5, color=colour)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), xlabel="I", ylabel="Q")


def draw_spectrum(axes: Axes, samples: NDArray[Any], rate: Optional[float], colour: str) -> None:
    cycles, density_db = spectrum(samples, SPECTRUM_BINS)
    axes.plot(cycles * (rate or 1), density_db, linewidth=1, color=colour)
    lowest = max(min(density_db.min(), -20), -SPECTRUM_RANGE_DB)
    axes.set(ylim=(lowest - 3, 3), ylabel="dB")
    axes.set_xlabel("offset (Hz)" if rate else "cycles a sample")
    axes.locator_params("x", nbins=5)
    if rate:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def draw_source(axes: Axes, source: Source, view: str, colour: str) -> None:
    samples = excerpt(source)
    name = source.name
    if source.symbols and view != "spectrum":
        draw_constellation(axes, source.symbols.values, colour)
        name += f", {source.symbols.modulation}"
    elif view == "constellation" or (view == "auto" and is_white(samples)):
        draw_constellation(axes, samples, colour)
    else:
        draw_spectrum(axes, samples, source.sample_rate, colour)
    weights = carrying(source) * np.maximum(source.ends - source.starts, 1)
    verdict = "never locked"
    if source.locked.any():
        verdict = f"{np.average(source.sinr_db, weights=weights):.1f} dB"
    axes.set_title(f"{name}: {verdict}")
    axes.set_box_aspect(1)
