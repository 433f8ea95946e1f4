# SPDX-License-Identifier: GPL-3.0-or-later
"""One page for a scan: the spectrogram with its transmitters, a compass, and a panel for each."""

import math
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from .panels import PANEL_INCHES, draw_source
from .results import read_sources
from .scan_results import Spectrogram, Transmitter, read_spectrogram, read_transmitters

COLUMNS = 5
MOST_PANELS = 20  # fill a page; those longest on the air get them
OVERVIEW_INCHES = 4.6
LEAST_RANGE_DB = 10  # so that noise looks like noise
# Shares of the picture: the least size of a box, and the room that a number takes.
LEAST_BOX = 0.006
LABEL_WIDTH, LABEL_HEIGHT = 0.025, 0.06
LABEL_DEGREES = 12


def colour_of(one: Transmitter) -> str:
    """Not matplotlib's grey, which the spectrogram has."""
    return f"C{(0, 1, 2, 3, 4, 5, 6, 8, 9)[one.number % 9]}"


def label(axes: Axes, one: Transmitter, x: float, y: float) -> None:
    axes.text(x, y, str(one.number), color="white", weight="bold", ha="center", va="center",
              fontsize=9, bbox={"boxstyle": "round,pad=0.2", "color": colour_of(one)})


def draw_spectrogram(axes: Axes, picture: Spectrogram, everyone: list[Transmitter],
                     named: list[Transmitter]) -> None:
    # After a retune, one axis can only show offsets.
    centre = picture.centres[0] if np.ptp(picture.centres) == 0 else 0
    unit, scale = ("MHz", 1e6) if abs(centre) + picture.offsets[-1] >= 1e6 else ("kHz", 1e3)
    step = picture.offsets[1] - picture.offsets[0]
    low, high = (centre + picture.offsets[[0, -1]] + [-step / 2, step / 2]) / scale
    end = picture.times[-1] + picture.times[0]
    image = axes.imshow(picture.levels_db, cmap="Greys", aspect="auto", extent=(low, high, end, 0),
                        vmin=-2, vmax=max(picture.levels_db.max(), LEAST_RANGE_DB) * 1.3)
    axes.figure.colorbar(image, ax=axes, label="dB over the noise", pad=0.01, aspect=30)
    axes.set(xlabel=f"{'frequency' if centre else 'offset'} ({unit})", ylabel="time (s)")
    axes.ticklabel_format(useOffset=False)

    taken: list[tuple[float, float]] = []
    for one in everyone:
        width = max(one.bandwidth / scale, LEAST_BOX * (high - low))
        boxes = []
        for start, stop in one.times:
            row = np.abs(picture.times - (start + stop) / 2).argmin()
            middle = (one.frequency - picture.centres[row] + centre) / scale
            boxes.append(Rectangle((middle - width / 2, start), width,
                                   max(stop - start, LEAST_BOX * end)))
        axes.add_collection(PatchCollection(boxes, facecolor="none", edgecolor=colour_of(one),
                                            linewidth=1.5), autolim=False)
        if boxes and one in named:
            x = boxes[0].get_x() + width + LABEL_WIDTH * (high - low) / 2
            y = min(boxes[0].get_y() + LABEL_HEIGHT * end / 2, (1 - LABEL_HEIGHT / 2) * end)
            while any(abs(x - u) < LABEL_WIDTH * (high - low) and abs(y - v) < LABEL_HEIGHT * end
                      for u, v in taken):
                x += LABEL_WIDTH * (high - low) / 4
            taken.append((x, y))
            label(axes, one, x, y)


def draw_compass(axes: Axes, everyone: list[Transmitter], named: list[Transmitter]) -> None:
    taken: list[tuple[float, float]] = []
    for one in everyone:
        if one.bearing is None:
            continue
        angle, radius = math.radians(one.bearing), 0.9
        while any(abs((one.bearing - other + 180) % 360 - 180) * radius < LABEL_DEGREES
                  and radius == length for other, length in taken) and radius > 0.3:
            radius -= 0.15
        axes.plot([angle, angle], [0, 1], color=colour_of(one))
        if one in named:
            taken.append((one.bearing, radius))
            label(axes, one, angle, radius)
    axes.set(ylim=(0, 1), yticks=[], title="bearing, from the array's x axis")
    axes.grid(alpha=0.3)


def draw_scan(folder: Path, view: str) -> Figure:
    everyone, picture = read_transmitters(folder), read_spectrogram(folder)
    named = sorted(everyone, key=lambda one: sum(start - stop for start, stop in one.times))
    named = sorted(named[:MOST_PANELS], key=lambda one: one.number)
    sources = {source.name: source
               for source in read_sources(folder, [one.number for one in named])}
    heights = [OVERVIEW_INCHES, PANEL_INCHES * math.ceil(len(named) / COLUMNS) or 0.01]
    figure = pyplot.figure(figsize=(PANEL_INCHES * COLUMNS, sum(heights)), layout="constrained")
    overview, below = figure.subfigures(2, 1, height_ratios=heights)

    has_compass = any(one.bearing is not None for one in everyone)
    grid = overview.add_gridspec(1, 3)
    axes = overview.add_subplot(grid[:2] if has_compass else grid[:])
    if len(picture.times):
        draw_spectrogram(axes, picture, everyone, named)
    axes.set_title(f"{len(everyone) or 'no'} transmitter{'s' * (len(everyone) > 1)}" +
                   f", of which {len(named)} are drawn below" * (len(named) < len(everyone)))
    if has_compass:
        draw_compass(overview.add_subplot(grid[2], projection="polar"), everyone, named)

    grid = below.add_gridspec(max(math.ceil(len(named) / COLUMNS), 1), COLUMNS)
    for index, one in enumerate(named):
        axes = below.add_subplot(grid[index])
        if source := sources.get(f"source{one.number}"):
            draw_source(axes, source, view, colour_of(one))
        axes.set_title(f"{one.number}: {one.modulation}, {one.sinr_db:.1f} dB\n"
                       f"{one.frequency / 1e6:.4f} MHz", fontsize=10, parse_math=False)
    return figure
