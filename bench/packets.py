# SPDX-License-Identifier: GPL-3.0-or-later
"""Good packets against offered load, with the traffic and the receivers of examples/packets.grc.

Run it after `. build/env.sh`, with $GR_PYTHON.
"""

import argparse
import runpy
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from gnuradio import bca, blocks, digital, filter, gr
from matplotlib.figure import Figure

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "packets.grc"
LOADS = (0.5, 1, 2, 3, 4, 6)  # mean packets in a slot
ARRAYS = (2, 5)
SNR_DB = 25
SAMPLE_RATE = 48000
SAMPLES_PER_SYMBOL = 5

Module = dict[str, Any]


def example_modules() -> tuple[Module, Module]:
    """The traffic and the air, which the example embeds."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["grcc", "--output", folder, EXAMPLE], check=True, stdout=subprocess.DEVNULL)
        return (runpy.run_path(f"{folder}/packets_traffic.py"),
                runpy.run_path(f"{folder}/packets_air.py"))


def add_receiver(top: Any, port: Any, payload_bytes: int) -> Any:
    """Returns the store of the packets with a good CRC."""
    deframer = digital.hdlc_deframer_bp(payload_bytes + 2, payload_bytes + 3)
    store = blocks.message_debug()
    top.connect(port, filter.fir_filter_ccf(1, filter.firdes.low_pass(1, SAMPLE_RATE, 7000, 3000)),
                digital.gmsk_demod(SAMPLES_PER_SYMBOL),
                digital.diff_decoder_bb(2, digital.DIFF_NRZI), deframer)
    top.msg_connect(deframer, "out", store, "store")
    return store


def good_packets(traffic: Module, air: Module, ships: list[int], antennas: int) -> tuple[int, int]:
    """From the first antenna alone and from the separator, with these ships in each slot."""
    schedule = ships + [0] * traffic["IDLE_SLOTS"]
    top = gr.top_block()
    array = air["air"](schedule, SNR_DB, max(ships), antennas)
    for ship in range(max(ships)):
        top.connect(blocks.vector_source_b(traffic["bits"](ship, schedule)),
                    digital.diff_encoder_bb(2, digital.DIFF_NRZI),
                    digital.gmsk_mod(SAMPLES_PER_SYMBOL, 0.4, do_unpack=False), (array, ship))
    separator = bca.separator_cc(antennas, antennas)
    for antenna in range(antennas):
        top.connect((array, antenna), (separator, antenna))
    ports = [(array, 0)] + [(separator, port) for port in range(antennas)]
    stores = [add_receiver(top, port, traffic["PAYLOAD_BYTES"]) for port in ports]
    top.run()

    alone, *separated = [
        {bytes(pmt.to_python(store.get_message(k))[1]) for k in range(store.num_messages())}
        for store in stores]
    sent = traffic["sent"](schedule)
    return len(sent & alone), len(sent & set().union(*separated))


def draw(rows: list[list[float]], names: list[str], picture: Path) -> None:
    offered, *curves = np.transpose(rows)
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, max(ARRAYS)], [0, max(ARRAYS)], ":", color="grey", label="every packet")
    for name, curve in reversed(list(zip(names, curves))):
        axes.plot(offered, curve, "o-", label=name)
    axes.set(xlabel="packets sent in a slot", ylabel="good packets in a slot", xlim=0, ylim=0)
    axes.legend()
    figure.savefig(picture, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slots", type=int, default=400, help="at each load (%(default)s)")
    parser.add_argument("--picture", type=Path, help="a file to draw the curves in")
    options = parser.parse_args()

    traffic, air = example_modules()
    names = ["one antenna"] + [f"{antennas} antennas" for antennas in ARRAYS]
    print("Packets in a slot", "".join(f"{name:>13}" for name in ["sent", *names]), sep="\n")
    rows = []
    for load in LOADS:
        ships = np.random.default_rng(1).poisson(load, options.slots).tolist()
        alone, separated = zip(*(good_packets(traffic, air, ships, size) for size in ARRAYS))
        rows.append([count / options.slots for count in (sum(ships), alone[0], *separated)])
        print("".join(f"{rate:13.2f}" for rate in rows[-1]), flush=True)
    if options.picture:
        draw(rows, names, options.picture)


if __name__ == "__main__":
    main()
