# SPDX-License-Identifier: GPL-3.0-or-later
"""Compiles every example with grcc, and runs those that need no radio as a user would."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
import wave
from pathlib import Path

import numpy as np
import pytest
import yaml
from array_bench import collect, feed, heads, simulate
from gnuradio import bca, gr, zeromq
from gnuradio.filter import firdes
from separator_bench import PATIENCE_SECONDS, run

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
FLOWGRAPHS = sorted(EXAMPLES.glob("*.grc"))


def output_of(*command, **environment):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True,
                          timeout=PATIENCE_SECONDS, env={**os.environ, **environment})
    return done.stdout


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    output_of("grcc", "--output", folder, *FLOWGRAPHS)
    return folder


@pytest.mark.parametrize("flowgraph", FLOWGRAPHS, ids=lambda path: path.stem)
def test_compiles_and_listens_on_loopback_only(compiled, flowgraph):
    source = (compiled / f"{flowgraph.stem}.py").read_text()
    compile(source, flowgraph.stem, "exec")
    assert set(re.findall(r"tcp://([^:]*)", source)) <= {"127.0.0.1"}


def test_the_usrp_is_not_asked_about_an_agc_that_it_may_lack(compiled):
    assert "set_rx_agc" not in (compiled / "uhd_receiver.py").read_text()


SET_UP_SOAPY = """
import sys
from unittest import mock
from PyQt5 import Qt
from gnuradio import gr, soapy
import soapy_receiver

class Radio(gr.hier_block2):
    calls = mock.Mock(**{"has_dc_offset_mode.return_value": False})

    def __init__(self, *_):
        super().__init__("radio", gr.io_signature(0, 0, 0), gr.io_signature(2, 2, 8))
        for name in dir(source):
            if name.startswith(("set_", "has_")):
                setattr(self, name, getattr(self.calls, name))

source, soapy.source = soapy.source, Radio
application = Qt.QApplication([])
soapy_receiver.snippets_main_after_init(soapy_receiver.soapy_receiver(driver=sys.argv[1]))
print(Radio.calls.mock_calls)
"""


def test_both_soapy_channels_get_only_what_the_driver_can_do(compiled):
    def calls(driver):
        return output_of(sys.executable, "-c", SET_UP_SOAPY, driver, QT_QPA_PLATFORM="offscreen",
                         PYTHONPATH=f"{compiled}:{os.environ.get('PYTHONPATH', '')}")

    lime, other = calls("lime"), calls("sdrplay")
    for k in range(2):
        assert f"set_sample_rate({k}, 2000000.0)" in other
        assert f"set_dc_offset_mode({k}, True)" not in other
        assert f"set_iq_balance({k}, 1)" in lime and f"set_iq_balance({k}, 0)" in other
    with pytest.raises(subprocess.CalledProcessError):
        calls("uhd")


def test_the_demo_names_and_rates_each_transmitter(tmp_path):
    picture = tmp_path / "picture.png"
    table = output_of(sys.executable, EXAMPLES / "demo.py", "--picture", picture)
    rows = re.findall(r"(\w+) +(\S+) kBd +(\S+) Hz +(\S+) dB +(\S+) dB", table)
    found = {name: np.array(figures, float) for name, *figures in rows}
    sent = {"qpsk": (25, 400), "16qam": (20, -300), "8psk": (30.3, 100)}
    assert len(rows) == len(sent)
    for name, (rate, carrier) in sent.items():
        assert found[name][:2] == pytest.approx((rate, carrier), rel=0.05)
        tagged, true = found[name][2:]
        assert true > 20 and tagged == pytest.approx(true, abs=2)
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_the_papers_scene_comes_close_to_the_oracle_and_says_so_truly(tmp_path):
    picture = tmp_path / "picture.png"
    table = output_of(sys.executable, EXAMPLES / "demo.py", "--paper", "--seed", "7",
                      "--picture", picture)
    rows = re.findall(r"(\d) +\d+-QAM +(\S+) dB +(\S+) dB +(\S+) dB", table)
    source, tagged, true, oracle = np.array(rows, float).T
    assert sorted(source) == list(range(8))
    assert np.allclose(true, oracle, atol=0.5) and np.allclose(tagged, true, atol=0.5)
    assert picture.read_bytes().startswith(b"\x89PNG")


DRIVE_LIVE_DEMO = f"""
import re
import time
from PyQt5 import Qt
from live_demo import live_demo, snippets_main_after_init

def titles():
    return sorted(caption.display.title() for caption in demo.captions)

def shows(pattern):
    return re.fullmatch(pattern, "; ".join(titles()))

def wait_until(condition):
    deadline = time.monotonic() + {PATIENCE_SECONDS / 4}
    while not condition():
        assert time.monotonic() < deadline, titles()
        application.processEvents()
        time.sleep(0.05)

application = Qt.QApplication([])
demo = live_demo()
snippets_main_after_init(demo)
demo.show()
demo.start()
try:
    wait_until(lambda: shows("16qam, 10.0 kBd, [23]. dB; 8psk, 15.2 .*; qpsk, 12.5 .*"))
    demo.set_on_1(False)
    wait_until(lambda: shows("8psk.*; idle; qpsk.*"))
    demo.set_snr_db(8)
    demo.set_echo_db(-20)
    demo.set_speed(2)
    assert demo.air.echo_db == -20 and 1.5e-5 < demo.air.doppler < 1.7e-5
    wait_until(lambda: shows(".*qpsk, 12.5 kBd, 1. dB"))
    print("followed the controls")
finally:
    demo.stop()
    demo.wait()
"""


def test_the_live_demo_follows_its_controls(compiled):
    path = f"{compiled}:{os.environ.get('PYTHONPATH', '')}"
    assert "followed the controls" in output_of(
        sys.executable, "-c", DRIVE_LIVE_DEMO, QT_QPA_PLATFORM="offscreen", PYTHONPATH=path)


def texts_received(folder, name="text_receiver", ports=2):
    printed = output_of(sys.executable, folder / f"{name}.py")
    return [re.findall(f"^output {port}: '(.*)'$", printed, re.MULTILINE) for port in range(ports)]


TEXTS = [[f"{text} ({number} of 50)" for number in range(1, 51)] for text in (
    "Harbour radio: wind west 4, visibility good", "Survey buoy: water 11.5 C, waves 0.8 m",
    "Pilot boat: leaving berth 7, back at noon")]


def test_every_text_arrives_without_a_bit_error(compiled):
    assert sorted(texts_received(compiled)) == TEXTS[:2]


def test_three_texts_arrive_on_two_antennas(compiled):
    assert sorted(texts_received(compiled, "three_texts", 3)) == sorted(TEXTS)


def test_no_text_arrives_from_one_antenna(tmp_path):
    graph = yaml.safe_load((EXAMPLES / "text_receiver.grc").read_text())
    air = next(block for block in graph["blocks"] if block["name"] == "air")
    air["parameters"]["A"] = "((1, 0.9j), (0, 0), (0, 0))"
    (tmp_path / "bare.grc").write_text(yaml.safe_dump(graph))
    output_of("grcc", "--output", tmp_path, tmp_path / "bare.grc")
    assert not set(sum(texts_received(tmp_path), [])) & set(sum(TEXTS, []))


def test_the_separator_saves_three_times_as_many_colliding_packets(compiled):
    printed = output_of(sys.executable, compiled / "packets.py")
    count = {name: int(number) for name, number in re.findall(r"^([a-z ]+): (\d+)", printed, re.M)}
    assert count["separator"] >= 3 * count["one antenna"] > 0
    assert count["separator"] > 0.8 * count["sent"] > 300


def test_each_voice_gets_a_wav_file_and_none_is_overwritten(compiled, tmp_path):
    (taken := tmp_path / "voice-1-1.wav").write_text("mine")
    output_of(sys.executable, compiled / "two_voices.py", "--output", tmp_path / "voice",
              "--seconds", "4")
    assert taken.read_text() == "mine" and len(list(tmp_path.iterdir())) == 3

    sent = simulate(bca.simulator_c(3, ["am", "am"], samples_per_symbol=4), 64000)[1]
    band = firdes.band_pass(1, 16000, 200, 3400, 200)
    spoken = [np.convolve(abs(row), band)[:64000] for row in sent]
    heard = []
    for port in range(2):
        with wave.open(str(tmp_path / f"voice-2-{port}.wav")) as file:
            assert (file.getframerate(), file.getnframes()) == (16000, 64000)
            heard.append(np.frombuffer(file.readframes(64000), np.int16))
    assert all(np.corrcoef(heard, spoken)[:2, 2:].max(axis=0) > 0.95)


def test_replay_aligns_and_separates_a_capture(compiled, tmp_path):
    simulator = bca.simulator_c(4, ["qpsk", "16qam"], antenna_delays=[0, 900, 0, 40])
    heard, sent = simulate(simulator, 80000)
    run(feed(bca.capture_sink_c(str(tmp_path / "capture"), 4, sample_rate=1e6,
                                contents=bca.capture_contents.ANTENNAS), heard))
    output_of(sys.executable, compiled / "replay.py",
              "--capture", tmp_path / "capture", "--output", tmp_path / "out")

    streams = [np.fromfile(path, np.complex64) for path in (tmp_path / "out").glob("*-data")]
    likeness = abs(np.corrcoef(streams, sent[:, :-900])[:-2, -2:])
    assert len(streams) == 2 and all(likeness.max(axis=0) > 0.99)
    metadata = json.loads(next((tmp_path / "out").glob("*-meta")).read_text())
    assert metadata["global"]["core:sample_rate"] == 1e6


def free_addresses(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                   for _ in range(count)]
        return [f"tcp://127.0.0.1:{one.getsockname()[1]}" for one in sockets]


@contextlib.contextmanager
def host(program, log=None, **options):
    arguments = [f"--{name}={value}" for name, value in options.items()]
    with subprocess.Popen([sys.executable, program, *arguments], stdout=log) as process:
        try:
            yield process
        finally:
            process.kill()


def subscribe(address, length):
    top = gr.top_block()
    source = zeromq.sub_source(gr.sizeof_gr_complex, 1, address, pass_tags=True)
    return collect(top, heads(top, source, 1, length))


def check_channel(address, frequency):
    played = subscribe(address, 40000)
    assert played.tagged("locked")[-1][1] and played.tagged("sinr")[-1][1] > 20
    assert {value for _, value in played.tagged("rx_freq")} == {frequency}
    assert {value for _, value in played.tagged("rx_rate")} == {62500}
    offsets, stamps = zip(*played.tagged("rx_time"))
    seconds = [whole - stamps[0][0] + fraction for whole, fraction in stamps]
    assert len(set(offsets)) == len(offsets) > 1
    assert np.allclose(np.diff(seconds), np.diff(offsets) / 62500, rtol=0, atol=1e-7)


def test_hosts_that_join_late_each_separate_a_channel(compiled, tmp_path):
    samples, *addresses = free_addresses(7)
    channels = {100e3: addresses[:3], -100e3: addresses[3:]}
    log = tmp_path / "monitor.txt"
    with contextlib.ExitStack() as hosts:
        hosts.enter_context(host(compiled / "split_digitiser.py", samples=samples))
        hosts.enter_context(host(compiled / "split_monitor.py", hosts.enter_context(log.open("w")),
                                 status=addresses[0]))
        for offset, (status, *outputs) in channels.items():
            hosts.enter_context(host(compiled / "split_separator.py", samples=samples,
                                     offset=offset, status=status,
                                     output0=outputs[0], output1=outputs[1]))
            for output in outputs:
                check_channel(output, 433.92e6 + offset)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not re.search(r"2 on the air: .* locked, .* locked", log.read_text()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
