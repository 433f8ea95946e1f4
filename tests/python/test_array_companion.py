# SPDX-License-Identifier: GPL-3.0-or-later
"""The Companion definitions of the blocks around the separator, beyond what the examples use."""

import numpy as np
import pytest
from gnuradio import gr

from companion_bench import generated, wired


@pytest.mark.parametrize("key, parameters, holds", [
    ("bca_simulator_c", {}, lambda block: block.channel().shape == (4, 2)),
    ("bca_simulator_c", {"truth": True, "num_antennas": 2, "channel": [[1, 2], [3, 4]],
                         "enabled": [True, False], "power_db": [20, 0], "echoes": [(1.5, -6)]},
     lambda block: np.allclose(block.channel(), [[10, 0], [30, 0]])),
    ("bca_channel_selector_cc", {"remove_dc": True}, lambda block: block.output_rate() == 125e3),
    ("bca_aligner_cc", {"offsets": [0, 3]}, lambda block: block.name() == "aligner_cc"),
    ("bca_gate", {"type": "float", "threshold_db": 7}, lambda block: block.threshold_db() == 7),
    ("bca_sinr_meter", {"type": "float"},
     lambda block: block.input_signature().sizeof_stream_item(0) == gr.sizeof_float),
])
def test_generates_the_block_as_set(tmp_path, key, parameters, holds):
    assert holds(generated(wired(key, **parameters), tmp_path))


@pytest.mark.parametrize("truth, ports", [(False, 4), (True, 6)])
def test_the_simulator_shows_its_truth_on_request(truth, ports):
    assert len(wired("bca_simulator_c", truth=truth).parent.connections) == ports


@pytest.mark.parametrize("key, parameters", [
    ("bca_simulator_c", {"modulations": ["morse"]}),
    ("bca_simulator_c", {"power_db": [1, 2, 3]}),
    ("bca_simulator_c", {"carrier_offset": 1e3}),
    ("bca_channel_selector_cc", {"offset": 6e5}),
    ("bca_channel_selector_cc", {"bandwidth": 10}),
    ("bca_aligner_cc", {"offsets": [1]}),
    ("bca_sinr_meter", {"decimation": 0}),
])
def test_bad_settings_are_shown_before_a_run(key, parameters):
    assert not wired(key, **parameters).parent.is_valid()
