# SPDX-License-Identifier: GPL-3.0-or-later
"""Upstream tags through a separator, and the breaks in reception that they tell of."""

import numpy as np
import pmt
import pytest
from gnuradio import bca
from separator_bench import BLOCKS, LENGTH, mixture, play, rx_time, tag

SAMPLES = 4 * LENGTH
UNCUT = list(range(0, SAMPLES, LENGTH))
CUT_AT_300 = [0, 256, 300, 556, 812]
RATE = 1e6


def played(tags, make=bca.separator_cc):
    block = make(3, 2, LENGTH)
    return play(block, mixture(block, SAMPLES)[1], tags)


@pytest.mark.parametrize("make", BLOCKS)
def test_identical_tags_come_out_once_on_every_output(make):
    result = played({index: [rx_time(0, 0.25), tag(LENGTH, "edge", "x"), tag(SAMPLES - 1, "end", 1)]
                     for index in range(3)}, make)
    for port in (0, 1):
        assert result.forwarded(port) == [
            (0, "rx_time", (1_700_000_000, 0.25)), (LENGTH, "edge", "x"), (SAMPLES - 1, "end", 1)]


def test_tags_that_differ_all_come_out():
    result = played({0: [tag(9, "gain", 1), tag(9, "gain", 1)],
                     1: [tag(5, "gain", 1), tag(9, "gain", 2)],
                     2: [tag(9, "other", 1)]})
    assert result.forwarded(1) == [(5, "gain", 1), (9, "gain", 1), (9, "gain", 2), (9, "other", 1)]


def test_an_earlier_separators_verdicts_are_not_passed_off_as_ours():
    verdicts = [tag(7, "sinr", 99.0), tag(7, "locked", True), tag(7, "new_source", True)]
    assert played(verdicts).tags == played([]).tags


def test_tags_stay_with_their_samples_through_the_delay():
    block = bca.separator_cc(3, 2, 4 * LENGTH, taps=5)
    sent, heard = mixture(block, 16 * LENGTH)
    marks = [0, 4 * LENGTH - 1, 9 * LENGTH]
    result = play(block, heard, [tag(offset, "mark", offset) for offset in marks])
    assert result.tagged("mark") == [(offset + block.delay(), offset) for offset in marks]
    start = result.tagged("mark")[-1][0]
    overlap = result.streams[:, start:start + LENGTH] @ sent[:, marks[-1]:][:, :LENGTH].conj().T
    assert abs(overlap).max(axis=1) / LENGTH == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("make", BLOCKS)
def test_a_retune_starts_afresh_at_its_sample(make):
    block = make(3, 2, LENGTH)
    before, after = mixture(block, 300)[1], mixture(block, SAMPLES - 300, seed=1)[1]
    retune = [tag(0, "rx_freq", 1e8), tag(300, "rx_freq", 2e8)]
    result = play(block, np.hstack([before, after]), retune)
    assert result.block_starts() == CUT_AT_300
    np.testing.assert_array_equal(result.streams[:, 300:], play(make(3, 2, LENGTH), after).streams)
    assert [offset for offset, _ in result.tagged("new_source")] == [0, 300]


@pytest.mark.parametrize("tags", [
    [tag(300, "rx_freq", 1e8)],
    [tag(0, "rx_freq", 1e8), tag(300, "rx_freq", 1e8), tag(400, "rx_freq", 100_000_000)],
    {k: [tag(0, "rx_freq", 1e8 + k), tag(300, "rx_freq", 1e8 + k)] for k in range(3)},
    [tag(0, "rx_freq", 1e8), tag(300, "rx_freq", "high"), tag(400, "rx_freq", float("nan"))],
    [rx_time(300, 5)],
    [rx_time(0, 0.9999), tag(0, "rx_rate", RATE), rx_time(300, 0.9999 + 300 / RATE)],
    [rx_time(0, 0), tag(0, "rx_rate", RATE), tag(100, "rx_rate", 2 * RATE),
     rx_time(300, 200 / RATE)],
    [rx_time(0, 0), tag(300, "rx_time", 1.5), tag(400, "rx_time", ("a", "b")),
     tag(500, "rx_rate", pmt.PMT_NIL)],
], ids=["first frequency", "same frequency", "each its own frequency", "no frequency",
        "first time", "time runs on", "rate changes", "no time"])
def test_tags_that_tell_of_no_break_change_nothing(tags):
    result = played(tags)
    assert result.block_starts() == UNCUT
    np.testing.assert_array_equal(result.streams, played([]).streams)


@pytest.mark.parametrize("tags", [
    [rx_time(0, 0), tag(0, "rx_rate", RATE), rx_time(300, 301 / RATE)],
    [rx_time(0, 9), tag(0, "rx_rate", RATE), rx_time(300, 2)],
    {2: [rx_time(0, 0), rx_time(300, 1)]},
    [rx_time(offset, offset / RATE + (offset > 0)) for offset in (0, 300, 400, 500, 900)],
    [tag(0, "rx_rate", RATE)] + [rx_time(n, n * n) for n in [0, *range(300, SAMPLES, 50)]],
], ids=["one sample lost", "time goes back", "no rate", "implied rate", "jittery clock"])
def test_a_gap_starts_a_block_and_keeps_the_ports(tags):
    result = played(tags)
    assert result.block_starts() == CUT_AT_300
    assert [offset for offset, _ in result.tagged("new_source")] == [0]
