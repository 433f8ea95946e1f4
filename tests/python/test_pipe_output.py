# SPDX-License-Identifier: GPL-3.0-or-later
"""gr_bca separate --output -"""

import os
import pty
import subprocess

import numpy as np
import pytest

import capture_bench as bench
from capture_bench import scratch_folder  # noqa: F401

pytestmark = pytest.mark.usefixtures("scratch_folder")

SCENE, _ = bench.qpsk_mixture()
LIVE = ["gr_bca", "separate", "-", "--format", "fc32", "--channels", "2", "-o", "-", "--port", "0"]


def piped(*words, status=0, stdout=subprocess.PIPE):
    done = subprocess.run(["gr_bca", "separate", "--output", "-", *map(str, words)], stdout=stdout,
                          stderr=subprocess.PIPE, timeout=bench.TIMEOUT)
    assert done.returncode == status, done.stderr
    return done.stdout, done.stderr.decode()


@pytest.mark.parametrize("words", [[], ["--sources", 4], ["--taps", 5],
                                   ["--offset", "10k", "--bandwidth", "900k"]])
def test_the_pipe_carries_what_the_recording_would(words):
    _, sent = bench.simulate("--samples", 20000, "--samples-per-symbol", 4)
    sent[1, :4096] = 0
    noise = np.random.default_rng(5).normal(scale=0.01, size=(4, sent.shape[1], 2)) @ [1, 1j]
    bench.write_sigmf("rec", [[0.1, 0.1], [0.1, 0.2], [0.2j, 1], [1, 0.2]] @ sent + noise)
    bench.separate("rec", *words)
    numbers = np.unique(bench.sinr_log()[:, 1]).astype(int)
    assert len(numbers) == 2
    for k, recorded in zip(numbers, bench.streams()):
        samples, said = piped("rec", "--port", k, *words)
        np.testing.assert_array_equal(np.frombuffer(samples, "<c8"), recorded)
        rate = bench.metadata(f"out/source{k}")["global"]["core:sample_rate"]
        assert f"source{k} at {rate:.0f} S/s" in said


@pytest.mark.parametrize("name, dtype, zero, full", [("cs16", "<i2", 0, 32768),
                                                     ("cu8", "u1", 127.5, 128)])
def test_integers_leave_12_db_for_peaks_and_clip_beyond(name, dtype, zero, full):
    loud = SCENE.copy()
    loud[:, 9000] *= 30
    bench.write_sigmf("rec", loud)
    floats = np.frombuffer(piped("rec", "--port", 1)[0], "<f4")
    numbers = np.frombuffer(piped("rec", "--port", 1, "--output-format", name)[0], dtype)
    assert abs(floats).max() > 4
    np.testing.assert_allclose(numbers - zero, full * np.clip(floats / 4, -1, 1), atol=1)


def test_a_source_that_never_comes_gives_zeros_and_status_3():
    bench.simulate("--samples", 9000)
    samples, said = piped("scene", "--port", 3, status=3)
    assert samples == bytes(8 * 9000) and "No transmitter was found as source3" in said


def test_samples_flow_while_the_input_is_open_until_the_decoder_leaves():
    antennas, sent = bench.qpsk_mixture(length=200000)
    bench.write_bytes("rx.bin", antennas.T.tobytes())
    with subprocess.Popen(["cat", "rx.bin", "/dev/zero"], stdout=subprocess.PIPE) as radio:
        with subprocess.Popen(LIVE, stdin=radio.stdout, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            samples = np.frombuffer(process.stdout.read(8 * 200000), "<c8")
            process.stdout.close()
            assert process.wait(bench.TIMEOUT) == 1
            assert b"standard output: Broken pipe" in process.stderr.read()
    assert max(bench.true_sinr_db([samples], sent)) > 25


def test_samples_go_neither_to_a_terminal_nor_unnoticed_to_a_full_disk():
    bench.write_sigmf("rec", SCENE)
    terminal, far_end = pty.openpty()
    assert "pipe them" in piped("rec", "--port", 0, status=2, stdout=far_end)[1]
    os.close(terminal)
    os.close(far_end)
    with open("/dev/full", "wb") as full:
        assert "No space left" in piped("rec", "--port", 0, status=1, stdout=full)[1]
