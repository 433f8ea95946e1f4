# SPDX-License-Identifier: GPL-3.0-or-later
"""A separator in a flowgraph, through real echoes."""

import numpy as np
import pytest
from array_bench import collect, feed, simulate
from gnuradio import bca, digital
from gnuradio.filter import firdes
from separator_bench import play, tag

SAMPLES_PER_SYMBOL = 4
SETTLING_SYMBOLS = 3000  # of the stock loops
COMPARED_SYMBOLS = 5000


def demodulate(stream):
    """The quarter-turns from each symbol to the next, by stock blocks alone."""
    arms = 32
    matched = firdes.root_raised_cosine(arms, arms * SAMPLES_PER_SYMBOL, 1, 0.35,
                                        11 * SAMPLES_PER_SYMBOL * arms)
    clock = digital.symbol_sync_cc(digital.TED_SIGNAL_TIMES_SLOPE_ML, SAMPLES_PER_SYMBOL, 0.02, 1,
                                   1, 0.05, 1, digital.constellation_qpsk().base(),
                                   digital.IR_PFB_MF, arms, matched)
    carrier = digital.costas_loop_cc(0.06, 4)
    top = feed(clock, [stream])
    top.connect(clock, carrier)
    return np.diff(np.angle(collect(top, [carrier]).streams[0]) // (np.pi / 2)) % 4


def symbol_errors(streams, sent):
    """For each transmitter, on its best stream. The loops may slip while they settle."""
    received = [demodulate(stream) for stream in streams]
    wanted = [demodulate(row)[SETTLING_SYMBOLS:][:COMPARED_SYMBOLS] for row in sent]
    return [min(np.count_nonzero(turns[SETTLING_SYMBOLS + slip:][:COMPARED_SYMBOLS] != truth)
                for turns in received for slip in range(-8, 9)) for truth in wanted]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_pulses_through_echoes_decode_without_error_but_not_with_one_tap(seed):
    simulator = bca.simulator_c(3, ["qpsk", "qpsk"], 25, seed, echoes=[(3, -3), (6.5, -6)],
                                samples_per_symbol=SAMPLES_PER_SYMBOL, carrier_offset=[4e-4, -7e-4])
    heard, sent = simulate(simulator, 32768)
    assert symbol_errors(play(bca.separator_cc(3, 2), heard).streams, sent) == [0, 0]
    assert sum(symbol_errors(play(bca.separator_cc(3, 2, taps=1), heard).streams, sent)) > 0


@pytest.mark.parametrize("taps", [0, 4, 7])
def test_upstream_tags_stay_with_their_symbols_through_echoes(taps):
    heard, sent = simulate(bca.simulator_c(4, ["qpsk", "16qam"], echoes=[(1, -9)]), 10000)
    marks = [0, 2047, 2048, 9000]
    block = bca.separator_cc(4, 2, taps=taps)
    result = play(block, heard, [tag(offset, "mark", offset) for offset in marks], chunks=[99] * 4)
    assert result.streams.shape == sent.shape
    assert result.tagged("mark") == [(offset + block.delay(), offset) for offset in marks]
    for arrived, left in result.tagged("mark"):
        likeness = abs(np.corrcoef(result.streams[:, arrived:][:, :500], sent[:, left:][:, :500]))
        assert all(likeness[:2, 2:].max(axis=0) > 0.95)


def test_blocks_that_end_early_for_the_filter_do_not_depend_on_the_scheduler():
    heard = simulate(bca.simulator_c(4, ["qpsk", "16qam"], echoes=[(2, -6)]), 20001)[0]
    block = bca.separator_cc(4, 2)
    pieces = play(block, heard, chunks=[37, 1001, 99, 5000], max_noutput_items=100)
    found = bca.separate(heard, 2)
    np.testing.assert_array_equal(pieces.streams, found.streams)
    assert pieces.block_starts() == list(found.offsets)
    assert 2048 - 32 <= np.diff(found.offsets)[-2] < 2048
    assert found.filters[-1].ravel().tolist() == block.filters()
    assert found.filters[-1].shape[1] > 1 and found.matrices[-1].shape == (2, 4)
