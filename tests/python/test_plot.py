# SPDX-License-Identifier: GPL-3.0-or-later
"""gr_bca_plot and its reading of a folder of results."""

from pathlib import Path

import matplotlib
import numpy as np
import pytest
from gnuradio.bca import plot, results

import capture_bench as bench
from capture_bench import scratch_folder  # noqa: F401

pytestmark = pytest.mark.usefixtures("scratch_folder")
matplotlib.use("agg")

LOG = "sample,source,sinr_db,locked\n0,0,21.50,1\n0,1,-3.25,0\n2048,0,22.00,1\n"


@pytest.mark.parametrize("samples_per_symbol, label", [(1, "I"), (2, "offset (Hz)")])
def test_symbols_get_constellations_and_pulses_get_spectra(samples_per_symbol, label):
    bench.simulate("--samples-per-symbol", samples_per_symbol, "--samples", 20000)
    bench.separate("scene")
    *panels, history = plot.draw(results.read_sources(Path("out")), "auto").axes
    assert [axes.get_xlabel() for axes in panels] == [label, label]
    log = bench.sinr_log()
    np.testing.assert_array_equal(history.lines[0].get_ydata()[::2], log[log[:, 1] == 0, 2])


def test_the_command_saves_a_picture_and_does_not_overwrite_it():
    bench.simulate("--samples", 5000)
    bench.separate("scene")
    bench.gr_bca("out", "--output", "a.png", program="gr_bca_plot")
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert "--force" in bench.gr_bca("out", "--output", "a.png", program="gr_bca_plot", status=1)
    assert "sinr.csv" in bench.gr_bca("nowhere", program="gr_bca_plot", status=1)
    assert "what gr_bca separate wrote" in bench.gr_bca(".", program="gr_bca_plot", status=1)
    assert "b.png" in bench.gr_bca("out/source0.sigmf-meta", "-o", "b.png", program="gr_bca_plot")


@pytest.mark.parametrize("text", [
    LOG,
    LOG.replace(",", ";").replace(".", ","),
    LOG.replace(",1\n", ",1.0\n").replace(",", "\t"),
    "\ufeff" + LOG.replace("\n", "\r\n") + ",,,\r\n\r\n",
    'Locked, note, "sample", source, SINR_dB\nTRUE,a,2048.0,0,22\nFALSE,,0,1,-3.25\n1,,0,0,21.5',
])
def test_the_log_may_have_been_through_a_spreadsheet(text):
    log = results.read_log(Path(bench.write_bytes("sinr.csv", text.encode())))
    assert {source: rows.tolist() for source, rows in log.items()} == {
        0: [[0, 0, 21.5, 1], [2048, 0, 22, 1]], 1: [[0, 1, -3.25, 0]]}


@pytest.mark.parametrize("text, cause", [
    ("", "header"),
    (LOG + "4096,0,2", "line 5: 3 values"),
    (LOG.replace("21.50", "21,50"), "line 2: 5 values"),
    (LOG.replace("22.00", "nan"), "line 4: sinr_db cannot be 'nan'"),
    (LOG.replace("2048", "2.048"), "line 4: sample cannot be '2.048'"),
])
def test_a_log_that_cannot_be_trusted_is_refused(text, cause):
    with pytest.raises(results.UnreadableResults, match=cause):
        results.read_log(Path(bench.write_bytes("sinr.csv", text.encode())))
