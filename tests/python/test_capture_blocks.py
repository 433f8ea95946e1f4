# SPDX-License-Identifier: GPL-3.0-or-later
"""The capture source and sink in flowgraphs."""

import os
import runpy
import shutil
from pathlib import Path

import numpy as np
import pmt
import pytest
from gnuradio import bca, blocks, gr

import capture_bench as bench
from capture_bench import FREQUENCY, RATE, metadata, streams
from capture_bench import scratch_folder  # noqa: F401
from companion_bench import companion

pytestmark = pytest.mark.usefixtures("scratch_folder")

SCENE, _ = bench.qpsk_mixture()
ANTENNAS = bca.capture_contents.ANTENNAS


def wired(*chain, ports=2):
    graph = gr.top_block()
    for port in range(ports):
        graph.connect(*[(block, port) for block in chain])
    return graph


def replay(source, length=10**6):
    """The samples of every port, and the tags of the last."""
    graph = gr.top_block()
    sinks = [blocks.vector_sink_c() for _ in range(source.num_channels())]
    for port, sink in enumerate(sinks):
        graph.connect((source, port), blocks.head(gr.sizeof_gr_complex, length), sink)
    graph.run()
    tags = {(tag.offset, str(tag.key)): pmt.to_python(tag.value) for tag in sinks[-1].tags()}
    return np.array([sink.data() for sink in sinks]), tags


def record(sink, tags):
    graph = gr.top_block()
    for port, channel in enumerate(SCENE):
        graph.connect(blocks.vector_source_c(channel.tolist(), tags=tags), (sink, port))
    graph.run(max_noutput_items=777)
    assert sink.error() == ""


def test_the_source_tags_the_start_each_gap_and_each_repeat():
    captures = [{"core:sample_start": 0, "core:frequency": 1e8, "core:datetime": bench.DATETIME},
                {"core:sample_start": 4800, "core:global_index": 7200, "core:frequency": 2e8}]
    name = Path(bench.write_sigmf("rec", SCENE, captures=captures))
    source = bca.capture_source_c(name, repeat=True)
    assert (source.length(), source.sample_rate(), source.frequency()) == (12000, RATE, 1e8)
    samples, tags = replay(source, 13000)
    np.testing.assert_array_equal(samples, np.hstack([SCENE, SCENE[:, :1000]]))
    seconds = int(bench.UNIX_TIME)
    start = {"rx_rate": RATE, "rx_freq": 1e8, "rx_time": (seconds, 0.124)}
    assert tags == {**{(offset, key): start[key] for offset in (0, 12000) for key in start},
                    (4800, "rx_rate"): RATE, (4800, "rx_freq"): 2e8, (4800, "rx_gap"): 0.001,
                    (4800, "rx_time"): (seconds, pytest.approx(0.127, abs=1e-12))}


def test_patterns_and_shell_globs_give_numeric_order():
    channels = np.arange(12)[:, None] * np.ones(5) / 16
    as_the_shell_sorts = bench.write_each("ch{}.dat", channels, "ci16_le")
    for names in ("ch*.dat", as_the_shell_sorts):
        samples, _ = replay(bca.capture_source_c(names, format="sc16"))
        np.testing.assert_array_equal(samples, channels)


def test_unsigned_bytes_have_their_zero_between_127_and_128():
    source = bca.capture_source_c(bench.write_bytes("a.cu8", bytes([0, 255, 127, 128])))
    np.testing.assert_array_equal(replay(source)[0] * 128, [[-127.5 + 127.5j, -0.5 + 0.5j]])


def test_a_recording_of_antennas_keeps_a_radios_overflow_and_retune():
    tags = [bench.tag(0, "rx_rate", float(RATE)), bench.tag(0, "rx_freq", 1e8),
            bench.tag(0, "rx_time", 5.0), bench.tag(2400, "rx_time", 5.001),
            bench.tag(4800, "rx_time", 5.003), bench.tag(9000, "rx_freq", 2e8),
            bench.tag(9500, "rx_rate", 1e6), bench.tag(9600, "rx_freq", "nonsense")]
    record(bca.capture_sink_c("new folder/rec", 2, ANTENNAS), tags)
    np.testing.assert_array_equal(replay(bca.capture_source_c("new folder"))[0], SCENE)
    written = metadata("new folder/rec_ch1")
    assert written["global"]["core:sample_rate"] == RATE
    assert written["captures"] == [  # five seconds after the radio's start is no date
        {"core:sample_start": 0, "core:frequency": 1e8},
        {"core:sample_start": 4800, "core:global_index": 7200, "core:frequency": 1e8},
        {"core:sample_start": 9000, "core:global_index": 11400, "core:frequency": 2e8}]
    assert [note["core:sample_start"] for note in written["annotations"]] == [9500]


def test_the_sinks_parameters_outrank_stale_tags():
    sink = bca.capture_sink_c("rec", 2, ANTENNAS, sample_rate=48e3, frequency=FREQUENCY)
    record(sink, [bench.tag(0, "rx_rate", 1e6), bench.tag(10, "rx_freq", 1e8)])
    written = metadata("rec_ch0")
    assert written["global"]["core:sample_rate"] == 48e3
    assert written["captures"] == [{"core:sample_start": 0, "core:frequency": FREQUENCY}]


def test_a_flowgraph_writes_the_same_files_as_the_command_line():
    bench.simulate("--antennas", 2, "--samples-per-symbol", 8, "--carrier-offset", "100k",
                   "--frequency", "1G", "--delay", "0,300")
    bench.separate("scene", "--sources", 2, "--offset", "100k", "--bandwidth", "200k")
    wired(bca.capture_source_c("scene"), bca.aligner_cc(2),
          bca.channel_selector_cc(2, 1e6, 100e3, 200e3, remove_dc=True),
          bca.separator_cc(2, 2, remove_dc=False), bca.capture_sink_c("live", 2)).run()
    assert len(streams()) == 2
    for name in os.listdir("out"):
        assert Path("live", name).read_bytes() == Path("out", name).read_bytes(), name


def test_failures_end_the_run_and_are_kept():
    source = bca.capture_source_c(bench.write_sigmf("rec", SCENE))
    os.truncate("rec.sigmf-data", 100)
    replay(source)
    assert "rec.sigmf-data" in source.error()

    sink = bca.capture_sink_c("gone", 2)
    shutil.rmtree("gone")
    wired(bca.capture_source_c(bench.write_sigmf("rec", SCENE), repeat=True), sink).run()
    assert "gone/source0.sigmf-data" in sink.error()


def test_overwrite_keeps_the_earlier_output_until_the_new_is_whole():
    record(bca.capture_sink_c("rec", 2, ANTENNAS), [])
    before = sorted(os.listdir())
    bca.capture_sink_c("rec", 1, ANTENNAS, overwrite=True)
    assert sorted(os.listdir()) == before
    sink = bca.capture_sink_c("rec", 1, ANTENNAS, overwrite=True)
    np.testing.assert_array_equal(streams("rec"), SCENE)
    wired(blocks.vector_source_c([1j]), sink, ports=1).run()
    np.testing.assert_array_equal(streams("rec"), [[1j]])
    assert len(os.listdir()) == 3


def test_stop_gets_through_a_silent_pipe():
    os.mkfifo("pipe")
    graph = wired(bca.capture_source_c("pipe", 2, "sc16"), bca.capture_sink_c("rec", 2, ANTENNAS))
    graph.start()
    graph.stop()
    graph.wait()
    assert streams("rec").shape == (2, 0)


def test_refusals_come_from_the_constructors():
    record(bca.capture_sink_c("rec", 2, ANTENNAS), [])
    for make, error, cause in [
        (lambda: bca.capture_sink_c("rec", 2, ANTENNAS), RuntimeError, "exists"),
        (lambda: bca.capture_sink_c("out", 65), ValueError, "num_inputs"),
        (lambda: bca.capture_sink_c("out", 2, sample_rate=-1), ValueError, "sample rate"),
        (lambda: bca.capture_source_c("rec", 3), ValueError, "is 2, not 3"),
        (lambda: bca.capture_source_f("rec"), ValueError, "complex"),
        (lambda: bca.capture_source_c("-", 2, "sc16", repeat=True), ValueError, "pipe"),
        (lambda: bca.capture_source_c("missing"), RuntimeError, "missing"),
    ]:
        with pytest.raises(error, match=cause):
            make()
    np.testing.assert_array_equal(streams("rec"), SCENE)


@pytest.mark.parametrize("item_type, datatype", [("complex", "cf32_le"), ("float", "rf32_le")])
def test_companion_generates_a_working_copy_flowgraph(item_type, datatype):
    channels = SCENE if item_type == "complex" else SCENE.real
    bench.write_each("l'été {}.dat", channels, datatype)
    platform = companion()
    graph = platform.make_flow_graph()
    source, sink = graph.new_block("bca_capture_source"), graph.new_block("bca_capture_sink")
    for block, values in [
        (graph.options_block, {"id": "copier", "generate_options": "no_gui"}),
        (source, {"id": "source", "type": item_type, "path": "l'été *.dat", "format": datatype,
                  "sample_rate": "48e3"}),
        (sink, {"id": "sink", "type": item_type, "path": "rec",
                "contents": "bca.capture_contents.ANTENNAS"}),
    ]:
        for key, value in values.items():
            block.params[key].set_value(value)
    graph.rewrite()
    for ends in zip(source.sources, sink.sinks):
        graph.connect(*ends)
    graph.validate()
    assert graph.is_valid(), graph.get_error_messages()
    generator = platform.Generator(graph, os.getcwd())
    generator.write()
    runpy.run_path(generator.file_path)["copier"]().run()
    np.testing.assert_array_equal(streams("rec"), channels)
    assert metadata("rec_ch0")["global"]["core:sample_rate"] == 48e3
