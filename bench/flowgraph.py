# SPDX-License-Identifier: GPL-3.0-or-later
"""Times separator_cc against blocks.multiply_matrix_cc, which only applies a fixed matrix."""

from __future__ import annotations

import os
import statistics
from typing import Any

# Read once, as GNU Radio loads.
os.environ["GR_CONF_PERFCOUNTERS_ON"] = "True"

import numpy as np  # noqa: E402
from gnuradio import bca, blocks, gr  # noqa: E402

LOOP_SAMPLES = 32 * 2048  # short enough to stay in the cache, as a radio's buffers do
VALUES_A_RUN = 200_000_000  # over all ports: about a second for the stock block
ROUNDS = 5
QAM = ["qpsk", "16qam"]

# Name, antennas, transmitters, and the simulator's further settings.
SCENES: list[tuple[str, int, list[str], dict[str, Any]]] = [
    ("QAM", 2, QAM, {}),
    ("QAM", 4, 2 * QAM, {}),
    ("QAM", 16, 4 * QAM, {}),
    ("pulse-shaped", 5, QAM + ["qpsk"], {"samples_per_symbol": [2.3, 3.2, 4.1]}),
    ("never locks", 5, 3 * ["noise"], {}),
]


def record(antennas: int, modulations: list[str], settings: dict[str, Any]) -> list[Any]:
    top = gr.top_block()
    source = bca.simulator_c(antennas, modulations, **settings)
    sinks = [blocks.vector_sink_c() for _ in range(antennas)]
    for antenna, sink in enumerate(sinks):
        top.connect((source, antenna), blocks.head(gr.sizeof_gr_complex, LOOP_SAMPLES), sink)
    top.run()
    return [sink.data() for sink in sinks]


def megasamples_a_second(block: Any, rows: list[Any], outputs: int) -> float:
    """On each antenna, by the time that the block spends in its work function."""
    top = gr.top_block()
    head = blocks.head(gr.sizeof_gr_complex, VALUES_A_RUN // (len(rows) + outputs))
    sources = [blocks.vector_source_c(row, repeat=True) for row in rows]
    top.connect(sources[0], head)
    for antenna, source in enumerate([head, *sources[1:]]):
        top.connect(source, (block, antenna))
    for port in range(outputs):
        top.connect((block, port), blocks.null_sink(gr.sizeof_gr_complex))
    top.run()
    seconds = block.pc_work_time_total() / gr.high_res_timer_tps()
    return float(block.nitems_written(0) / seconds / 1e6)


def main() -> None:
    gr.logging().set_default_level(gr.log_levels.err)  # one scene is meant not to lock
    print(f"{'scene':20}{'MS/s':>8}{'stock':>8}{'ratio':>8}")
    for name, antennas, modulations, settings in SCENES:
        rows = record(antennas, modulations, settings)
        outputs = len(modulations)
        matrix = np.full((outputs, antennas), 0.6 + 0.8j).tolist()
        pairs = [
            (
                megasamples_a_second(bca.separator_cc(antennas, outputs), rows, outputs),
                megasamples_a_second(blocks.multiply_matrix_cc(matrix), rows, outputs),
            )
            for _ in range(ROUNDS)
        ]
        ours, stock = (statistics.median(column) for column in zip(*pairs))
        ratio = statistics.median(first / second for first, second in pairs)
        print(f"{f'{antennas}x{outputs} {name}':20}{ours:8.1f}{stock:8.1f}{ratio:8.2f}", flush=True)


if __name__ == "__main__":
    main()
