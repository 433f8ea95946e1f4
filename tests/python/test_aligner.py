# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pmt
import pytest
from array_bench import collect, feed, heads, simulate, through, times
from gnuradio import bca, blocks, gr
from separator_bench import rx_time, tag

OFFSETS = [700, 0, 3001]


@pytest.fixture(scope="module", name="heard")
def heard_fixture():
    return simulate(bca.simulator_c(3, ["qpsk", "16qam"]), 100000)[0]


def started_apart(heard):
    """As file sinks write it that start at different times and stop together."""
    return [row[max(OFFSETS) - offset:] for row, offset in zip(heard, OFFSETS)]


@pytest.mark.parametrize("length", [20000, 100000])
def test_offsets_are_removed_and_reported(heard, length):
    aligner, listener = bca.aligner_cc(3), blocks.message_debug()
    assert aligner.offsets() == []
    top = feed(aligner, started_apart(heard[:, :length]))
    top.msg_connect(aligner, "offsets", listener, "store")
    played = collect(top, [(aligner, port) for port in range(3)])
    assert aligner.offsets() == OFFSETS
    assert list(pmt.to_python(listener.get_message(0))["offsets"]) == OFFSETS
    assert np.array_equal(played.streams, heard[:, max(OFFSETS):length])


def test_tags_stay_with_their_samples(heard):
    tags = [rx_time(0, 1.0), tag(0, "rx_rate", 1e3), tag(90000, "mark", 1)]
    played = through(bca.aligner_cc(3), started_apart(heard), tags, max_noutput_items=100)
    for port, offset in enumerate(OFFSETS):
        assert played.tagged("mark", port) == [(90000 - offset, 1)]
        assert played.tagged("rx_rate", port) == [(0, 1e3)]
        assert np.allclose(times(played, port), [(0, 1 + offset / 1e3)])


def test_known_offsets_are_used_and_a_time_that_cannot_be_corrected_is_left_out(heard):
    played = through(bca.aligner_cc(2, offsets=[5, 0]), heard[:2], [rx_time(0, 1.0)])
    assert np.array_equal(played.streams, [heard[0, 5:], heard[1, :-5]])
    assert (times(played, 0), times(played, 1)) == ([], [(0, 1.0)])


def test_one_source_may_be_further_apart_than_its_buffers_hold():
    simulator = bca.simulator_c(2, ["qpsk"], 200, channel=[[1], [1]], antenna_delays=[0, 30000])
    top, aligner = gr.top_block(), bca.aligner_cc(2, max_offset=32000)
    for port in range(2):
        top.connect((simulator, port), (aligner, port))
    assert np.allclose(*collect(top, heads(top, aligner, 2, 600000)).streams)


@pytest.mark.parametrize("length", [0, 1, 70000])
def test_noise_passes_untouched(length):
    rows = np.random.default_rng(0).normal(size=(2, 2 * length)).view(complex).astype(np.complex64)
    assert np.array_equal(through(bca.aligner_cc(2), rows).streams, rows)


@pytest.mark.parametrize("name, value", [
    ("num_inputs", 0), ("max_offset", 0), ("max_offset", 10**6), ("offsets", [1]),
    ("offsets", [0, -1]),
])
def test_refusals_name_the_parameter(name, value):
    with pytest.raises(ValueError, match=name):
        bca.aligner_cc(**{"num_inputs": 2, name: value})
