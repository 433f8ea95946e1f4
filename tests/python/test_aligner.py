# SPDX-License-Identifier: GPL-3.0-or-later
import time

import numpy as np
import pmt
import pytest
from array_bench import collect, feed, heads, simulate, through, times
from gnuradio import bca, blocks, gr
from separator_bench import PATIENCE_SECONDS, rx_time, tag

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
    aligner = bca.aligner_cc(2, max_offset=32000)
    top, _ = apart(aligner, 30000)
    assert np.allclose(*collect(top, heads(top, aligner, 2, 600000)).streams)


def one_transmitter(length):
    return simulate(bca.simulator_c(1, ["qpsk"]), length)[0][0]


def test_a_start_far_apart_is_aligned_from_the_first_sample():
    sent = one_transmitter(400000)
    played = through(bca.aligner_cc(2), [sent, sent[50000:]])
    assert np.array_equal(played.streams, [sent[50000:]] * 2)


@pytest.mark.parametrize("lost", [3, 1000])
def test_zeros_stand_in_for_lost_samples(lost):
    sent, aligner = one_transmitter(200000), bca.aligner_cc(2)
    slipped = np.delete(sent, np.s_[90000:90000 + lost])
    played = through(aligner, [sent, slipped], {1: [tag(150000 - lost, "mark", 1)]})
    assert aligner.offsets() == [lost, 0]
    assert np.array_equal(played.streams[0], sent)
    assert np.array_equal(played.streams[1][125000:], sent[125000:])
    assert np.count_nonzero(played.streams[1] == 0) == lost
    assert played.tagged("mark", 1) == [(150000, 1)]


def test_losses_on_both_antennas_cancel():
    sent, aligner = one_transmitter(300000), bca.aligner_cc(2)
    played = through(aligner, [np.delete(sent, np.s_[at:at + 500]) for at in (90000, 180000)])
    assert aligner.offsets() == [0, 0]
    assert np.array_equal(np.array(played.streams)[:, -50000:], [sent[-50000:]] * 2)


def apart(aligner, delay):
    """An endless flowgraph in which two antennas hear the same, and its source."""
    simulator = bca.simulator_c(2, ["qpsk"], 200, channel=[[1], [1]], antenna_delays=[0, delay])
    top = gr.top_block()
    for port in range(2):
        top.connect((simulator, port), (aligner, port))
    return top, simulator


@pytest.mark.parametrize("offsets", [[], [0, 30000]])
def test_a_path_may_bypass_it(offsets):
    aligner, join = bca.aligner_cc(2, offsets=offsets), blocks.streams_to_vector(8, 3)
    top, simulator = apart(aligner, 30000)
    split = blocks.vector_to_streams(8, 3)
    top.connect((simulator, 1), blocks.copy(8), (join, 2))
    top.connect((aligner, 0), (join, 0))
    top.connect((aligner, 1), (join, 1))
    top.connect(join, split)
    early, late, bypassed = collect(top, heads(top, split, 3, 400000)).streams
    assert np.array_equal(late, bypassed) and np.allclose(early[300000:], late[300000:])


@pytest.mark.parametrize("offsets", [[], [0, 700]])
def test_lock_and_unlock_leave_the_antennas_in_step(offsets):
    aligner, difference = bca.aligner_cc(2, offsets=offsets), blocks.sub_cc()
    (top, _), sink = apart(aligner, 700), blocks.vector_sink_c()
    for port in range(2):
        top.connect((aligner, port), (difference, port))
    top.connect(difference, blocks.keep_one_in_n(8, 100), sink)
    top.start()
    try:
        for _ in range(5):
            deadline = time.monotonic() + PATIENCE_SECONDS
            while sink.nitems_read(0) < 1000:
                assert time.monotonic() < deadline
                time.sleep(0.01)
            top.lock()
            top.unlock()
    finally:
        top.stop()
        top.wait()
    # Each restart pairs as many samples wrongly as the antennas are apart.
    assert np.count_nonzero(abs(np.array(sink.data())) > 1e-3) <= 5 * 700 / 100
    assert aligner.offsets() == [0, 700]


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
