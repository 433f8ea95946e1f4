# SPDX-License-Identifier: GPL-3.0-or-later
"""gr_bca separate --symbols, and its plot."""

from pathlib import Path

import matplotlib
import numpy as np
import pytest
from gnuradio import bca
from gnuradio.bca import plot, results

import capture_bench as bench
from capture_bench import scratch_folder  # noqa: F401

pytestmark = pytest.mark.usefixtures("scratch_folder")
matplotlib.use("agg")


def symbol_files():
    return sorted(path.name for path in Path("out").glob("symbols*"))


def test_symbols_have_their_sources_number_and_are_described_and_drawn():
    _, truth = bench.simulate("--modulation", "fm,16qam,qpsk", "--samples-per-symbol", "8,4,2.5",
                              "--carrier-offset", "0,20k,-10k", "--sample-rate", "1M",
                              "--frequency", "433M", "--antennas", 4, "--samples", 30000)
    printed = bench.separate("scene", "--symbols")
    numbers = np.argmax(abs(truth @ bench.streams().conj().T), axis=1)
    assert len(symbol_files()) == 4
    titles = [axes.get_title() for axes in
              plot.draw(results.read_sources(Path("out")), "auto").axes]
    for number, name, rate, carrier in zip(numbers[1:], ("16qam", "qpsk"), (250e3, 400e3),
                                           (20e3, -10e3)):
        symbols = bca.load(f"out/symbols{number}.sigmf-meta")
        assert symbols.sample_rate == pytest.approx(rate, 1e-4)
        assert symbols.frequency == pytest.approx(433e6 + carrier, abs=10)
        assert symbols.samples.size == pytest.approx(0.03 * rate, abs=2)
        assert bench.metadata(f"out/symbols{number}")["global"]["bca:modulation"] == name
        assert f"symbols{number} {name}" in " ".join(printed.split())
        assert titles[number].startswith(f"source{number}, {name}")


def test_one_antenna_will_do_and_force_leaves_no_stale_symbols():
    bench.simulate("--modulation", "8psk", "--samples-per-symbol", 4, "--antennas", 1,
                   "--sources", 1, "--samples", 10000)
    for more in ([], ["--force"]):
        assert "8psk" in bench.separate("scene", "--symbols", *more)
        assert symbol_files() == ["symbols0.sigmf-data", "symbols0.sigmf-meta"]
    bench.simulate("--modulation", "fm", "--samples-per-symbol", 8, "--samples", 10000, "--force")
    assert "No symbols" in bench.separate("scene", "--symbols", "--force")
    assert symbol_files() == []


def test_there_may_be_more_symbols_than_antennas():
    bench.simulate("--modulation", "qpsk,8psk", "--samples-per-symbol", "4,2.5", "--power", "9,0",
                   "--antennas", 1, "--sources", 2, "--samples", 20000)
    bench.separate("scene", "--symbols")
    found = {bench.metadata(f"out/symbols{k}")["global"]["bca:modulation"] for k in range(2)}
    assert found == {"qpsk", "8psk"} and len(symbol_files()) == 4


def test_symbols_need_a_folder_and_complex_samples():
    np.save("real.npy", np.random.default_rng(1).uniform(size=(2, 5000)).astype(np.float32))
    assert "complex" in bench.separate("real.npy", "--symbols", status=2)
    assert "folder" in bench.gr_bca("separate", "real.npy", "--symbols", "-o", "-", "--port", 0,
                                    status=2)
