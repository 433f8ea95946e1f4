# SPDX-License-Identifier: GPL-3.0-or-later
"""The separators' Companion definitions, through Companion's own checks and code generator."""

import pytest
from companion_bench import generated, wired
from gnuradio import bca


def fields(settings):
    return {name: getattr(settings, name) for name in dir(settings) if not name.startswith("_")}


@pytest.mark.parametrize("name", ["separator_cc", "separator_ff", "dca_separator_ff"])
def test_ports_follow_the_parameters_and_defaults_are_the_blocks_own(name, tmp_path):
    block = wired(f"bca_{name}", num_inputs=5, num_outputs=3)
    assert (len(block.sinks), len(block.sources), block.category) == (5 + 1, 3 + 1, ["BCA"])
    made = generated(block, tmp_path)
    assert fields(made.settings()) == fields(getattr(bca, name)(5, 3).settings())


@pytest.mark.parametrize("name, options", [
    ("separator_cc", {"objective": bca.objective.J1, "alpha": 0.5, "refine": False,
                      "remove_dc": False, "taps": 3, "bursts": True}),
    ("separator_ff", {"objective": bca.objective.J2INF, "alpha": 1, "refine": False}),
    ("dca_separator_ff", {"contrast": bca.contrast.MOMENT, "beta": 3}),
])
def test_every_advanced_option_reaches_the_block(name, options, tmp_path):
    typed = {key: f"bca.{value}" if hasattr(value, "name") else value
             for key, value in options.items()}
    block = wired(f"bca_{name}", frozen=True, status_interval=99, **typed)
    made = generated(block, tmp_path)
    assert fields(made.settings()) == fields(getattr(bca, name)(2, 2, **options).settings())
    assert (made.frozen(), made.status_interval()) == (True, 99)


@pytest.mark.parametrize("parameters", [
    {"num_outputs": 3}, {"num_inputs": 65}, {"block_length": 8}, {"taps": 200}, {"alpha": 2}])
def test_bad_parameters_show_in_companion(parameters):
    block = wired("bca_separator_cc", **parameters)
    assert any("Assertion" in message for message in block.get_error_messages())
