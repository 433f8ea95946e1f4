# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pytest
from array_bench import collect, heads, simulate
from gnuradio import bca, gr


def test_antennas_hear_the_truth_through_the_channel():
    simulator = bca.simulator_c(3, ["qpsk", "16QAM"], snr_db=20, power_db=[0, -6])
    heard, sent = simulate(simulator, 20000)
    assert np.var(heard - simulator.channel() @ sent) == pytest.approx(0.01, rel=0.03)
    assert simulator.noise_power() == pytest.approx(0.01)


def test_truth_outputs_are_optional_and_change_nothing():
    top = gr.top_block()
    alone = collect(top, heads(top, bca.simulator_c(2, ["fsk", "fm"], seed=5), 2, 9000)).streams
    assert np.array_equal(alone, simulate(bca.simulator_c(2, ["fsk", "fm"], seed=5), 9000)[0])


def test_setters_switch_transmitters_and_noise():
    simulator = bca.simulator_c(1, ["qpsk", "tone"], channel=[[1, 2j]])
    simulator.set_enabled([False, True])
    simulator.set_snr_db(100)
    assert np.allclose(simulate(simulator, 100)[0], 2j, atol=1e-3)
    with pytest.raises(ValueError, match="enabled"):
        simulator.set_enabled([True])


def test_echoes_and_late_antennas():
    simulator = bca.simulator_c(2, ["qpsk"], 200, echoes=[(3, 0)], antenna_delays=[0, 10])
    heard, sent = simulate(simulator, 1000)
    lagged = np.array([np.roll(sent[0], lag) for lag in range(20)])
    response = np.linalg.lstsq(lagged.T[20:], heard.T[20:], rcond=None)[0].T
    assert [list(np.flatnonzero(abs(row) > 1e-4)) for row in response] == [[0, 3], [10, 13]]


def test_rectangular_pulses_hold_the_listed_symbols_on_a_drifting_carrier():
    simulator = bca.simulator_c(1, ["tone", "16qam"], samples_per_symbol=7.3,
                                rectangular=[False, True], carrier_drift=[0, 1e-6])
    sent = simulate(simulator, 1000)[1][1] * np.exp(-1e-6j * np.pi * np.arange(1000) ** 2)
    times, values = simulator.symbols(1, 1000)
    assert len(values) in (136, 137)
    assert np.allclose(sent[times.astype(int)], values, atol=1e-4)
    with pytest.raises(ValueError, match="linear"):
        simulator.symbols(0, 1000)


def test_each_antenna_has_its_own_tuner():
    simulator = bca.simulator_c(3, ["qpsk"], 200, channel=np.ones((3, 1)), tuner_gain_db=[20, 0, 0],
                                iq_gain_db=[0, 20, 0], iq_phase=[0, np.pi, 0],
                                tuner_offset=[0, 0, 0.25])
    heard, (sent,) = simulate(simulator, 100)
    expected = [10 * sent, sent.real - 10j * sent.imag, sent * 1j ** np.arange(100)]
    assert np.allclose(heard, expected, atol=1e-4)


@pytest.mark.parametrize("name, value", [
    ("num_antennas", 0), ("modulations", ["morse"]), ("snr_db", np.nan), ("power_db", [1, 2, 3]),
    ("samples_per_symbol", 0.5), ("carrier_offset", 1e3), ("channel", np.eye(3)),
    ("antenna_delays", [1]), ("backoff_db", np.nan), ("linewidth", -1), ("dc_settling", -1),
    ("iq_phase", 10), ("tuner_gain_db", [1, 2, 3]),
])
def test_refusals_name_the_parameter(name, value):
    with pytest.raises(ValueError, match=name.rstrip("s")):
        bca.simulator_c(**{"num_antennas": 2, "modulations": ["qpsk", "qpsk"], name: value})
