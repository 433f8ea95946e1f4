# SPDX-License-Identifier: GPL-3.0-or-later
"""How fast `gr_bca separate` replays a cached 5-channel file, beside separator_cc alone.

Run it after `. build/env.sh`, with $GR_PYTHON. It needs 2 GB in the temporary folder.
"""

import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import numpy as np
from gnuradio import bca, blocks, gr
from numpy.typing import NDArray

ANTENNAS = 5
PERIOD = 1 << 16
REPEATS = 512  # makes the start-up a small part of a run
PIECES = 8  # keep the array for bca.separate small
ROUNDS = 3


def processor_seconds() -> float:
    both = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in both)


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and on all processors together."""
    clock, processor = time.perf_counter(), processor_seconds()
    action()
    return time.perf_counter() - clock, processor_seconds() - processor


def gr_bca(*words: object) -> None:
    subprocess.run(["gr_bca", *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def time_block(antennas: NDArray[Any]) -> tuple[float, float]:
    graph, separator = gr.top_block(), bca.separator_cc(ANTENNAS, ANTENNAS)
    for port, samples in enumerate(antennas):
        graph.connect(blocks.vector_source_c(samples.tolist(), True),
                      blocks.head(gr.sizeof_gr_complex, PERIOD * REPEATS), (separator, port))
        graph.connect((separator, port), blocks.null_sink(gr.sizeof_gr_complex))
    return timed(graph.run)


def time_core(antennas: NDArray[Any]) -> tuple[float, float]:
    """The same separator without a flowgraph, whose threads cost much on few cores."""
    piece = np.tile(antennas, REPEATS // PIECES)
    return timed(lambda: all(bca.separate(piece, ANTENNAS) for _ in range(PIECES)))


def time_replay(capture: Path) -> tuple[float, float]:
    output = capture.with_name("out")
    seconds = timed(lambda: gr_bca("separate", capture, "--channels", ANTENNAS, "-o", output))
    shutil.rmtree(output)
    return seconds


def compare(folder: Path) -> None:
    gr_bca("simulate", "-o", folder / "scene", "--antennas", ANTENNAS, "--samples", PERIOD)
    antennas = np.array([np.fromfile(folder / f"scene_ch{k}.sigmf-data", np.complex64)
                         for k in range(ANTENNAS)])
    numbers = np.ascontiguousarray(antennas.T).view(np.float32)
    stored = {"cf32": numbers, "cs16": np.round(4096 * numbers).astype(np.int16)}
    for datatype, frames in stored.items():
        capture = folder / f"capture.{datatype}"
        with capture.open("wb") as file:
            file.writelines([frames.tobytes()] * REPEATS)
        rounds = [(time_replay(capture), time_block(antennas), time_core(antennas))
                  for _ in range(ROUNDS)]
        replay, *others = PERIOD * REPEATS / 1e6 / np.min(rounds, axis=0)
        print(f"{datatype}: replay {replay[0]:.1f} MS/s")
        for name, other in zip(("separator_cc", "bca.separate"), others):
            print(f"  {replay[0] / other[0]:.2f} of {name} ({other[0]:.1f} MS/s); "
                  f"{replay[1] / other[1]:.2f} by processor time")
        capture.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch))
