# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pytest
from gnuradio import bca

RANDOM = np.random.default_rng(0)
CHANNEL = RANDOM.normal(size=(4, 2))
HEARD = CHANNEL @ RANDOM.uniform(3, 4, (2, 2000))
START = RANDOM.normal(size=(2, 4))


def test_it_leads_from_the_start_to_a_separator():
    responses = bca.trace_ascent(HEARD, START, np.geomspace(0.1, 1e-4, 200)) @ CHANNEL
    assert responses.shape == (201, 2, 2)
    scales = responses[0] / (START @ CHANNEL)
    assert np.allclose(scales, scales[0, 0])
    weaker, stronger = np.sort(abs(responses[-1])).T
    assert np.all(weaker < 0.01 * stronger)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_it_separates_complex_samples_and_stands_them_upright(dtype):
    random = np.random.default_rng(1)
    channel = random.normal(size=(4, 2, 2)) @ [1, 1j]
    heard = channel @ (random.choice([-1, 1], (2, 4000, 2)) @ [1, 1j])
    iterates = bca.trace_ascent(heard.astype(dtype), START, np.geomspace(0.1, 1e-4, 400))
    assert iterates.shape == (401, 2, 4)
    response = iterates[-1] @ channel
    rails = np.sort(abs(np.hstack([response.real, response.imag])))
    assert np.all(rails[:, -2] < 0.01 * rails[:, -1])


def test_it_refuses_what_is_no_matrix():
    with pytest.raises(TypeError, match="rows of numbers"):
        bca.trace_ascent(HEARD[0], START, [0.1])


@pytest.mark.parametrize("change, message", [
    ({"samples": HEARD * np.nan}, "finite"), ({"samples": np.ones((4, 9))}, "span"),
    ({"samples": [[1, 2], [3]]}, "one length"), ({"samples": []}, "rows"),
    ({"start": START[:, :3]}, "column"), ({"start": np.ones((2, 4))}, "independent"),
    ({"steps": [np.inf]}, "steps"), ({"alpha": 2}, "alpha"),
])
def test_it_refuses_what_allows_no_ascent(change, message):
    with pytest.raises(ValueError, match=message):
        bca.trace_ascent(**{"samples": HEARD, "start": START, "steps": [0.1]} | change)
