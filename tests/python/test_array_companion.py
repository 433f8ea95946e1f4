# SPDX-License-Identifier: GPL-3.0-or-later
"""The Companion definitions of the blocks around the separator, beyond what the examples use."""

import runpy

import numpy as np
import pytest
from gnuradio import gr
from gnuradio.grc.core.platform import Platform


@pytest.fixture(scope="module")
def companion():
    platform = Platform(name="test", prefs=gr.prefs(), version=gr.version(),
                        version_parts=(gr.major_version(), gr.api_version(), gr.minor_version()))
    platform.build_library()
    return platform


def wired(companion, key, **parameters):
    """A flowgraph of the block, with a null source or sink on each of its stream ports."""
    graph = companion.make_flow_graph()
    graph.options_block.params["id"].set_value("graph")
    graph.options_block.params["generate_options"].set_value("no_gui")

    def add(block_key, **values):
        block = graph.new_block(block_key)
        for name, value in values.items():
            block.params[name].set_value(str(value))
        graph.rewrite()
        return block

    add("variable", id="samp_rate", value=1e6)
    block = add(key, id="tested", **parameters)
    for index, port in enumerate(block.active_ports()):
        if port.domain == "stream" and port.is_sink:
            source = add("blocks_null_source", id=f"n{index}", type=port.dtype)
            graph.connect(source.sources[0], port)
        elif port.domain == "stream":
            graph.connect(port, add("blocks_null_sink", id=f"n{index}", type=port.dtype).sinks[0])
    graph.rewrite()
    graph.validate()
    return graph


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
def test_generates_the_block_as_set(companion, tmp_path, key, parameters, holds):
    graph = wired(companion, key, **parameters)
    assert graph.is_valid(), list(graph.iter_error_messages())
    generator = companion.Generator(graph, str(tmp_path))
    generator.write()
    assert holds(runpy.run_path(generator.file_path)["graph"]().tested)


@pytest.mark.parametrize("truth, ports", [(False, 4), (True, 6)])
def test_the_simulator_shows_its_truth_on_request(companion, truth, ports):
    assert len(wired(companion, "bca_simulator_c", truth=truth).connections) == ports


@pytest.mark.parametrize("key, parameters", [
    ("bca_simulator_c", {"modulations": ["morse"]}),
    ("bca_simulator_c", {"power_db": [1, 2, 3]}),
    ("bca_simulator_c", {"carrier_offset": 1e3}),
    ("bca_channel_selector_cc", {"offset": 6e5}),
    ("bca_channel_selector_cc", {"bandwidth": 10}),
    ("bca_aligner_cc", {"offsets": [1]}),
    ("bca_sinr_meter", {"decimation": 0}),
])
def test_bad_settings_are_shown_before_a_run(companion, key, parameters):
    assert not wired(companion, key, **parameters).is_valid()
