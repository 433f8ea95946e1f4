# SPDX-License-Identifier: GPL-3.0-or-later
"""The receiver in real flowgraphs: its ports, tags and messages, and GNU Radio's own signals."""

import numpy as np
import pmt
import pytest
from array_bench import collect, feed, simulate, times
from companion_bench import generated, wired
from gnuradio import bca, blocks, channels, digital, gr
from separator_bench import run, rx_time, tag

LENGTH = 20000
PERIODS = (3.3, 2.5)
CARRIERS = (0.03, -0.02)


@pytest.fixture(scope="module")
def heard():
    simulator = bca.simulator_c(3, ["qpsk", "16qam"], 28, samples_per_symbol=PERIODS,
                                carrier_offset=CARRIERS)
    return simulate(simulator, LENGTH)[0]


def play(block, rows, tags=(), **options):
    ports = [(block, port) for port in range(block.settings().num_outputs)]
    return collect(feed(block, rows, tags), ports, **options)


@pytest.mark.parametrize("most_items", [10**7, 100])
def test_the_block_gives_what_receive_does(heard, most_items):
    played = play(bca.receiver_cc(3, 4), heard, max_noutput_items=most_items)
    ports = bca.receive(heard, 4)
    assert [len(port.symbols) > 0 for port in ports] == [True, True, False, False]
    for index, port in enumerate(ports):
        np.testing.assert_array_equal(played.streams[index], port.symbols)
        for key in ("sinr", "locked", "modulation", "symbol_rate", "carrier", "input_offset"):
            assert played.tagged(key, index) == list(zip(port.offsets, getattr(port, key)))
        assert played.tagged("new_source", index) == [(0, True)][:len(port.symbols)]


@pytest.mark.parametrize("modulations, power_db, overloaded", [
    (["qpsk", "qpsk"], [8, 0], False), (["16qam", "16qam"], [0, 0], True)])
def test_two_on_one_antenna_are_resolved_or_the_status_says_overloaded(modulations, power_db,
                                                                       overloaded):
    simulator = bca.simulator_c(1, modulations, 15, power_db=power_db, samples_per_symbol=PERIODS,
                                channel=np.ones((1, 2)))
    rows = simulate(simulator, LENGTH)[0]
    block, listener = bca.receiver_cc(1, 2), blocks.message_debug()
    block.set_status_interval(4096)
    top = feed(block, rows)
    top.msg_connect(block, "status", listener, "store")
    played = collect(top, [(block, 0), (block, 1)], max_noutput_items=300)
    status = pmt.to_python(listener.get_message(listener.num_messages() - 1))
    assert status["overloaded"] == overloaded
    assert list(status["locked"]) == 2 * [not overloaded]
    if not overloaded:
        assert sorted(abs(status["channel"])) == pytest.approx([1, 10**(8 / 20)], 0.05)
    for stream, port in zip(played.streams, bca.receive(rows, 2)):
        np.testing.assert_array_equal(stream, port.symbols)


def test_upstream_tags_move_to_the_nearest_symbol(heard):
    rate = 1e6
    tags = [tag(0, "rx_rate", rate), rx_time(0, 2.5), tag(9001, "mark", 7)]
    played = play(bca.receiver_cc(3, 2), heard, tags)
    for index, port in enumerate(bca.receive(heard, 2)):
        assert played.tagged("mark", index) == [(np.argmin(abs(port.times - 9001)), 7)]
        assert played.tagged("rx_rate", index) == [(0, pytest.approx(rate * port.symbol_rate[0]))]
        assert times(played, index) == [(0, pytest.approx(2.5 + port.times[0] / rate, abs=1e-9))]


def test_a_retune_starts_anew_and_keeps_the_count_of_samples(heard):
    tags = [tag(0, "rx_freq", 1e8), tag(LENGTH // 2, "rx_freq", 2e8)]
    played = play(bca.receiver_cc(3, 2), heard, tags)
    for port in range(2):
        peaks = dict(played.tagged("input_offset", port))
        starts = [peaks[offset] for offset, _ in played.tagged("new_source", port)]
        assert starts == pytest.approx([0, LENGTH // 2], abs=max(PERIODS))


def test_a_slow_consumer_loses_nothing_on_any_port(heard):
    block = bca.receiver_cc(3, 3, 512)
    block.set_max_output_buffer(1024)
    top, slow = feed(block, heard), blocks.copy(gr.sizeof_gr_complex)
    slow.set_max_noutput_items(3)
    top.connect((block, 0), slow)
    played = collect(top, [slow, (block, 1), (block, 2)])
    for stream, port in zip(played.streams, bca.receive(heard, 3, 512)):
        np.testing.assert_array_equal(stream, port.symbols)


@pytest.mark.parametrize("length", [0, 1, 100, 5000])
@pytest.mark.parametrize("level", [0, 1, np.nan])
def test_nothing_but_noise_ends_without_a_symbol(length, level):
    noise = np.random.default_rng(1).normal(size=(2, length, 2)) @ [1, 1j]
    played = play(bca.receiver_cc(2, 2), (level * noise).astype(np.complex64))
    assert [len(stream) for stream in played.streams] == [0, 0]


def test_commands_and_status_are_the_separators(heard):
    block, listener = bca.receiver_cc(3, 4), blocks.message_debug()
    block.set_status_interval(4096)
    block._post(pmt.intern("command"), pmt.to_pmt({"alpha": 0.5}))
    top = feed(block, heard)
    top.msg_connect(block, "status", listener, "store")
    collect(top, [(block, port) for port in range(4)])
    status = pmt.to_python(listener.get_message(listener.num_messages() - 1))
    assert list(status["locked"]) == block.locked() == [True, True, False, False]
    assert (status["num_sources"], len(status["channel"]), block.settings().alpha) == (2, 12, 0.5)


@pytest.mark.parametrize("arguments, complaint", [
    ((0, 1), "num_inputs"), ((1, 65), "num_outputs"), ((1, 1, 8), "block_length"),
    ((1, 1, 2048, [[1, 1, -1, 1] * 4]), "too short.*needs 27"),
    ((1, 1, 2048, [[], [1, -1] * 16]), "one entry for each output"),
    ((1, 1, 2048, [[np.nan] * 32]), "finite"),
    ((1, 2, 2048, [[1, -1] * 16, [-1, 1] * 16]), "cannot be told from"),
])
def test_bad_parameters_are_refused_with_the_reason(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        bca.receiver_cc(*arguments)


def test_receive_refuses_real_samples_and_a_flat_preamble():
    with pytest.raises(ValueError, match="complex"):
        bca.receive(np.ones(100))
    with pytest.raises(ValueError, match="a list of symbols for each port"):
        bca.receive(np.ones(100, complex), preambles=[1, -1] * 16)


def test_companion_makes_the_block(tmp_path):
    block = wired("bca_receiver_cc", num_inputs=1, num_outputs=3, preambles=[[1, -1] * 16])
    assert generated(block, tmp_path).settings().num_outputs == 3


def unit_constellation(points):
    return digital.constellation_calcdist(points, [], 4, 1,
                                          digital.constellation.POWER_NORMALIZATION).base()


def qam(side):
    levels = np.arange(1 - side, side, 2)
    return (levels[:, None] + 1j * levels).ravel()


@pytest.mark.parametrize("name, points, period, rolloff, paths", [
    ("bpsk", [-1, 1], 8, 0.5, [1]),
    ("qpsk", qam(2), 2, 0.35, [1, 0, 0.3j]),
    ("8psk", np.exp(2j * np.pi * np.arange(8) / 8), 4, 0.35, [1]),
    ("16qam", qam(4), 3, 0.25, [1, 0.2]),
    ("64qam", qam(8), 4, 0.35, [1]),
])
def test_the_stock_modulator_through_the_stock_channel_and_decoder(name, points, period, rolloff,
                                                                   paths):
    """With a preamble, the decoder's numbers are those that were sent."""
    constellation, width = unit_constellation(points), int(np.log2(len(points)))
    sent = np.random.default_rng(1).integers(len(points), size=8000, dtype=np.uint8)
    data = np.packbits(np.unpackbits(sent[:, None], axis=1)[:, -width:])
    start, clock_error = 3000, 1.0001
    preamble = np.array(constellation.points())[sent[start:start + 32]]
    receiver, sink = bca.receiver_cc(1, 1, preambles=[preamble]), blocks.vector_sink_b()
    top = gr.top_block()
    top.connect(blocks.vector_source_b(data),
                digital.generic_mod(constellation, False, period, True, rolloff),
                channels.channel_model(0.02, 0.013, clock_error, paths), receiver,
                digital.constellation_decoder_cb(constellation), sink)
    run(top)

    tags = {str(each.key): each for each in sink.tags()}
    assert str(tags["modulation"].value) == name
    assert pmt.to_double(tags["symbol_rate"].value) == pytest.approx(clock_error / period, 5e-5)
    first = tags["preamble"].offset
    np.testing.assert_array_equal(sink.data()[first - 1000:first + 4900], sent[2000:7900])


@pytest.mark.parametrize("carriers", [(0, 0), (0.01, 0.011)])
def test_stock_modulators_on_one_clock(carriers):
    constellation = unit_constellation(qam(2))
    data = np.random.default_rng(1).integers(256, size=(2, 1500), dtype=np.uint8)
    sent = np.unpackbits(data, axis=1).reshape(2, -1, 2) @ [2, 1]
    preambles = np.array(constellation.points())[sent[:, 1000:1024]]
    top, air = gr.top_block(), blocks.multiply_matrix_cc([[1, 0.7j], [0.6, -0.9]])
    receiver = bca.receiver_cc(2, 2, preambles=preambles)
    sinks = [blocks.vector_sink_b() for _ in range(2)]
    for k, sink in enumerate(sinks):
        top.connect(blocks.vector_source_b(data[k]), digital.generic_mod(constellation, False, 4),
                    blocks.rotator_cc(2 * np.pi * carriers[k]), (air, k))
        top.connect((air, k), channels.channel_model(0.05, noise_seed=k + 1), (receiver, k))
        top.connect((receiver, k), digital.constellation_decoder_cb(constellation), sink)
    run(top)
    for sink, wanted in zip(sinks, sent):
        first, = (each.offset for each in sink.tags() if str(each.key) == "preamble")
        np.testing.assert_array_equal(sink.data()[first - 900:first + 4900], wanted[100:5900])
