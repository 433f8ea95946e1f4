# SPDX-License-Identifier: GPL-3.0-or-later
"""Plays arrays through a separator block in a real flowgraph."""

import threading
from dataclasses import dataclass

import numpy as np
import pmt
from gnuradio import bca, blocks, gr

LENGTH = 256
BLOCKS = [bca.separator_cc, bca.separator_ff, bca.dca_separator_ff]
OWN_KEYS = ("sinr", "locked", "new_source")
PATIENCE_SECONDS = 120


def is_complex(block):
    return block.input_signature().sizeof_stream_item(0) == gr.sizeof_gr_complex


def mixture(block, samples, seed=0):
    """QPSK or 2-PAM sources, one for each output of `block`, and what its inputs hear of them."""
    rng = np.random.default_rng(seed)
    inputs, outputs = block.settings().num_inputs, block.settings().num_outputs

    def draw(function, *shape):
        real, imaginary = function(size=shape), function(size=shape)
        return (real + 1j * imaginary) / np.sqrt(2) if is_complex(block) else real

    channel = np.linalg.qr(draw(rng.normal, inputs, outputs))[0] + 0.2
    sent = draw(lambda size: rng.choice([-1.0, 1.0], size), outputs, samples)
    heard = channel @ sent + 0.03 * draw(rng.normal, inputs, samples)
    return sent, heard.astype(np.complex64 if is_complex(block) else np.float32)


def tag(offset, key, value):
    result = gr.tag_t()
    result.offset, result.key = offset, pmt.intern(key)
    result.value = value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value)
    return result


def rx_time(offset, seconds):
    whole = 1_700_000_000 + int(seconds)
    value = pmt.make_tuple(pmt.from_uint64(whole), pmt.from_double(seconds % 1))
    return tag(offset, "rx_time", value)


@dataclass
class Played:
    streams: np.ndarray
    tags: list  # for each output: (offset, key, value)
    status: list

    def tagged(self, key, port=0):
        return [(offset, value) for offset, name, value in self.tags[port] if name == key]

    def block_starts(self):
        return [offset for offset, _ in self.tagged("sinr")]

    def forwarded(self, port):
        return [entry for entry in self.tags[port] if entry[1] not in OWN_KEYS]


def run(top, *arguments):
    """top.run(), but a hang is a failure."""
    top.start(*arguments)
    waiter = threading.Thread(target=top.wait, daemon=True)
    waiter.start()
    waiter.join(PATIENCE_SECONDS)
    if waiter.is_alive():
        top.stop()
        raise TimeoutError("the flowgraph hangs")


def play(block, rows, tags=(), chunks=None, commands=(), max_noutput_items=10**7):
    """`tags` go on every input, or as a dictionary on some; `chunks` limit each source's calls."""
    make_source, make_sink = (
        (blocks.vector_source_c, blocks.vector_sink_c) if is_complex(block)
        else (blocks.vector_source_f, blocks.vector_sink_f)
    )
    top = gr.top_block()
    for index, row in enumerate(rows):
        source = make_source(row, tags=tags.get(index, []) if isinstance(tags, dict) else tags)
        cutter = blocks.copy(row.itemsize)
        if chunks:
            cutter.set_max_noutput_items(chunks[index])
        top.connect(source, cutter, (block, index))
    sinks = [make_sink() for _ in range(block.settings().num_outputs)]
    for port, sink in enumerate(sinks):
        top.connect((block, port), sink)
    listener = blocks.message_debug()
    top.msg_connect(block, "status", listener, "store")
    for command in commands:
        block._post(pmt.intern("command"), command)
    run(top, max_noutput_items)
    return Played(
        np.array([sink.data() for sink in sinks]),
        [[(t.offset, str(t.key), pmt.to_python(t.value)) for t in sink.tags()] for sink in sinks],
        [pmt.to_python(listener.get_message(k)) for k in range(listener.num_messages())],
    )


def match(streams, sent):
    """The magnitude of each output's (row) correlation with each source (column)."""
    return abs(streams @ sent.conj().T) / sent.shape[1]
