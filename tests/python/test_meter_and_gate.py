# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pytest
from array_bench import collect, feed, through, times
from gnuradio import bca
from separator_bench import rx_time, tag

BLOCK = 100
# The first block comes before any tag.
VERDICTS = [(20.0, True), (25.0, False), (9.9, True), (10.0, True), (30.0, True)]
TAGS = [tag(BLOCK * (index + 1), key, value)
        for index, verdict in enumerate(VERDICTS)
        for key, value in zip(("sinr", "locked"), verdict)]
PASSES = np.repeat([False, True, False, False, True, True], BLOCK)
RAMP = np.arange(1.0, len(PASSES) + 1)

any_chunking = pytest.mark.parametrize("chunk", [1, 33, 10**6])


@any_chunking
@pytest.mark.parametrize("decimation", [1, 7, 100, 10**8])
@pytest.mark.parametrize("make, dtype", [(bca.sinr_meter_cf, complex), (bca.sinr_meter_ff, float)])
def test_the_meter_holds_the_latest_tags(make, dtype, decimation, chunk):
    meter = make(decimation)
    top = feed(meter, [RAMP.astype(dtype)], TAGS)
    played = collect(top, [(meter, 0), (meter, 1)], np.float32, chunk)
    expected = np.repeat([(-30, False)] + VERDICTS, BLOCK, axis=0)[::decimation].T
    assert np.array_equal(played.streams, expected.astype(np.float32))


@any_chunking
@pytest.mark.parametrize("make, dtype", [(bca.gate_cc, np.complex64), (bca.gate_ff, np.float32)])
def test_a_closed_gate_gives_zeros_and_keeps_the_tags(make, dtype, chunk):
    played = through(make(), [RAMP.astype(dtype)], TAGS, dtype=dtype, max_noutput_items=chunk)
    assert np.array_equal(played.streams[0], RAMP * PASSES)
    assert [offset for offset, _, _ in played.tags[0]] == [one.offset for one in TAGS]


@any_chunking
def test_a_dropping_gate_brings_the_tags_up_to_date(chunk):
    tags = TAGS + [rx_time(0, 5.0), tag(0, "rx_rate", 1e3), tag(210, "rx_freq", 1e6),
                   tag(220, "rx_freq", 2e6), tag(300, "new_source", True), tag(350, "lost", 0)]
    played = through(bca.gate_cc(drop=True), [RAMP + 0j], tags, max_noutput_items=chunk)
    assert np.array_equal(played.streams[0], RAMP[PASSES])
    assert played.tagged("sinr") == [(0, 20), (100, 10), (200, 30)]
    assert played.tagged("rx_rate") == [(0, 1e3)]
    assert played.tagged("rx_freq") == [(100, 2e6)]
    assert played.tagged("new_source") == [(100, True)]
    assert played.tagged("lost") == []
    assert np.allclose(times(played), [(0, 5.1), (100, 5.4)])


def test_the_threshold_can_be_set():
    gate = bca.gate_cc(drop=True)
    gate.set_threshold_db(21)
    assert np.array_equal(through(gate, [RAMP + 0j], TAGS).streams[0], RAMP[-BLOCK:])


def test_malformed_tags_close_the_gate():
    tags = TAGS[:2] + [tag(150, "sinr", "high")]
    assert np.count_nonzero(through(bca.gate_cc(), [RAMP + 0j], tags).streams[0]) == 50


def test_refusals_name_the_parameter():
    with pytest.raises(ValueError, match="decimation"):
        bca.sinr_meter_cf(0)
    with pytest.raises(ValueError, match="threshold_db"):
        bca.gate_cc(np.nan)
