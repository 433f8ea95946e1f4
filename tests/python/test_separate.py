# SPDX-License-Identifier: GPL-3.0-or-later
"""bca.separate: the blocks' results without a flowgraph."""

import numpy as np
import pytest
from gnuradio import bca
from separator_bench import LENGTH, mixture, play

HEARD = mixture(bca.separator_cc(3, 2), 3 * LENGTH + 10)[1]


@pytest.mark.parametrize("make, method, options", [
    (bca.separator_cc, bca.method.BCA, {}),
    (bca.separator_cc, bca.method.BCA, {"taps": 3, "remove_dc": False}),
    (bca.separator_cc, bca.method.BCA, {"bursts": True}),
    (bca.separator_ff, bca.method.BCA, {"objective": bca.objective.J1, "refine": False}),
    (bca.dca_separator_ff, bca.method.DCA, {"contrast": bca.contrast.MOMENT, "beta": 3}),
])
def test_it_gives_what_the_block_gives(make, method, options):
    block = make(3, 2, LENGTH, **options)
    heard = mixture(block, 3 * LENGTH + 10)[1]
    played = play(block, heard)
    found = bca.separate(heard, 2, LENGTH, method=method, **options)
    np.testing.assert_array_equal(found.streams, played.streams)
    assert found.streams.dtype == found.matrices.dtype == heard.dtype
    for port in (0, 1):
        assert list(zip(found.offsets, found.sinr[:, port])) == played.tagged("sinr", port)
        assert list(zip(found.offsets, found.locked[:, port])) == played.tagged("locked", port)
        assert list(found.offsets[found.new_source[:, port]]) == [
            offset for offset, _ in played.tagged("new_source", port)]
    assert found.matrices[-1].shape == (2, 3 * options.get("taps", 1))
    assert found.matrices[-1].ravel().tolist() == block.matrix()
    assert found.filters[-1].ravel().tolist() == block.filters()
    assert found.channels[-1].ravel().tolist() == block.channel()
    assert (found.delay, found.num_sources[-1]) == (block.delay(), block.num_sources())


def unaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize("stored", [
    np.asfortranarray, unaligned, np.ndarray.tolist, list,
    lambda array: array.astype(np.complex128), lambda array: array.astype(">c8"),
    lambda array: np.repeat(array, 2, axis=1)[:, ::2], lambda array: array[::-1].copy()[::-1],
])
def test_layout_and_precision_do_not_matter(stored):
    np.testing.assert_array_equal(bca.separate(stored(HEARD), 2, LENGTH).streams,
                                  bca.separate(HEARD, 2, LENGTH).streams)


def test_integers_are_real_samples():
    counts = (1000 * HEARD.real).astype(np.int16)
    np.testing.assert_array_equal(bca.separate(counts).streams,
                                  bca.separate(counts.astype(np.float32)).streams)


def test_no_samples_give_no_blocks():
    found = bca.separate(HEARD[:, :0])
    assert (found.streams.shape, found.sinr.shape, found.matrices.shape) == (
        (3, 0), (0, 3), (0, 3, 3))


@pytest.mark.parametrize("samples, options, complaint", [
    (HEARD.T, {}, "transpose"),
    (HEARD[0], {}, "antennas"),
    (HEARD[:0], {}, "antennas"),
    (HEARD, {"num_outputs": 4}, "num_outputs must be"),
    (HEARD, {"num_outputs": -1}, "num_outputs must be"),
    (HEARD, {"method": bca.method.DCA}, "real samples"),
    (HEARD.real, {"taps": 2}, "taps needs complex"),
    (HEARD.real, {"contrast": bca.contrast.ENTROPY}, "contrast needs method"),
    (HEARD.real, {"method": bca.method.DCA, "alpha": 1}, "alpha needs method"),
])
def test_mistakes_are_named(samples, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        bca.separate(samples, **options)


def test_text_is_not_samples():
    with pytest.raises(TypeError, match="numbers"):
        bca.separate([["1", "2"], ["3", "4"]])
