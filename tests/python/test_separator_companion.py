# SPDX-License-Identifier: GPL-3.0-or-later
"""The separators' Companion definitions, through Companion's own checks and code generator."""

import runpy

import pytest
from gnuradio import bca, gr
from gnuradio.grc.core.platform import Platform

BLOCKS = {"separator_cc": "complex", "separator_ff": "float", "dca_separator_ff": "float"}


@pytest.fixture(scope="module")
def platform():
    platform = Platform(name="test", prefs=gr.prefs(), version=gr.version(),
                        version_parts=(gr.major_version(), gr.api_version(), gr.minor_version()))
    platform.build_library()
    return platform


def flowgraph(platform, name, **parameters):
    """The block with a null source on every input and a null sink on every output."""
    graph = platform.make_flow_graph()
    graph.options_block.params["id"].set_value("graph")
    graph.options_block.params["generate_options"].set_value("no_gui")

    def add(key, **values):
        block = graph.new_block(key)
        for parameter, value in values.items():
            block.params[parameter].set_value(str(value))
        graph.rewrite()
        return block

    block = add(f"bca_{name}", id="separator", **parameters)
    source = add("blocks_null_source", id="source", type=BLOCKS[name])
    for port in block.sinks[:-1]:
        graph.connect(source.sources[0], port)
    for index, port in enumerate(block.sources[:-1]):
        graph.connect(port, add("blocks_null_sink", id=f"sink{index}", type=BLOCKS[name]).sinks[0])
    graph.rewrite()
    graph.validate()
    return graph, block


def generated(platform, graph, folder):
    generator = platform.Generator(graph, str(folder))
    generator.write()
    return runpy.run_path(generator.file_path)["graph"]().separator


def fields(settings):
    return {name: getattr(settings, name) for name in dir(settings) if not name.startswith("_")}


@pytest.mark.parametrize("name", BLOCKS)
def test_ports_follow_the_parameters_and_defaults_are_the_blocks_own(platform, name, tmp_path):
    graph, block = flowgraph(platform, name, num_inputs=5, num_outputs=3)
    assert graph.is_valid(), graph.get_error_messages()
    assert (len(block.sinks), len(block.sources), block.category) == (5 + 1, 3 + 1, ["BCA"])
    made = generated(platform, graph, tmp_path)
    assert fields(made.settings()) == fields(getattr(bca, name)(5, 3).settings())


@pytest.mark.parametrize("name, options", [
    ("separator_cc", {"objective": bca.objective.J1, "alpha": 0.5, "refine": False,
                      "remove_dc": False, "taps": 3, "bursts": True}),
    ("separator_ff", {"objective": bca.objective.J2INF, "alpha": 1, "refine": False}),
    ("dca_separator_ff", {"contrast": bca.contrast.MOMENT, "beta": 3}),
])
def test_every_advanced_option_reaches_the_block(platform, name, options, tmp_path):
    typed = {key: f"bca.{value}" if hasattr(value, "name") else value
             for key, value in options.items()}
    graph, _ = flowgraph(platform, name, frozen=True, status_interval=99, **typed)
    made = generated(platform, graph, tmp_path)
    assert fields(made.settings()) == fields(getattr(bca, name)(2, 2, **options).settings())
    assert (made.frozen(), made.status_interval()) == (True, 99)


@pytest.mark.parametrize("parameters", [
    {"num_outputs": 3}, {"num_inputs": 10**6}, {"block_length": 8}, {"taps": 200}, {"alpha": 2}])
def test_bad_parameters_show_in_companion(platform, parameters):
    _, block = flowgraph(platform, "separator_cc", **parameters)
    assert any("Assertion" in message for message in block.get_error_messages())
