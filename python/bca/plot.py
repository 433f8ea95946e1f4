# SPDX-License-Identifier: GPL-3.0-or-later
"""gr_bca_plot: draws each separated transmitter, and their SINR over time."""

import argparse
import math
import sys
from pathlib import Path
from typing import Any, Optional

import matplotlib
import numpy as np
from matplotlib import mlab, pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from .results import Source, UnreadableResults, read_sources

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
MOST_COLUMNS = 4  # of up to 8 sources; more get a squarer grid
LEAST_SINR_SPAN_DB = 10  # so that a steady link looks steady

EXAMPLES = """examples:
  gr_bca_plot out
  gr_bca_plot out --output out.png --view spectrum"""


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


def draw_sinr(axes: Axes, sources: list[Source]) -> None:
    rate = sources[0].sample_rate
    for index, source in enumerate(sources):
        times = np.column_stack([source.starts, source.ends]).ravel() / (rate or 1)
        unlocked = carrying(source) & ~source.locked
        for blocks, style, label in ((source.locked, "-", source.name), (unlocked, ":", None)):
            levels = np.repeat(np.where(blocks, source.sinr_db, np.nan), 2)
            axes.plot(times, levels, style, color=f"C{index}", label=label)
    axes.plot([], [], ":", color="grey", label="not locked")
    low, high = axes.get_ylim()
    margin = max(LEAST_SINR_SPAN_DB - (high - low), 0) / 2
    axes.set(xlim=(0, len(sources[0].samples) / (rate or 1)), ylim=(low - margin, high + margin))
    axes.set(xlabel="time (s)" if rate else "sample", ylabel="SINR (dB)")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25), ncol=6, frameon=False)


def draw(sources: list[Source], view: str) -> Figure:
    columns = min(len(sources), max(MOST_COLUMNS, math.ceil(math.sqrt(len(sources)))))
    rows = math.ceil(len(sources) / columns)
    size = PANEL_INCHES * max(columns, 3), PANEL_INCHES * (rows + 1.1)
    figure = pyplot.figure(figsize=size, layout="constrained")
    figure.get_layout_engine().set(w_pad=0.1, h_pad=0.1)
    grid = figure.add_gridspec(rows + 1, columns, height_ratios=[1] * rows + [0.8])
    for index, source in enumerate(sources):
        draw_source(figure.add_subplot(grid[index]), source, view, f"C{index}")
    draw_sinr(figure.add_subplot(grid[rows, :]), sources)
    return figure


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="gr_bca_plot", epilog=EXAMPLES, formatter_class=argparse.RawDescriptionHelpFormatter,
        description="Draws each transmitter that gr_bca separate wrote, and their SINR over time.")
    parser.add_argument("folder", metavar="DIR", type=Path,
                        help="the output of gr_bca separate, or any file in it")
    parser.add_argument("-o", "--output", metavar="FILE.png", type=Path,
                        help="save the picture (PNG, SVG or PDF) instead of showing it; without "
                             "a display, it goes to DIR/sources.png")
    parser.add_argument("--view", choices=("auto", "constellation", "spectrum"), default="auto",
                        help="auto draws constellations of what --symbols wrote and at one "
                             "sample a symbol, else spectra")
    parser.add_argument("--force", action="store_true", help="replace the picture if it exists")
    return parser.parse_args()


def run(options: argparse.Namespace) -> None:
    folder = options.folder.parent if options.folder.is_file() else options.folder
    sources = read_sources(folder)
    if not sources:
        raise UnreadableResults(f"{folder}: no transmitter was found, so none is drawn")
    if options.output:
        matplotlib.use("agg")
    figure = draw(sources, options.view)
    if figure.canvas.required_interactive_framework:
        pyplot.show()
        return
    output = options.output or folder / "sources.png"
    if output.exists() and not options.force:
        raise ValueError(f"{output}: it exists; choose another --output, or give --force")
    figure.savefig(output, format=output.suffix[1:].lower() or "png", bbox_inches="tight")
    print(f"Wrote {output}")


def main() -> int:
    options = parse_arguments()
    try:
        run(options)
    except OSError as error:
        print(f"gr_bca_plot: {error.filename or options.output}: {error.strerror}", file=sys.stderr)
    except (UnreadableResults, ValueError) as error:
        print(f"gr_bca_plot: {error}", file=sys.stderr)
    else:
        return 0
    return 1
