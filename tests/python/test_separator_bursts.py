# SPDX-License-Identifier: GPL-3.0-or-later
"""A separator's burst tags, and the stock blocks that read them."""

import functools
from pathlib import Path

import numpy as np
import pmt
import pytest
from array_bench import feed, simulate
from gnuradio import bca, blocks, gr, pdu
from separator_bench import play, run, tag

BLOCK = 2048
SAMPLES = 16000
# Alone, back to back, longer than two blocks, and open at the end of the stream.
BURSTS = [(700, 1900), (3000, 4200), (4200, 5500), (7000, 12000), (14900, SAMPLES)]
DIRECTIONS = [(1, 1j), (1, -1), (1, 1j), (1, -1j), (0.3, 1)]
EDGE_ERROR = 3


@functools.cache
def heard():
    rng = np.random.default_rng(1)
    rows = 0.04 * rng.normal(size=(2, SAMPLES, 2)) @ [1, 1j]
    for (start, end), direction in zip(BURSTS, DIRECTIONS):
        rows[:, start:end] += np.outer(direction, rng.choice([1, 1j, -1, -1j], end - start))
    return rows.astype(np.complex64)


def separator(outputs=1, block_length=BLOCK):
    return bca.separator_cc(2, outputs, block_length, bursts=True)


def marked(result, port=0):
    """(start, end) of each burst. Both kinds of tags must agree, and take turns."""
    edges = result.tagged("burst", port)
    assert [value for _, value in edges] == [True, False] * (len(edges) // 2)
    offsets = [offset for offset, _ in edges]
    assert result.tagged("SOB", port) == [(offset, True) for offset in offsets[::2]]
    assert result.tagged("EOB", port) == [(offset, True) for offset in offsets[1::2]]
    assert all(np.diff(offsets) > 0)
    return list(zip(offsets[::2], offsets[1::2]))


def test_each_burst_is_tagged_once_at_its_edges():
    result = play(separator(), heard())
    found = marked(result)
    np.testing.assert_allclose(found, BURSTS, atol=EDGE_ERROR, rtol=0)
    assert found[1][1] == found[2][0] - 1 and found[-1][1] == SAMPLES - 1
    inside = np.zeros(SAMPLES, bool)
    for start, end in found:
        inside[start:end] = True
        assert dict(result.tagged("locked"))[start] and dict(result.tagged("sinr"))[start] > 20
    inside[[found[1][1], -1]] = True
    np.testing.assert_array_equal(inside, result.streams[0] != 0)


@pytest.mark.parametrize("length", [0, 1, 2, BLOCK, BLOCK + 1, 4201, SAMPLES])
def test_every_sample_comes_out_as_it_does_without_a_flowgraph(length):
    rows = heard()[:, :length]
    streams = play(separator(), rows).streams
    assert streams.shape == (1, length)
    if length > 0:
        np.testing.assert_array_equal(streams, bca.separate(rows, 1, bursts=True).streams)


@pytest.mark.parametrize("block_length", [256, BLOCK])
def test_chunks_and_small_buffers_change_nothing(block_length):
    simulator = bca.simulator_c(2, ["gmsk", "gmsk"], 25, samples_per_symbol=5, burst_length=1280)
    rows = simulate(simulator, 30001)[0]
    marks = [tag(offset, "mark", offset) for offset in range(0, 30001, 1000)]
    whole = play(separator(2, block_length), rows, marks)
    cramped = separator(2, block_length)
    cramped.set_max_output_buffer(1)
    pieces = play(cramped, rows, marks, chunks=[37, 1001], max_noutput_items=100)
    np.testing.assert_array_equal(pieces.streams, whole.streams)
    assert pieces.tags == whole.tags
    assert whole.tagged("mark") == [(offset, offset) for offset in range(0, 30001, 1000)]
    assert len(marked(whole, 0) + marked(whole, 1)) > 15


def test_a_retune_ends_a_burst():
    result = play(separator(), heard(), [tag(0, "rx_freq", 1e8), tag(9000, "rx_freq", 2e8)])
    assert (marked(result)[3][1], marked(result)[4][0]) == (8999, 9000)


def test_upstream_burst_tags_pass_only_where_they_cannot_be_taken_for_ours():
    upstream = [tag(7, key, True) for key in ("burst", "SOB", "EOB")]
    assert play(separator(), heard(), upstream).tags == play(separator(), heard()).tags
    assert play(bca.separator_cc(2, 1), heard(), upstream).forwarded(0) == [
        (7, "burst", True), (7, "SOB", True), (7, "EOB", True)]


def test_noise_makes_no_bursts():
    noise = np.random.default_rng(2).normal(size=(2, 10 * BLOCK, 2)) @ [1, 1j]
    assert marked(play(separator(), noise.astype(np.complex64))) == []


def expect_each_burst(pieces):
    result = play(separator(), heard())
    assert len(pieces) == len(BURSTS)
    for piece, (start, end) in zip(pieces, marked(result)):
        np.testing.assert_array_equal(piece, result.streams[0, start:end])


def test_tagged_file_sink_writes_a_file_for_each_burst(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    block = separator()
    top = feed(block, heard())
    top.connect(block, blocks.tagged_file_sink(gr.sizeof_gr_complex, 48000))
    run(top)
    expect_each_burst([np.fromfile(path, np.complex64) for path in sorted(Path().iterdir())])


def test_tags_to_pdu_makes_a_message_of_each_burst():
    block, store = separator(), blocks.message_debug()
    cutter = pdu.tags_to_pdu_c(pmt.intern("SOB"), pmt.intern("EOB"), 8192, 48000, [], False, 0, 0)
    top = feed(block, heard())
    top.connect(block, cutter)
    top.msg_connect(cutter, "pdus", store, "store")
    run(top)
    expect_each_burst([pmt.c32vector_elements(pmt.cdr(store.get_message(k)))
                       for k in range(store.num_messages())])
