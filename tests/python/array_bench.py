# SPDX-License-Identifier: GPL-3.0-or-later
"""Plays arrays through any stream block in a real flowgraph."""

import numpy as np
import pmt
from gnuradio import blocks, gr
from separator_bench import Played, run

EPOCH = 1_700_000_000  # where separator_bench.rx_time counts from


def collect(top, ports, dtype=np.complex64, max_noutput_items=10**7):
    """Runs `top` with a sink on each port. The streams are a list, as their lengths may differ."""
    make_sink = blocks.vector_sink_c if dtype == np.complex64 else blocks.vector_sink_f
    sinks = [make_sink() for _ in ports]
    for port, sink in zip(ports, sinks):
        top.connect(port, sink)
    run(top, max_noutput_items)
    return Played(
        [np.array(sink.data(), dtype) for sink in sinks],
        [[(t.offset, str(t.key), pmt.to_python(t.value)) for t in sink.tags()] for sink in sinks],
        [],
    )


def feed(block, rows, tags=()):
    """A flowgraph that feeds `rows` to `block`; `tags` go on every input, or are a dictionary."""
    top = gr.top_block()
    for index, row in enumerate(rows):
        make_source = blocks.vector_source_c if np.iscomplexobj(row) else blocks.vector_source_f
        own_tags = tags.get(index, []) if isinstance(tags, dict) else tags
        top.connect(make_source(row, tags=own_tags), (block, index))
    return top


def through(block, rows, tags=(), **options):
    ports = [(block, port) for port in range(len(rows))]
    return collect(feed(block, rows, tags), ports, **options)


def heads(top, block, count, length):
    """The first `count` outputs of `block`, each cut off after `length` samples."""
    cutters = [blocks.head(gr.sizeof_gr_complex, length) for _ in range(count)]
    for port, cutter in enumerate(cutters):
        top.connect((block, port), cutter)
    return cutters


def simulate(simulator, length):
    """Every antenna's samples, and every transmitter's."""
    antennas, transmitters = simulator.channel().shape
    top = gr.top_block()
    rows = np.array(collect(top, heads(top, simulator, antennas + transmitters, length)).streams)
    return rows[:antennas], rows[antennas:]


def times(played, port=0):
    return [(at, whole - EPOCH + part) for at, (whole, part) in played.tagged("rx_time", port)]
