# SPDX-License-Identifier: GPL-3.0-or-later
"""What release 0.1.0 wrote still opens. It made the files in release-0.1.0/ with

    gr_bca simulate --output scene --antennas 2 --samples 512 --frequency 433.92M --snr 50
    gr_bca separate scene --output out --block-length 256 --taps 1

replay.grc is its example, as its Companion saved it.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from gnuradio import bca
from gnuradio.bca.results import read_sources

import capture_bench as bench
from capture_bench import scratch_folder  # noqa: F401

pytestmark = [pytest.mark.usefixtures("scratch_folder"), pytest.mark.filterwarnings("error")]

OLD = Path(__file__).parent / "release-0.1.0"


def samples(stem):
    return np.array([np.fromfile(OLD / f"{stem}{k}.sigmf-data", "<c8") for k in range(2)])


@pytest.mark.parametrize("name, stem", [("scene", "scene_ch"), ("out", "out/source")])
def test_its_collections_are_read_without_a_note(name, stem):
    capture = bca.load(OLD / name)
    np.testing.assert_array_equal(capture.samples, samples(stem))
    assert (capture.samples.shape, *capture[1:]) == ((2, 512), 1e6, 433.92e6)


def test_its_log_is_read_and_drawn():
    log = np.loadtxt(OLD / "out/sinr.csv", delimiter=",", skiprows=1)
    sources = read_sources(OLD / "out")
    np.testing.assert_array_equal([source.samples for source in sources], samples("out/source"))
    for k, source in enumerate(sources):
        assert list(source.starts) == [0, 256] and source.locked.all()
        np.testing.assert_array_equal(source.sinr_db, log[log[:, 1] == k, 2])
    bench.gr_bca(OLD / "out", "--output", "old.png", program="gr_bca_plot")
    assert Path("old.png").read_bytes().startswith(b"\x89PNG")


def test_its_flowgraph_compiles_with_the_tap_that_it_holds_and_runs():
    bench.gr_bca("--output", ".", OLD / "replay.grc", program="grcc")
    assert "taps=1," in Path("replay.py").read_text()
    _, truth = bench.simulate("--samples", 80000)
    bench.gr_bca("replay.py", "--capture", "scene", "--output", "out", program=sys.executable)
    assert min(bench.true_sinr_db(bench.streams(), truth)) > 20


def test_its_capture_is_separated_over_its_output():
    shutil.copytree(OLD / "out", "out")
    bench.separate(OLD / "scene", "--block-length", 256, "--force")
    assert min(bench.true_sinr_db(bench.streams(), samples("out/source"))) > 15
