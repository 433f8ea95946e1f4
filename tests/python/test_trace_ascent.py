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


@pytest.mark.parametrize("change, message", [
    ({"samples": HEARD * np.nan}, "finite"), ({"samples": np.ones((4, 9))}, "span"),
    ({"samples": [[1, 2], [3]]}, "one length"), ({"samples": []}, "rows"),
    ({"start": START[:, :3]}, "column"), ({"start": np.ones((2, 4))}, "independent"),
    ({"steps": [np.inf]}, "steps"), ({"alpha": 2}, "alpha"),
])
def test_it_refuses_what_allows_no_ascent(change, message):
    with pytest.raises(ValueError, match=message):
        bca.trace_ascent(**{"samples": HEARD, "start": START, "steps": [0.1]} | change)
