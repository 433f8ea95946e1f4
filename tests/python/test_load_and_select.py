# SPDX-License-Identifier: GPL-3.0-or-later
"""bca.load and bca.select give what the blocks would."""

import os
import threading
from pathlib import Path

import numpy as np
import pytest
from gnuradio import bca, blocks, gr

import capture_bench as bench
from capture_bench import FREQUENCY, RATE
from capture_bench import scratch_folder  # noqa: F401

pytestmark = [pytest.mark.usefixtures("scratch_folder"), pytest.mark.filterwarnings("error")]

SCENE, _ = bench.qpsk_mixture(length=2 << 16)


def test_load_gives_samples_rate_and_frequency():
    samples, rate, frequency = bca.load(Path(bench.write_collection("rec", SCENE, "ci16_le")))
    np.testing.assert_array_equal(samples, SCENE)
    assert (samples.dtype, rate, frequency) == (np.complex64, RATE, FREQUENCY)


def test_load_takes_what_files_do_not_say_and_gives_none_for_the_unknown():
    bench.write_each("ch{}.dat", SCENE.real, "ri8")
    capture = bca.load("ch*.dat", format="ri8")
    np.testing.assert_array_equal(capture.samples, SCENE.real)
    assert (capture.samples.dtype, *capture[1:]) == (np.float32, None, None)
    assert bca.load(["ch1.dat"], 1, "ri8", 48e3).sample_rate == 48e3
    assert len(bca.load(bench.write_wav("a.wav", SCENE), real=True).samples) == 4


@pytest.mark.parametrize("start, count", [(5, 70000), (100000, None), (100000, 10**15), (10**6, 5)])
def test_load_picks_a_stretch_with_its_frequency(start, count):
    captures = [{"core:sample_start": at, "core:frequency": 1e8 + at} for at in (0, 90000)]
    capture = bca.load(bench.write_sigmf("rec", SCENE, captures=captures), start=start, count=count)
    np.testing.assert_array_equal(capture.samples, SCENE[:, start:][:, :count])
    assert capture.frequency == 1e8 + (90000 if start > 90000 else 0)


def test_load_reads_a_pipe_up_to_a_count():
    os.mkfifo("pipe")
    with pytest.raises(ValueError, match="give count"):
        bca.load("pipe", 2, "fc32")
    threading.Thread(target=bench.write_bytes, args=("pipe", SCENE.T.tobytes())).start()
    np.testing.assert_array_equal(bca.load("pipe", 2, "fc32", count=10**6).samples, SCENE)


@pytest.mark.parametrize("remove_dc", [False, True])
def test_select_gives_the_blocks_samples_and_rate(remove_dc):
    heard = SCENE[:, :100001] + 0.25
    block = bca.channel_selector_cc(2, RATE, 50e3, 200e3, remove_dc)
    graph, sinks = gr.top_block(), [blocks.vector_sink_c() for _ in heard]
    for port, sink in enumerate(sinks):
        graph.connect(blocks.vector_source_c(heard[port].tolist()), (block, port), sink)
    graph.run()
    samples, rate = bca.select(np.asfortranarray(heard, complex), RATE, 50e3, 200e3,
                               remove_dc=remove_dc)
    np.testing.assert_array_equal(samples, [sink.data() for sink in sinks])
    assert rate == block.output_rate() and block.error() == ""


@pytest.mark.parametrize("call, error, cause", [
    (lambda: bca.load("nowhere"), RuntimeError, "nowhere: No such file"),
    (lambda: bca.load("nowhere", start=-1), ValueError, "negative"),
    (lambda: bca.select(SCENE.T, RATE, 0, 1e5), ValueError, "transpose"),
    (lambda: bca.select(SCENE, RATE, 433e6, 1e5), ValueError, "offset"),
    (lambda: bca.select(SCENE, None, 0, 1e5), ValueError, "sample_rate"),
])
def test_refusals_name_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
