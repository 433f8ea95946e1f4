# SPDX-License-Identifier: GPL-3.0-or-later
"""Redraw the experiments of both papers with gr-bca, beside FastICA."""

import argparse
from pathlib import Path

from . import caiafa, inan, tags
from .trials import Trials

FIGURES = {
    "inan-4": inan.convergence,
    "inan-5": inan.block_length_at_30_db,
    "inan-6": inan.block_length_at_15_db,
    "inan-7": inan.separated_photographs,
    "inan-8": inan.photographs_against_snr,
    "caiafa-2": caiafa.conditional_expectations,
    "caiafa-3": caiafa.contrast_curves,
    "caiafa-4": caiafa.source_families,
    "caiafa-5": caiafa.sample_size,
    "caiafa-7": caiafa.map_abundances,
    "tags": tags.tags_against_truth,
}
PAPERS_TRIALS = 50


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m experiments", description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="the folder for the pictures")
    parser.add_argument("--figures", nargs="+", choices=FIGURES, default=list(FIGURES),
                        metavar="FIGURE", help=f"some of {', '.join(FIGURES)} (default: all)")
    parser.add_argument("--trials", type=int, default=PAPERS_TRIALS,
                        help="for each point (default: %(default)s, as in the papers)")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--force", action="store_true", help="replace existing pictures")
    arguments = parser.parse_args()
    if arguments.trials < 1 or arguments.seed < 0:
        parser.error("--trials must be at least 1, and --seed at least 0")

    paths = {name: arguments.output / f"{name}.png" for name in arguments.figures}
    for path in paths.values():
        if path.exists() and not arguments.force:
            parser.error(f"{path} exists; --force replaces it")
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, path in paths.items():
        print(path, flush=True)
        FIGURES[name](Trials(arguments.trials, arguments.seed)).savefig(path)


if __name__ == "__main__":
    main()
