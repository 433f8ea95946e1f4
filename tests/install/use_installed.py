# SPDX-License-Identifier: GPL-3.0-or-later
"""Uses gr-bca as installed under the given prefix: Python, Companion and the command line."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from gnuradio import bca, gr
from gnuradio.grc.core.platform import Platform

prefix = sys.argv[1]

assert bca.__file__.startswith(prefix), bca.__file__
sent = np.random.default_rng(0).choice([1, 1j, -1, -1j], (2, 4096))
assert bca.separate(np.array([[1, 0.5j], [0.4, 1], [0.2, 0.3]]) @ sent, 2).locked.all()

platform = Platform(name="check", prefs=gr.prefs(), version=gr.version())
platform.build_library()
definitions = list((Path(__file__).parents[2] / "grc").glob("*.block.yml"))
assert definitions
for definition in definitions:
    assert platform.blocks[definition.name.split(".")[0]].loaded_from.startswith(prefix)

for program in ("gr_bca", "gr_bca_plot"):
    assert shutil.which(program).startswith(prefix)
    subprocess.run([program, "--help"], check=True, stdout=subprocess.DEVNULL)
