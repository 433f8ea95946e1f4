# SPDX-License-Identifier: GPL-3.0-or-later
"""A separator's command and status ports, its setters and its log."""

import numpy as np
import pmt
import pytest
from array_bench import collect, feed, simulate
from gnuradio import bca
from separator_bench import BLOCKS, LENGTH, match, mixture, play, tag

every_block = pytest.mark.parametrize("make", BLOCKS)


def pair(name, value):
    return pmt.cons(pmt.intern(name), pmt.to_pmt(value))


def log(capfd):
    return "".join(capfd.readouterr())


@every_block
def test_status_describes_its_block(make):
    block = make(3, 2, LENGTH)
    block.set_status_interval(2 * LENGTH)
    heard = mixture(block, 7 * LENGTH)[1]
    played = play(block, heard)
    assert [status["offset"] for status in played.status] == list(range(0, 7 * LENGTH, 2 * LENGTH))
    status = played.status[-1]
    responses = status.pop("responses", None)
    assert set(status) == {"offset", "sinr", "locked", "num_sources", "alpha", "objective_value",
                           "delay", "separator", "channel"}
    assert list(status["sinr"]) == [played.tagged("sinr", port)[-1][1] for port in (0, 1)]
    assert (status["locked"], status["num_sources"], status["delay"]) == ([True, True], 2, 0)
    matrix, channel = status["separator"].reshape(2, 3), status["channel"].reshape(3, 2)
    assert matrix @ channel == pytest.approx(np.eye(2), abs=0.05)
    assert matrix @ heard[:, -LENGTH:] == pytest.approx(played.streams[:, -LENGTH:], abs=0.3)
    assert list(status["separator"]) == block.matrix()
    assert list(status["channel"]) == block.channel()
    if np.iscomplexobj(channel):
        np.testing.assert_array_equal(np.transpose(responses), channel)


def test_status_goes_out_four_times_a_second_by_default():
    block = bca.separator_cc(3, 2, LENGTH)
    played = play(block, mixture(block, 7 * LENGTH)[1], [tag(0, "rx_rate", 12.0 * LENGTH)])
    assert [status["offset"] for status in played.status] == [0, 3 * LENGTH, 6 * LENGTH]


def test_status_goes_out_when_a_lock_changes():
    block = bca.separator_cc(3, 2, LENGTH)
    heard = mixture(block, 8 * LENGTH)[1]
    heard[:, 4 * LENGTH:] = 0
    assert [(status["offset"], status["locked"]) for status in play(block, heard).status] == [
        (0, [True, True]), (4 * LENGTH, [False, False])]


@pytest.mark.parametrize("as_sent", [
    lambda options: [pmt.to_pmt(options)],
    lambda options: [pmt.deserialize_str(pmt.serialize_str(pmt.to_pmt(options)))],
    lambda options: [pair(*item) for item in options.items()],
], ids=["dictionary", "from the network", "pairs"])
@pytest.mark.parametrize("objective, refine", [("J22", False), (int(bca.objective.J22), 0)])
def test_commands_do_what_the_constructor_does(as_sent, objective, refine):
    block = bca.separator_cc(3, 2, LENGTH)
    heard = mixture(block, 3 * LENGTH)[1]
    commands = as_sent({"alpha": 0.5, "objective": objective, "refine": refine})
    commanded = play(block, heard, commands=commands)
    made = play(bca.separator_cc(3, 2, LENGTH, bca.objective.J22, 0.5, False), heard)
    np.testing.assert_array_equal(commanded.streams, made.streams)
    settings = block.settings()
    assert (settings.objective, settings.alpha, settings.refine) == (bca.objective.J22, 0.5, False)


@every_block
@pytest.mark.parametrize("order", [[1, 0], (1, 0), np.array([1, 0], np.int32)])
def test_port_order_swaps_the_streams(make, order):
    block = make(3, 2, LENGTH)
    sent, heard = mixture(block, 3 * LENGTH)
    before = play(block, heard).streams
    after = play(block, heard, commands=[pair("port_order", order)]).streams
    assert match(after[::-1], sent) == pytest.approx(match(before, sent), abs=0.05)


@every_block
def test_reset_forgets_everything(make):
    block = make(3, 2, LENGTH)
    play(block, mixture(block, 3 * LENGTH, seed=1)[1])
    heard = mixture(block, 3 * LENGTH)[1]
    np.testing.assert_array_equal(play(block, heard, commands=[pair("reset", None)]).streams,
                                  play(make(3, 2, LENGTH), heard).streams)


@every_block
def test_freeze_holds_the_matrix_and_the_tags_stay_true(make):
    block = make(3, 2, LENGTH)
    play(block, mixture(block, 3 * LENGTH)[1])
    matrix, sinr = block.matrix(), block.sinr()
    play(block, mixture(block, 3 * LENGTH, seed=1)[1], commands=[pair("freeze", True)])
    assert block.frozen()
    assert block.matrix() == matrix
    assert min(block.sinr()) < min(sinr) - 6


@pytest.mark.parametrize("command", [
    pair("alpha", 2), pair("alpha", "big"), pair("alpha", 1j), pair("objective", "J3"),
    pair("objective", 4), pair("freeze", "yes"), pair("port_order", [0, 0]),
    pair("port_order", [0]), pair("port_order", [2**32 + 1, 0]), pair("port_order", [1.0, 0.0]),
    pair("port_order", 1), pair("gain", 3), pmt.intern("reset"), pmt.from_long(1),
    pmt.cons(pmt.make_dict(), pmt.make_u8vector(4, 0)),
], ids=str)
def test_a_bad_command_is_logged_and_ignored(command, capfd):
    block = bca.separator_cc(3, 2, LENGTH)
    heard = mixture(block, 2 * LENGTH)[1]
    played = play(block, heard, commands=[command])
    assert log(capfd).count("ignored") == 1
    np.testing.assert_array_equal(played.streams, bca.separate(heard, 2, LENGTH).streams)


def test_the_good_part_of_a_dictionary_is_carried_out(capfd):
    block = bca.dca_separator_ff(3, 2, LENGTH)
    play(block, mixture(block, 1)[1], commands=[pmt.to_pmt({"freeze": True, "alpha": 0.5})])
    assert block.frozen()
    assert "alpha does not apply to dca_separator_ff" in log(capfd)


@pytest.mark.parametrize("setter, value", [
    ("set_alpha", -0.1), ("set_objective", bca.objective(9)), ("set_port_order", [1, 2]),
    ("set_status_interval", -1)])
def test_setters_refuse_bad_values(setter, value):
    with pytest.raises(ValueError):
        getattr(bca.separator_cc(3, 2), setter)(value)


def test_silence_is_explained_once(capfd):
    play(bca.separator_cc(2, 2), np.zeros((2, 200_000), np.complex64))
    logged = log(capfd)
    assert logged.count("no signal") == len(logged.splitlines()) == 1 and "warning" not in logged


@pytest.mark.parametrize("make", [bca.separator_cc, bca.receiver_cc])
@pytest.mark.parametrize("damage, words", [
    (lambda heard: heard[2].conj(), "has I and Q swapped"),
    (lambda heard: np.nan, "gives NaN"),
    (lambda heard: 0.5, "is silent or constant"),
    (lambda heard: heard[0], "is a copy of antenna 0")])
def test_a_broken_antenna_is_named_once(make, damage, words, capfd):
    channel = [[1, 0.5j], [0.4, 1], [0.8j, 0.5], [0.7, -0.7]]
    heard = simulate(bca.simulator_c(4, ["qpsk"] * 2, channel=channel), 60_000)[0]
    heard[2] = damage(heard)
    collect(feed(block := make(4, 2), heard), [(block, 0), (block, 1)])
    logged = log(capfd)
    assert logged.count(f"antenna 2 {words}") == len(logged.splitlines()) == 1


def test_a_dropout_is_no_broken_antenna_but_a_later_failure_is(capfd):
    heard = simulate(bca.simulator_c(4, ["qpsk"] * 2), 200_000)[0]
    heard[1, :4000] = heard[3, 30_000:] = 0
    play(bca.separator_cc(4, 2, 500), heard)
    logged = log(capfd)
    assert "antenna 1" not in logged and logged.count("antenna 3 is silent") == 1


@pytest.mark.parametrize("taps, warnings", [(1, 1), (0, 0)])
def test_a_late_channel_gets_advice_only_where_the_taps_are_fixed(taps, warnings, capfd):
    block = bca.separator_cc(3, 2, taps=taps)
    heard = mixture(block, 100_000)[1]
    heard[1] = np.roll(heard[1], 1)
    play(block, heard)
    logged = log(capfd)
    assert logged.count("set taps=0") == len(logged.splitlines()) == warnings


def test_a_clean_run_logs_nothing(capfd):
    block = bca.separator_cc(3, 2)
    play(block, mixture(block, 100_000)[1])
    assert log(capfd) == ""
