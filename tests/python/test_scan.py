# SPDX-License-Identifier: GPL-3.0-or-later
"""gr_bca scan, against bands whose transmitters are known."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from gnuradio import bca
from gnuradio.bca import scan_plot

import band_bench as bands
import capture_bench as bench
from band_bench import CIRCLE, RADIUS, Sender, band, check, row_of, scan, table
from capture_bench import FREQUENCY, RATE, metadata, write_collection, write_sigmf
from capture_bench import scratch_folder  # noqa: F401

pytestmark = pytest.mark.usefixtures("scratch_folder")
matplotlib.use("agg")

ARRAY = ("--array", f"circle:{RADIUS}")
HEADER = ("source,start_s,end_s,frequency_hz,bandwidth_hz,sinr_db,modulation,symbol_rate_hz,"
          "bearing_deg\n")
SHORT = 0.025
PAIR = [Sender("qpsk", 200e3, -600e3, 40), Sender("qpsk", 150e3, 700e3, 250)]


def contents():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


def test_each_transmitter_gets_one_true_row_its_recordings_and_its_picture():
    senders = [
        Sender("qpsk", 110e3, -800e3, 20),
        Sender("16qam", 93e3, -795e3, 130, 28, ((0.05, 0.2),)),
        Sender("fm", 15e3, -400e3, 200, 25),
        Sender("gmsk", 100e3, 10e3, 290, 20, ((0, 0.1),)),
        Sender("bpsk", 80e3, 12e3, 65),
        Sender("ofdm", 200e3, 450e3, 155, 20, ((0.04, 0.11),)),
        Sender("qpsk", 125e3, 900e3, 245, 20, ((0.02, 0.04), (0.08, 0.1), (0.13, 0.15))),
    ]
    heard, sent = band(senders, 0.17)
    printed = scan(write_sigmf("rec", heard + 3), *ARRAY)
    check(senders, 0.17)
    assert Path("out/transmitters.csv").read_text().startswith(HEADER)
    assert all(f" {row['bearing_deg']}\n" in printed for row in table())
    assert set(bench.sinr_log()[:, 1]) == set(range(len(senders)))

    for sender, truth in zip(senders, sent):
        row = row_of(sender)
        told = metadata(f"out/source{row['source']}")
        *_, offset, _, width = told["global"]["core:description"].split()
        wanted, rate = bca.select(truth[None], RATE, float(offset), float(width), remove_dc=False)
        assert told["global"]["core:sample_rate"] == pytest.approx(rate)
        assert told["captures"][0]["core:frequency"] == FREQUENCY + float(offset)
        samples = bca.load(f"out/source{row['source']}").samples
        assert bench.true_sinr_db(samples, wanted) > 10, row
        assert len(told["annotations"]) >= len(sender.times)
        symbols = Path(f"out/symbols{row['source']}.sigmf-data")
        assert symbols.exists() == bool(row["symbol_rate_hz"])
        if sender.modulation in bands.LINEAR:
            seconds = sum(min(end, 0.17) - start for start, end in sender.times)
            assert symbols.stat().st_size / 8 == pytest.approx(seconds * sender.rate, rel=0.1)
            assert 1.05 < float(row["bandwidth_hz"]) / sender.rate < 1.35

    picture, _, compass, *panels = scan_plot.draw_scan(Path("out"), "auto").axes
    boxes = [marks.get_paths()[0].get_extents() for marks in picture.collections]
    for row, box, ray, panel in zip(table(), boxes, compass.lines, panels, strict=True):
        assert box.contains(float(row["frequency_hz"]) / 1e6, float(row["start_s"]) + 1e-4)
        assert np.degrees(ray.get_xdata()[0]) == pytest.approx(float(row["bearing_deg"]))
        assert panel.get_xlabel() == ("I" if row["symbol_rate_hz"] else "offset (Hz)")


def test_brief_and_weak_ones_are_found_beside_a_strong_one():
    senders = [Sender("16qam", 100e3, -700e3, 10, 40), Sender("bpsk", 50e3, 100e3, 100, 3),
               Sender("gmsk", 250e3, 700e3, 200, 15, ((0.07, 0.073),))]
    scan(write_sigmf("rec", band(senders, 0.1)[0]), *ARRAY)
    check(senders, 0.1)


def test_more_transmitters_than_antennas_may_take_turns_in_one_channel():
    senders = [Sender("gmsk", 200e3, 300e3, 20 + 50 * k, 20,
                      tuple((start, start + 0.004) for start in (0.006 * k, 0.05 + 0.006 * k)))
               for k in range(7)]
    scan(write_sigmf("rec", band(senders, 0.1)[0]), *ARRAY)
    check(senders, 0.1)
    assert [len(metadata(f"out/source{k}")["annotations"]) for k in range(7)] == [2] * 7


def test_the_bearing_is_the_first_paths_even_if_an_echo_is_stronger():
    senders = [Sender("qpsk", 200e3, -500e3, 20, 25, echo=(7.5e-6, -3, 140)),
               Sender("qpsk", 200e3, 500e3, 100, 25, echo=(12.5e-6, 3, 200))]
    scan(write_sigmf("rec", band(senders, 0.08)[0]), *ARRAY)
    check(senders, 0.08)


def test_noise_gives_an_empty_table_and_says_so():
    heard = bands.noise(np.random.default_rng(bands.SEED), 3, 100000)
    assert "No transmitter was found" in scan(write_sigmf("rec", heard), status=3)
    assert Path("out/transmitters.csv").read_text() == HEADER
    assert scan_plot.draw_scan(Path("out"), "auto").axes[0].get_title() == "no transmitter"


def test_signals_that_fill_the_band_are_one_channel():
    bench.simulate("--samples", 30000, "--seed", bands.SEED)
    scan("scene")
    assert [(row["modulation"], row["bearing_deg"]) for row in table()] == [("qpsk", "")] * 2


def test_one_antenna_of_unknown_frequency_gives_offsets_and_a_part_can_be_searched():
    Path("rx.cf32").write_bytes(bench.encode(band(PAIR, SHORT)[0][0], "cf32_le"))
    scan("rx.cf32", "--sample-rate", RATE, "--offset", "500k", "--bandwidth", "1M")
    (row,) = table()
    assert float(row["frequency_hz"]) == pytest.approx(700e3, abs=100)


def calibrated(wave=1, **marks):
    """PAIR after a calibration, through receivers of any phase, a fraction of a sample apart."""
    random = np.random.default_rng(bands.SEED)
    heard, _ = band(PAIR, SHORT)
    stretch = 10 * np.outer(wave * np.ones(5), bands.noise(random, 1, 20000))
    turns = random.random((5, 1))

    def received(part):
        slopes = np.outer([0, 0.3, -0.3, 0.2, 0], np.fft.fftfreq(part.shape[1]))
        return np.fft.ifft(np.fft.fft(part) * np.exp(2j * np.pi * (turns + slopes)))

    both = np.hstack([received(stretch + bands.noise(random, 5, 20000)), received(heard)])
    return write_collection("rec", both, captures=[
        {"core:sample_start": 0, "core:frequency": FREQUENCY, **marks},
        {"core:sample_start": 20000}])


@pytest.mark.parametrize("wave, marks", [
    (1, {"krakensdr:noise_source": True}),
    # SigMF's azimuths count clockwise.
    (bands.phases(CIRCLE, -70, FREQUENCY),
     {"spatial:calibration": {"caltype": "ref", "bearing": {"azimuth": 70}}}),
    (np.exp(-2j * np.pi * np.hypot(abs(CIRCLE - 1 - 1j), 0.5) * FREQUENCY / bands.LIGHT),
     {"spatial:calibration": {"caltype": "ref", "cal_geometry": {"point": [1, 1, 0.5]}}}),
])
def test_a_calibration_stretch_takes_out_the_receivers_phases(wave, marks):
    assert "1 calibration" in scan(calibrated(wave, **marks), *ARRAY, "--max-offset", 0)
    assert [float(row["bearing_deg"]) for row in table()] == pytest.approx([40, 250], abs=1)
    assert all(float(row["start_s"]) > 19900 / RATE for row in table())


def test_phases_that_fit_no_direction_give_no_bearing_until_the_capture_states_them():
    offsets = np.array([0, 170, 20, -150, 75])
    write_collection("rec", band(PAIR, SHORT)[0] * np.exp(1j * np.radians(offsets))[:, None])
    assert "No single direction fits 2" in scan("rec", *ARRAY)
    assert [row["bearing_deg"] for row in table()] == ["", ""]
    for k, offset in enumerate(offsets):
        document = metadata(f"rec_ch{k}")
        document["captures"][0]["spatial:phase_offset"] = int(offset)
        Path(f"rec_ch{k}.sigmf-meta").write_text(json.dumps(document))
    scan("rec", *ARRAY, "--force")
    check(PAIR, SHORT)


def test_the_captures_own_geometry_is_used_and_must_not_be_contradicted():
    clockwise = CIRCLE.conj()  # as a KrakenSDR's
    name = Path(write_collection("rec", band(PAIR, SHORT, clockwise)[0]))
    document = json.loads(name.read_text())
    document["collection"]["spatial:element_geometry"] = [
        {"point": [place.real, place.imag, 0]} for place in clockwise]
    name.write_text(json.dumps(document))
    assert "--array contradicts" in scan("rec", *ARRAY, status=2)
    scan("rec")
    check(PAIR, SHORT)


def test_a_line_gives_the_bearing_on_its_left():
    scan(write_sigmf("rec", band(PAIR, SHORT, 0.3 * np.arange(3))[0]), "--array", "line:0.3")
    assert [float(row["bearing_deg"]) for row in table()] == pytest.approx([40, 110], abs=1)


@pytest.mark.parametrize("text", [
    "\ufeffx,y\r\n\r\n0,0\r\n\"0.3\", 0\r\n-0.1,0.25,mast\r\n",
    "My array\ny;x\n0;0\n0;0,3\n0,25;-0,1 # the mast",
    "0 0\n3e-1\t0\n-.1  +0.25\n",
])
def test_a_file_of_positions_may_be_saved_in_any_usual_way(text):
    Path("a.csv").write_text(text, newline="")
    heard, sent = bench.simulate("--antennas", 3, "--array", "a.csv", "--frequency", FREQUENCY,
                                 "--bearing", 70, "--sources", 1, "--samples", 1000)
    wave = bands.phases(np.array([0, 0.3, -0.1 + 0.25j]), 70, FREQUENCY)
    assert heard @ sent[0].conj() / 1000 == pytest.approx(wave, abs=0.01)


@pytest.mark.parametrize("words, text, status, cause", [
    ("rec --array a.csv", "0,0\n0.3,0\n0,0.3", 2, "lists 3 antennas, but the capture has 2"),
    ("rec --array a.csv", "0,0\n0,0", 2, "antennas 0 and 1 stand in one place"),
    ("rec --array a.csv", "0,0\n0,3,0,1", 1, "a.csv, line 2: expected x,y"),
    ("rec --array a.csv", "0,0\n0,nan", 1, "a.csv, line 2: expected x,y"),
    ("rec --array circle:120", "", 2, "positions are in metres"),
    ("rec --array square:1", "", 2, "not circle:RADIUS, line:SPACING or"),
    ("rec --array line:-1", "", 2, "must be above 0"),
    ("rx.cf32 --channels 2 --sample-rate 1M --array line:0.3", "", 2, "give --frequency"),
    ("rx.cf32 --sample-rate 1M --frequency 1G --array line:0.3", "", 2, "2 to 64 antennas, not 1"),
    ("rx.cf32", "", 2, "give --sample-rate"),
    ("rx.f32 --sample-rate 1M", "", 2, "needs complex samples"),
    ("- --format fc32 --sample-rate 1M", "", 2, "save it as a file"),
    ("rec --threads 0", "", 2, "from 1 to"),
])
def test_what_cannot_be_scanned_is_refused_before_anything_is_made(words, text, status, cause):
    write_sigmf("rec", bench.qpsk_mixture(length=100)[0])
    for name in ("rx.cf32", "rx.f32"):
        Path(name).write_bytes(bytes(800))
    Path("a.csv").write_text(text)
    assert cause in scan(*words.split(), status=status, input=b"")
    assert not os.path.exists("out")


def test_output_is_kept_without_force_and_does_not_depend_on_the_threads():
    write_sigmf("rec", band(PAIR, SHORT)[0])
    scan("rec")
    first = contents()
    assert "--force" in scan("rec", status=1)
    assert "it is an input" in scan("out/source0.sigmf-meta", "--force", status=1)
    Path("out/symbols7.sigmf-data").write_bytes(b"stale")
    scan("rec", "--force", "--threads", 1)
    assert contents() == first

    assert "gr_bca scan" in bench.separate("rec", "--force")
    assert "transmitters.csv" not in contents()
    assert "scan" not in bench.separate("rec", "--force", "--offset", "700k", "--bandwidth", "250k")


def test_a_scan_that_is_interrupted_keeps_the_earlier_output():
    Path("out").mkdir()
    Path("out/transmitters.csv").write_text("earlier")
    with open("long.cf32", "wb") as capture:
        capture.write(bench.encode(band(PAIR, SHORT)[0][0], "cf32_le"))
        capture.truncate(1 << 34)
    run = subprocess.Popen("gr_bca scan long.cf32 --sample-rate 2.4M -o out --force".split(),
                           stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while len(os.listdir("out")) == 1 and run.poll() is None:
        time.sleep(0.01)
    run.send_signal(signal.SIGINT)
    assert b"nothing was written" in run.communicate(timeout=bench.TIMEOUT)[1]
    assert run.returncode == 1 and contents() == {"transmitters.csv": b"earlier"}
