# SPDX-License-Identifier: GPL-3.0-or-later
"""Samples through the three separator blocks: none lost, whatever the scheduler does."""

import os

import numpy as np
import pytest
from gnuradio import bca, blocks, gr
from separator_bench import BLOCKS, LENGTH, match, mixture, play, run, tag

every_block = pytest.mark.parametrize("make", BLOCKS)


def test_the_build_is_under_test_and_not_an_installed_copy():
    search_path = tuple(os.environ["PYTHONPATH"].split(os.pathsep))
    assert bca.__file__.startswith(search_path)


@every_block
def test_each_source_comes_out_on_one_port_at_unit_power(make):
    block = make(3, 2, LENGTH)
    sent, heard = mixture(block, 8 * LENGTH)
    played = play(block, heard)
    assert match(played.streams, sent).max(axis=0) == pytest.approx(1, abs=0.05)
    assert block.locked() == [True, True]
    assert block.sinr() == [played.tagged("sinr", port)[-1][1] for port in (0, 1)]
    assert block.num_sources() == 2


@every_block
@pytest.mark.parametrize("samples", [0, 1, LENGTH - 1, LENGTH, LENGTH + 1, 40 * LENGTH + 7])
def test_every_sample_comes_out_and_every_block_is_tagged(make, samples):
    block = make(3, 2, LENGTH)
    played = play(block, mixture(block, samples)[1])
    assert played.streams.shape == (2, samples)
    assert np.isfinite(played.streams).all()
    for port in (0, 1):
        for key, kind in (("sinr", float), ("locked", bool)):
            tags = played.tagged(key, port)
            assert [offset for offset, _ in tags] == list(range(0, samples, LENGTH))
            assert all(isinstance(value, kind) for _, value in tags)


@pytest.mark.parametrize(
    "lengths", [(700, 50000, 900), (50000, 50000, 2 * LENGTH), (50000, 0, 50000), (1, 2, 3)]
)
def test_unequal_inputs_end_with_the_shortest(lengths):
    block = bca.separator_cc(3, 2, LENGTH)
    heard = mixture(block, max(lengths))[1]
    played = play(block, [row[:length] for row, length in zip(heard, lengths)])
    expected = bca.separate(heard[:, :min(lengths)], 2, LENGTH).streams
    np.testing.assert_array_equal(played.streams, expected)


@pytest.mark.parametrize("make, options", [(make, {}) for make in BLOCKS] + [
    (bca.separator_cc, {"taps": 3}), (bca.separator_cc, {"bursts": True})])
def test_any_chunking_gives_the_same_samples_tags_and_status(make, options):
    tags = [tag(0, "rx_freq", 1e8), tag(1000, "rx_freq", 2e8), tag(1900, "rx_rate", 2000.0)]

    def played(chunks):
        block = make(3, 2, LENGTH, **options)
        heard = mixture(block, 12 * LENGTH + 99)[1]
        heard[:, 1400:1700] *= 0.01
        return play(block, heard, tags, chunks)

    whole = played(None)
    for chunks in np.random.default_rng(1).integers(1, 3 * LENGTH, (4, 3)).tolist() + [[1, 1, 1]]:
        cut = played(chunks)
        np.testing.assert_array_equal(cut.streams, whole.streams)
        assert cut.tags == whole.tags
        assert [s["offset"] for s in cut.status] == [s["offset"] for s in whole.status]


def test_a_block_longer_than_the_default_buffers():
    block = bca.separator_cc(2, 2, 50000)
    played = play(block, mixture(block, 120000)[1])
    assert played.streams.shape == (2, 120000) and np.diff(played.block_starts()).max() == 50000


@pytest.mark.parametrize("limit", [100, 2048, 3000])
@pytest.mark.parametrize("setter", ["set_max_output_buffer", "set_max_noutput_items", None])
def test_small_scheduler_limits_do_not_hang(setter, limit):
    block = bca.separator_cc(2, 2, 2048)
    if setter:
        getattr(block, setter)(limit)
    played = play(block, mixture(block, 9000)[1], max_noutput_items=10**7 if setter else limit)
    assert played.streams.shape == (2, 9000)


def test_a_second_run_keeps_the_ports_and_forwards_its_tags():
    block = bca.separator_cc(2, 2, LENGTH)
    sent, heard = mixture(block, 4 * LENGTH + 5)
    first, second = (play(block, heard, [tag(3, "mark", 1)]) for _ in range(2))
    assert second.forwarded(1) == [(3, "mark", 1)]
    assert second.block_starts() == first.block_starts()
    assert match(second.streams, sent) == pytest.approx(match(first.streams, sent), abs=0.05)


def test_an_endless_source_stops_when_downstream_has_enough():
    block = bca.separator_cc(2, 1, LENGTH)
    top, sink = gr.top_block(), blocks.vector_sink_c()
    for index, row in enumerate(mixture(block, 4 * LENGTH)[1]):
        top.connect(blocks.vector_source_c(row, repeat=True), (block, index))
    top.connect(block, blocks.head(gr.sizeof_gr_complex, 1000), sink)
    run(top)
    assert len(sink.data()) == 1000


@every_block
@pytest.mark.parametrize("arguments, name", [
    ((0, 1), "num_inputs"), ((-3, 1), "num_inputs"), ((65, 1), "num_inputs"),
    ((2, 0), "num_outputs"), ((2, 3), "num_outputs"),
    ((2, 2, 15), "block_length"), ((2, 2, 2**20 + 1), "block_length"),
    ((32, 2, 32), "block_length"),
])
def test_bad_sizes_are_refused_by_name(make, arguments, name):
    with pytest.raises(ValueError, match=f"^{name} must be from"):
        make(*arguments)


@pytest.mark.parametrize("make, name, value", [
    (bca.separator_cc, "taps", -1), (bca.separator_cc, "taps", 65),
    (bca.separator_cc, "alpha", 1.5), (bca.separator_ff, "alpha", float("nan")),
    (bca.separator_ff, "objective", bca.objective(7)), (bca.dca_separator_ff, "beta", 2),
])
def test_bad_options_are_refused_by_name(make, name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        make(4, 2, **{name: value})
