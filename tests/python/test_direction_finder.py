# SPDX-License-Identifier: GPL-3.0-or-later
"""direction_finder behind a separator, and its Companion definition."""

import time

import numpy as np
import pmt
import pytest
from gnuradio import bca, blocks, gr

from band_bench import CIRCLE, RADIUS, SEED, phases
from capture_bench import FREQUENCY, TIMEOUT
from companion_bench import generated, wired

TRUTH = [35, 250]
GAINS = [1, 1j, -2, 0.5 + 0.5j, -1j]


def finder(**more):
    return bca.direction_finder(bca.circular_array(5, RADIUS), FREQUENCY, **more)


def bearings_from(block, separator, gains=1):
    """Those of the block's tenth message."""
    channel = np.transpose([gains * phases(CIRCLE, bearing, FREQUENCY) for bearing in TRUTH])
    air = bca.simulator_c(5, ["qpsk", "16qam"], 25, SEED, samples_per_symbol=2, channel=channel)
    graph, messages = gr.top_block(), blocks.message_debug()
    separator.set_status_interval(1)
    for k in range(5):
        graph.connect((air, k), (separator, k))
    for k in range(3):
        graph.connect((separator, k), blocks.null_sink(gr.sizeof_gr_complex))
    graph.msg_connect(separator, "status", block, "status")
    graph.msg_connect(block, "bearings", messages, "store")
    graph.start()
    deadline = time.monotonic() + TIMEOUT
    while messages.num_messages() < 10 and time.monotonic() < deadline:
        time.sleep(0.01)
    graph.stop()
    graph.wait()
    message = pmt.to_python(messages.get_message(9))
    assert message["offset"] > 0
    return sorted(np.nan_to_num(message["bearings"], nan=-1))


@pytest.mark.parametrize("make", [bca.separator_cc, bca.receiver_cc])
def test_each_locked_port_gets_its_bearing_and_an_idle_one_none(make):
    block = finder()
    assert bearings_from(block, make(5, 3)) == pytest.approx([-1, *TRUTH], abs=0.5)
    assert np.nanmax(block.bearings()) == pytest.approx(TRUTH[1], abs=0.5)


def test_the_receivers_gains_are_taken_out():
    assert bearings_from(finder(), bca.separator_cc(5, 3), GAINS) == [-1] * 3
    assert bearings_from(finder(gains=GAINS), bca.separator_cc(5, 3), GAINS) \
        == pytest.approx([-1, *TRUTH], abs=0.5)


@pytest.mark.parametrize("positions, frequency, gains, cause", [
    ([(0, 0)], 1e9, [], "2 to 64"), ([(0, 0), (0.1, 0)], 0, [], "frequency"),
    ([(0, 0), (100, 0)], 1e9, [], "metres"), ([(0, 0), (0.1, 0)], 1e9, [1, 0], "gains"),
])
def test_bad_parameters_are_refused(positions, frequency, gains, cause):
    with pytest.raises(ValueError, match=cause):
        bca.direction_finder(positions, frequency, gains)


@pytest.mark.parametrize("shape, antennas", [("circle", 5), ("line", 5), ("custom", 3)])
def test_companion_makes_each_shape(tmp_path, shape, antennas):
    made = generated(wired("bca_direction_finder", shape=shape), tmp_path)
    made.set_gains([1j] * antennas)
    with pytest.raises(ValueError, match="gains"):
        made.set_gains([1j] * (antennas + 1))
    assert not wired("bca_direction_finder", shape=shape, gains=[1, 1]).parent.is_valid()
