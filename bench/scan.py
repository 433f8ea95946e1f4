# SPDX-License-Identifier: GPL-3.0-or-later
"""How fast `gr_bca scan` takes a cached 5 x 2.4 MS/s capture with five channels.

Run it after `. build/env.sh`, with $GR_PYTHON. It needs 2.5 GB in the temporary folder.
"""

import argparse
import csv
import os
import subprocess
import tempfile
import time
from pathlib import Path

RATE = 2.4e6
ROUNDS = 3
ARRAY = "--array circle:0.25"
# Seven transmitters, of which two pairs collide.
SCENE = f"""--antennas 5 --sample-rate {RATE} --frequency 433.92M {ARRAY} --snr 5
    --modulation qpsk,16qam,fm,gmsk,8psk,ofdm,bpsk --bearing 20,110,200,290,65,155,245
    --carrier-offset -700k,-702k,-300k,100k,104k,500k,900k
    --samples-per-symbol 32,40,200,48,50,12,96"""


def gr_bca(*words: object) -> tuple[float, float]:
    """Seconds on the clock, and the most memory in MiB."""
    start = time.perf_counter()
    run = subprocess.Popen(["gr_bca", *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    if status != 0:
        raise RuntimeError(f"gr_bca {words[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(folder: Path, seconds: float) -> None:
    gr_bca("simulate", "-o", folder / "band", "--samples", round(seconds * RATE), *SCENE.split())
    os.sync()
    words = ["scan", folder / "band", "-o", folder / "out", "--force", *ARRAY.split()]
    rounds = [[gr_bca(*words, "--threads", cores) for cores in (1, 2)] for _ in range(ROUNDS)]
    (one, _), (two, memory) = (min(each[k] for each in rounds) for k in range(2))
    with (folder / "out" / "transmitters.csv").open() as table:
        found = len(list(csv.DictReader(table)))
    print(f"{seconds:g} s of capture, {found} of 7 transmitters, {memory:.0f} MiB")
    print(f"one core:  {seconds / one:.2f} times as fast as it was recorded")
    print(f"two cores: {seconds / two:.2f} times, which is {one / two:.2f} of one core")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="the length of the capture")
    length = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), length)
