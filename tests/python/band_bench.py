# SPDX-License-Identifier: GPL-3.0-or-later
"""Wide bands with known transmitters, and how a scan's table compares with them."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import capture_bench as bench

SEED = int(os.environ.get("BCA_TEST_SEED", 1))
LIGHT = 299792458
LINEAR = ("bpsk", "qpsk", "8psk", "16qam", "64qam")
RADIUS = 0.25
CIRCLE = RADIUS * np.exp(2j * np.pi * np.arange(5) / 5)


@dataclass
class Sender:
    modulation: str
    rate: float  # of its symbols; for OFDM, of its transform's samples
    offset: float
    bearing: float
    snr_db: float = 20  # at one antenna, in a band as wide as its rate
    times: tuple = ((0, np.inf),)
    echo: tuple = None  # seconds, dB, bearing


def phases(positions, bearing, frequency):
    """Of a plane wave at antennas whose positions are x + jy."""
    ahead = (positions * np.exp(-1j * np.radians(bearing))).real
    return np.exp(2j * np.pi * ahead * frequency / LIGHT)


def noise(random, antennas, length):
    return random.standard_normal((antennas, length, 2), np.float32).view(np.complex64)[..., 0] \
        * np.float32(np.sqrt(0.5))


def band(senders, seconds, positions=CIRCLE, rate=bench.RATE, seed=SEED):
    """What the antennas hear, over noise of unit power, and what each transmitter sent."""
    def listed(values):
        return ",".join(map(str, values))

    _, sent = bench.simulate(
        "--force", "--antennas", 1, "--seed", seed, "--sample-rate", rate,
        "--samples", round(seconds * rate), "--sources", len(senders),
        "--modulation", listed(one.modulation for one in senders),
        "--samples-per-symbol", listed(rate / one.rate for one in senders),
        "--carrier-offset", listed(one.offset for one in senders))
    time = np.arange(sent.shape[1]) / rate
    heard = noise(np.random.default_rng(seed), len(positions), len(time))
    for one, signal in zip(senders, sent):
        signal *= sum((start <= time) & (time < end) for start, end in one.times)
        for delay, level_db, bearing in [(0, 0, one.bearing)] + ([one.echo] if one.echo else []):
            gain = 10**((one.snr_db + level_db) / 20) * np.sqrt(one.rate / rate)
            wave = gain * phases(positions, bearing, bench.FREQUENCY + one.offset)
            heard += np.outer(wave.astype(np.complex64), np.roll(signal, round(delay * rate)))
    return heard, sent


def scan(*words, **options):
    return bench.gr_bca("scan", *words, "--output", "out", **options)


def table():
    with Path("out/transmitters.csv").open(newline="") as text:
        return list(csv.DictReader(text))


def turn(a, b):
    return abs((float(a) - float(b) + 180) % 360 - 180)


def row_of(sender):
    """The one row at its frequency and bearing."""
    (row,) = (row for row in table() if row["bearing_deg"]
              and turn(row["bearing_deg"], sender.bearing) < 2
              and abs(float(row["frequency_hz"]) - bench.FREQUENCY - sender.offset)
              < 0.15 * sender.rate)
    return row


def check(senders, seconds):
    """Asserts that the table has a true row for each, and no other."""
    assert len(table()) == len(senders), table()
    for sender in senders:
        row = row_of(sender)
        assert abs(float(row["start_s"]) - sender.times[0][0]) < 0.02, row
        assert abs(float(row["end_s"]) - min(sender.times[-1][1], seconds)) < 0.02, row
        if sender.modulation in LINEAR:
            assert row["modulation"] == sender.modulation, row
            assert abs(float(row["symbol_rate_hz"]) / sender.rate - 1) < 1e-3, row
        elif sender.modulation in ("fm", "ofdm"):
            assert not row["symbol_rate_hz"], row
