# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pytest
from array_bench import collect, feed, simulate, through, times
from gnuradio import bca, blocks, gr
from separator_bench import run, rx_time, tag

RATE = 2.4e6
DECIMATION = 19


def selector(antennas=2, **options):
    return bca.channel_selector_cc(antennas, RATE, 300e3, 100e3, **options)


def noise(length):
    return np.random.default_rng(0).normal(size=(2, 2 * length)).view(complex)


def test_reports_its_rate():
    assert selector().decimation() == DECIMATION
    assert selector().output_rate() == RATE / DECIMATION


@pytest.mark.parametrize("length", [0, 1, 18, 19, 20, 50001])
def test_no_tail_is_lost_however_the_stream_is_cut(length):
    whole = np.array(through(selector(), noise(length)).streams)
    assert whole.shape == (2, -(-length // DECIMATION))
    assert np.array_equal(whole, through(selector(), noise(length), max_noutput_items=7).streams)


def test_the_shortest_input_ends_the_stream():
    long, short = noise(100000)
    assert [len(row) for row in through(selector(), [long, short[:190]]).streams] == [10, 10]


def test_tags_stay_with_their_samples_and_tell_the_truth():
    rows = np.zeros((2, 30000), complex)
    rows[:, 1900] = 1
    tags = [rx_time(0, 0.5), tag(0, "rx_rate", RATE), tag(0, "rx_freq", 433e6),
            tag(1900, "click", 1), rx_time(20000, 7.0), tag(29999, "last", 2)]
    played = through(selector(), rows, {1: tags}, max_noutput_items=50)
    assert played.tags[0] == []
    assert played.tagged("click", 1) == [(np.argmax(abs(played.streams[1])), 1)]
    assert played.tagged("last", 1) == [(len(played.streams[1]) - 1, 2)]
    assert played.tagged("rx_rate", 1) == [(0, RATE / DECIMATION)]
    assert played.tagged("rx_freq", 1) == [(0, 433.3e6)]
    assert np.allclose(times(played, 1), [(0, 0.5), (1052, 7 - 12 / RATE)], rtol=0, atol=1e-12)


def test_a_retune_is_tagged_where_it_takes_effect():
    block = selector(1)

    class Retuner(gr.sync_block):
        def work(self, inputs, _):
            block.set_offset(-500e3)
            return len(inputs[0])

    retuner = Retuner("retuner", [np.complex64], None)
    tone = np.exp(-2j * np.pi * 500e3 / RATE * np.arange(1000000))
    top = feed(block, [tone], [tag(0, "rx_freq", 433e6)])
    top.connect(block, retuner)
    played = collect(top, [block])
    first, (start, frequency) = played.tagged("rx_freq")
    assert (first, frequency) == ((0, 433.3e6), 432.5e6)
    assert np.allclose(abs(played.streams[0][[start - 2, start + 3]]), [0, 1], atol=0.15)


def test_a_second_run_starts_afresh():
    top = gr.top_block()
    source, sink = blocks.vector_source_c(noise(999)[0]), blocks.vector_sink_c()
    top.connect(source, selector(1), sink)
    run(top)
    source.rewind()
    run(top)
    assert sink.data()[:53] == sink.data()[53:]


def test_stronger_neighbours_add_nothing_to_the_channel():
    def selected(neighbours_on):
        centres = np.array([300, 300.5, 170, 430, -900, -400, 0, 900]) * 1e3
        simulator = bca.simulator_c(5, ["qpsk"] * 8, 30, power_db=[0] * 2 + [10] * 6,
                                    samples_per_symbol=33, carrier_offset=centres / RATE)
        simulator.set_enabled([True] * 2 + [neighbours_on] * 6)
        return np.array(through(selector(5), simulate(simulator, 100000)[0]).streams)[:, 25:-25]

    alone = selected(False)
    assert np.var(selected(True) - alone) < 1e-4 * np.var(alone)


@pytest.mark.parametrize("name, value", [
    ("num_inputs", 0), ("num_inputs", 65), ("sample_rate", 0), ("sample_rate", np.inf),
    ("offset", 2e6), ("offset", np.nan), ("bandwidth", 1), ("bandwidth", 3e6),
])
def test_refusals_name_the_parameter(name, value):
    good = {"num_inputs": 2, "sample_rate": RATE, "offset": 0, "bandwidth": 1e5}
    with pytest.raises(ValueError, match=name):
        bca.channel_selector_cc(**{**good, name: value})
