# SPDX-License-Identifier: GPL-3.0-or-later
"""gr_bca_plot: draws the transmitters that gr_bca separate or scan wrote."""

import argparse
import math
import sys
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .panels import PANEL_INCHES, carrying, draw_source
from .results import Source, UnreadableResults, read_sources
from .scan_plot import draw_scan
from .scan_results import TABLE_NAME

MOST_COLUMNS = 4  # of up to 8 sources; more get a squarer grid
LEAST_SINR_SPAN_DB = 10  # so that a steady link looks steady

EXAMPLES = """examples:
  gr_bca_plot out
  gr_bca_plot out --output out.png --view spectrum"""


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
        description="Draws each transmitter that gr_bca separate wrote, and their SINR over time; "
                    "or each that gr_bca scan wrote, on a spectrogram and a compass.")
    parser.add_argument("folder", metavar="DIR", type=Path,
                        help="the output of gr_bca separate or scan, or any file in it")
    parser.add_argument("-o", "--output", metavar="FILE.png", type=Path,
                        help="save the picture (PNG, SVG or PDF) instead of showing it; without "
                             "a display, it goes to DIR/sources.png")
    parser.add_argument("--view", choices=("auto", "constellation", "spectrum"), default="auto",
                        help="auto draws constellations where there are symbols and at one "
                             "sample a symbol, else spectra")
    parser.add_argument("--force", action="store_true", help="replace the picture if it exists")
    return parser.parse_args()


def run(options: argparse.Namespace) -> None:
    folder = options.folder.parent if options.folder.is_file() else options.folder
    if options.output:
        matplotlib.use("agg")
    if (folder / TABLE_NAME).exists():
        figure = draw_scan(folder, options.view)
    elif sources := read_sources(folder):
        figure = draw(sources, options.view)
    else:
        raise UnreadableResults(f"{folder}: no transmitter was found, so none is drawn")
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
