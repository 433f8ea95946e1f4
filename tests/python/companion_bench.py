# SPDX-License-Identifier: GPL-3.0-or-later
"""Puts one block through Companion's own checks and code generator."""

import functools
import inspect
import runpy

from gnuradio import gr
from gnuradio.grc.core.platform import Platform


@functools.cache
def companion():
    # Later releases of Companion ask for the prefix; earlier ones refuse it.
    asked = inspect.signature(Platform.Config).parameters
    prefix = {"install_prefix": gr.prefix()} if "install_prefix" in asked else {}
    platform = Platform(name="test", prefs=gr.prefs(), version=gr.version(), **prefix,
                        version_parts=(gr.major_version(), gr.api_version(), gr.minor_version()))
    platform.build_library()
    return platform


def wired(key, **parameters):
    """The block in a flowgraph (its `parent`), with a null source or sink on each stream port."""
    graph = companion().make_flow_graph()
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
    return block


def generated(block, folder):
    """The running block that the Python generated for a `wired` block makes."""
    assert block.parent.is_valid(), list(block.parent.iter_error_messages())
    generator = companion().Generator(block.parent, str(folder))
    generator.write()
    return runpy.run_path(generator.file_path)["graph"]().tested
