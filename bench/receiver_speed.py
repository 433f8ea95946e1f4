# SPDX-License-Identifier: GPL-3.0-or-later
"""Times receiver_cc against a stock demodulator for each transmitter, which separates nothing.

The stock chain is a matched filter, Symbol Sync and a Costas Loop, and is told the rate and pulse.
"""

from __future__ import annotations

import os
import statistics
from typing import Any

# Read once, as GNU Radio loads.
os.environ["GR_CONF_PERFCOUNTERS_ON"] = "True"

import numpy as np  # noqa: E402
from gnuradio import bca, blocks, digital, filter, gr  # noqa: E402

LENGTH = 1 << 21
ROUNDS = 3
PERIODS = (4.0, 3.3, 2.7)
ROLLOFF = 0.35
LOOP_BANDWIDTH = 0.01
PULSE_SYMBOLS = 11

# Name, ports, and the channel: antennas by transmitters.
SCENES: list[tuple[str, int, list[list[complex]]]] = [
    ("2 on 2", 2, [[1, 0.8], [0.9j, -0.6 - 0.7j]]),
    ("2 on 2, a spare port", 3, [[1, 0.8], [0.9j, -0.6 - 0.7j]]),
    ("2 on 2, one bearing", 2, [[1, 0.4], [1j, 0.4j]]),
    ("3 on 2", 3, [[1, 0.5j, -0.3], [0.8j, 0.5, 0.2 + 0.2j]]),
]


def record(channel: Any) -> list[Any]:
    antennas, count = channel.shape
    top = gr.top_block()
    source = bca.simulator_c(antennas, count * ["qpsk"], 25, samples_per_symbol=PERIODS[:count],
                             carrier_offset=list(1e-4 * np.arange(count)), channel=channel)
    sinks = [blocks.vector_sink_c() for _ in range(antennas)]
    for antenna, sink in enumerate(sinks):
        top.connect((source, antenna), blocks.head(gr.sizeof_gr_complex, LENGTH), sink)
    top.run()
    return [sink.data() for sink in sinks]


def megasamples_a_second(top: Any, timed: list[Any]) -> float:
    """On each antenna, by the time that these blocks spend in their work functions."""
    top.run()
    seconds = sum(block.pc_work_time_total() for block in timed) / gr.high_res_timer_tps()
    return float(LENGTH / seconds / 1e6)


def ours(rows: list[Any], ports: int) -> float:
    top, receiver = gr.top_block(), bca.receiver_cc(len(rows), ports)
    for antenna, row in enumerate(rows):
        top.connect(blocks.vector_source_c(row), (receiver, antenna))
    for port in range(ports):
        top.connect((receiver, port), blocks.null_sink(gr.sizeof_gr_complex))
    return megasamples_a_second(top, [receiver])


def stock(row: Any, count: int) -> float:
    top, timed = gr.top_block(), []
    for period in PERIODS[:count]:
        taps = filter.firdes.root_raised_cosine(1, period, 1, ROLLOFF, int(PULSE_SYMBOLS * period))
        chain = [filter.fir_filter_ccf(1, taps),
                 digital.symbol_sync_cc(digital.TED_GARDNER, period, LOOP_BANDWIDTH, 1, 1, 0.01),
                 digital.costas_loop_cc(LOOP_BANDWIDTH, 4)]
        top.connect(blocks.vector_source_c(row), *chain, blocks.null_sink(gr.sizeof_gr_complex))
        timed += chain
    return megasamples_a_second(top, timed)


def main() -> None:
    print(f"{'scene':24}{'MS/s':>8}{'stock':>8}{'ratio':>8}")
    for name, ports, channel in SCENES:
        rows = record(np.array(channel))
        pairs = [(ours(rows, ports), stock(rows[0], len(channel[0]))) for _ in range(ROUNDS)]
        first, second = (statistics.median(column) for column in zip(*pairs))
        ratio = statistics.median(a / b for a, b in pairs)
        print(f"{name:24}{first:8.1f}{second:8.1f}{ratio:8.2f}", flush=True)


if __name__ == "__main__":
    main()
