# SPDX-License-Identifier: GPL-3.0-or-later
"""One scene, saved in every format, gives the same separation through the command line."""

import glob
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
from gnuradio import bca

import capture_bench as bench
from capture_bench import DATETIME, FREQUENCY, RATE, metadata, separate, streams
from capture_bench import scratch_folder  # noqa: F401

pytestmark = pytest.mark.usefixtures("scratch_folder")

SCENE, SYMBOLS = bench.qpsk_mixture()
NUMBERS = ["i8", "u8"] + [f"{number}_{order}" for order in ("le", "be")
                          for number in ("f32", "f64", "i32", "i16", "u32", "u16")]
TUNING = ["--sample-rate", "2.4M", "--frequency", "433.92M"]


def in_folder(name, datatype="ci16_le"):
    bench.write_collection("rec/rec", SCENE, datatype)
    return name


def archive(name="rec.sigmf", **options):
    bench.pack(in_folder("rec"), name, **options)
    shutil.rmtree("rec")
    return name


def zip_archive():
    bench.write_collection("été/été", SCENE)
    return Path(shutil.make_archive("rec.sigmf", "zip", base_dir="été")).name


def sparse_archive():
    bench.write_sigmf("rec/rec", SCENE, trailing_bytes=1 << 20)
    os.truncate("rec/rec.sigmf-data", SCENE.nbytes + (1 << 20))
    subprocess.run(["tar", "--sparse", "-cf", "rec.sigmf", "rec"], check=True)
    return "rec.sigmf"


def npy():
    np.save("rec.npy", SCENE)
    return "rec.npy"


def archive_of_one():
    bench.write_sigmf("rec/rec", SCENE)
    return bench.pack("rec", "one.sigmf", tar_format=tarfile.GNU_FORMAT)


def wrapped(name):
    data = bench.encode(SCENE, "ci16_le")
    captures = [{"core:sample_start": 0, "core:header_bytes": 7, "core:frequency": FREQUENCY,
                 "core:datetime": DATETIME}, {"core:sample_start": 1000, "core:header_bytes": 3}]
    bench.write_sigmf("rec", SCENE, "ci16_le", captures, dataset="rec.bin", trailing_bytes=21)
    Path("rec.sigmf-data").unlink()
    bench.write_bytes("rec.bin", b"header!" + data[:8000] + b"mid" + data[8000:] + b"t" * 21)
    return name


def from_windows():
    stem = "mes données/Prise n° 1"
    meta = Path(bench.write_sigmf(stem, SCENE, extensions=[
        {"name": "unheard_of", "version": "1.0.0", "optional": False}]))
    Path(f"{stem}.SIGMF-META").write_text(meta.read_text(), "utf-8-sig", newline="\r\n")
    meta.unlink()
    Path(f"{stem}.sigmf-data").rename(f"{stem}.SIGMF-DATA")
    return stem


def heimdall_frames():
    return [bench.heimdall_frame(part, k) for k, part in enumerate(np.split(SCENE, 5, axis=1))]


def heimdall_files():
    return sorted(bench.write_bytes(f"rec_{k + 8}.iqf", frame + bytes(4096))
                  for k, frame in enumerate(heimdall_frames()))


def meta_sinks(**options):
    for k, channel in enumerate(SCENE):
        bench.write_meta_sink(f"rx.{k}.dat", channel, **options)
    return sorted(glob.glob("rx.*"))


DESCRIBED = {
    **{f"c{number}": lambda number=number: [bench.write_sigmf("rec", SCENE, f"c{number}")]
       for number in NUMBERS + ["i8_le"]},
    "collection": lambda: [in_folder("rec/rec.sigmf-collection", "cu8")],
    "collection of pairs": lambda: [bench.write_collection("rec", SCENE, pairs=True)],
    "collection by stem": lambda: [in_folder("rec/rec")],
    "collection by folder": lambda: [in_folder("rec/")],
    "collection by one file": lambda: [in_folder("rec/rec_ch1.sigmf-data")],
    "collection by all files": lambda: sorted(glob.glob(in_folder("rec/*"))),
    "loose recordings": lambda: [bench.write_sigmf(f"a{k}", x) for k, x in enumerate(SCENE)],
    "archive": lambda: [archive()],
    "archive by stem": lambda: [Path(archive()).stem],
    "archive with a long accented folder": lambda: [archive(inside="données " * 20)],
    "archive of one recording": lambda: [archive_of_one()],
    "gzip archive": lambda: [archive("rec.sigmf.gz")],
    "xz archive by stem": lambda: [archive("rec.sigmf.xz").split(".")[0]],
    "zip archive": lambda: [zip_archive()],
    "sparse archive": lambda: [sparse_archive()],
    "foreign dataset": lambda: [wrapped("rec.sigmf-meta")],
    "foreign dataset by its own name": lambda: [wrapped("rec.bin")],
    "saved on Windows": lambda: [from_windows()],
    "Heimdall files": heimdall_files,
    "Heimdall stream": lambda: [bench.write_bytes("rec.bin", b"".join(heimdall_frames()))],
    "Heimdall files, joined": lambda: [bench.write_bytes(
        "rec.iqf", bytes(5000).join(heimdall_frames()))],
    "meta sink": meta_sinks,
    "meta sink, detached": lambda: meta_sinks(detached=True),
    "meta sink, killed": lambda: meta_sinks(killed=True),
    "meta sink, detached and killed": lambda: meta_sinks(detached=True, killed=True),
    "WAV": lambda: [bench.write_wav("REC.WAV", SCENE)],
    "RF64": lambda: [bench.write_wav("rec.wav", SCENE, rf64=True)],
    "WAV for each antenna": lambda: [bench.write_wav(f"{k}.wav", x, "cf32_le")
                                     for k, x in enumerate(SCENE)],
}

UNDATED = {
    "WAV, killed": lambda: [bench.write_wav("rec.wav", SCENE, killed=True)],
    "RF64, killed": lambda: [bench.write_wav("rec.wav", SCENE, rf64=True, killed=True)],
    "RSPduo raw": lambda: [bench.write_bytes(
        f"iq_pcm16_ch2_cf{FREQUENCY}_sr{RATE}_dt20261016-071503.raw",
        bench.encode(SCENE, "ci16_le"))],
    "NumPy": lambda: [npy(), *TUNING],
    "UHD": lambda: [*bench.write_each("usrp_samples_ch{}.dat", SCENE, "ci16_le"),
                    "--format", "sc16", *TUNING],
    "file sink": lambda: [*bench.write_each("rx.{}.dat", SCENE, "cf32_le"),
                          "--format", "fc32", *TUNING],
    "typed suffix": lambda: [*bench.write_each("rx{}.CS8", SCENE, "ci8"), *TUNING],
    "rtl_sdr": lambda: [*bench.write_each("rtl{}.bin", SCENE, "cu8"), "--format", "cu8", *TUNING],
    "bladeRF": lambda: [bench.write_bytes("blade.bin", bench.encode(SCENE / 16, "ci16_le")),
                        "--format", "sc16q11", "--channels", 2, *TUNING],
}


@pytest.fixture(scope="module")
def expected():
    outputs = bca.separate(SCENE, 2).streams
    assert min(bench.true_sinr_db(outputs, SYMBOLS)) > 25
    return outputs


@pytest.mark.parametrize("saved", [*DESCRIBED, *UNDATED])
def test_every_format_gives_the_same_separation(saved, expected):
    words = {**DESCRIBED, **UNDATED}[saved]()
    printed = separate(*words)
    if " of cu" in printed:  # zero lies between two steps, which leaves some DC to remove
        np.testing.assert_allclose(streams(), expected, atol=1e-3)
    else:
        np.testing.assert_array_equal(streams(), expected)
    assert ("note:" in printed) == ("killed" in saved), printed
    assert metadata()["global"]["core:sample_rate"] == RATE
    first = metadata()["captures"][0]
    assert first["core:frequency"] == FREQUENCY
    assert first.get("core:datetime") == (DATETIME if saved in DESCRIBED else None)


def test_a_pipe_gives_the_same_separation_and_tells_of_a_cut_off_sample(expected):
    printed = separate("-", "--format", "cs16", "--channels", 2,
                       input=bench.encode(SCENE, "ci16_le") + b"abc")
    np.testing.assert_array_equal(streams(), expected)
    assert "standard input: the last sample is cut off; 3 bytes" in printed
    assert "core:sample_rate" not in metadata()["global"]


@pytest.mark.parametrize("saved", ["WAV", "RF64", "Heimdall stream", "meta sink", "NumPy"])
def test_a_pipe_with_headers_is_not_taken_for_samples(saved):
    piped = Path({**DESCRIBED, **UNDATED}[saved]()[0]).read_bytes()
    assert "starts with a header" in separate("-", "--format", "sc16", "--channels", 2,
                                              input=piped, status=1)
    assert not Path("out").exists()


@pytest.mark.parametrize("saved", ["WAV", "RF64", "meta sink", "meta sink, detached"])
def test_a_file_that_is_shorter_than_its_header_says_is_read_with_a_note(saved):
    words = DESCRIBED[saved]()
    data = Path(words[0])
    data.write_bytes(data.read_bytes()[:-8 * 100])
    printed = separate(*words)
    assert printed.count(f"{data}: it is cut off, 800 bytes short") == 1, printed
    assert streams().shape == (2, SCENE.shape[1] - 100)


@pytest.mark.parametrize("saved", NUMBERS + ["WAV"])
def test_real_recordings_give_real_sources(saved):
    sources = np.random.default_rng(2).choice([-3, -1, 1, 3], size=(2, 6000))
    mixtures = np.array([[20, 9], [-7, 17]]) @ sources / 128
    if saved == "WAV":
        separate(bench.write_wav("rec.wav", mixtures, "ri16_le"), "--real")
    else:
        separate(bench.write_sigmf("rec", mixtures, f"r{saved}"))
    assert metadata()["global"]["core:datatype"] == "rf32_le"
    assert min(bench.true_sinr_db(streams(), sources)) > 25


def test_unequal_lengths_and_a_cut_off_sample_leave_what_is_whole(expected):
    bench.write_bytes("a0.cf32", SCENE[0].tobytes() + b"12345")
    bench.write_bytes("a1.cf32", SCENE[1].tobytes() + bytes(8 * 77))
    printed = separate("a0.cf32", "a1.cf32")
    np.testing.assert_array_equal(streams(), expected)
    assert "a0.cf32: the last sample is cut off; 5 bytes" in printed
    assert "left out: 77 of a1.cf32" in printed


def test_gaps_retunes_and_calibration_carry_over():
    captures = [
        {"core:sample_start": 0, "core:frequency": 1e8, "core:datetime": DATETIME},
        {"core:sample_start": 3000, "core:global_index": 5400, "core:frequency": 1e8},
        {"core:sample_start": 6100, "core:global_index": 8500, "core:frequency": 1e8,
         "core:datetime": "2026-10-16T05:15:03.129Z", "krakensdr:noise_source": True},
        {"core:sample_start": 8000, "core:global_index": 10400, "core:frequency": 2e8,
         "core:datetime": "2026-10-16T05:15:03.130Z", "krakensdr:noise_source": False},
    ]
    heard = SCENE.copy()
    heard[:, 6100:8000] = np.random.default_rng(3).choice([-0.9, 0.9], 1900)
    heard[1, 8000:] *= 1j  # the phases are new after a retune
    separate(bench.write_collection("rec", heard, "cf32_le", captures))

    captures[1]["core:datetime"] = "2026-10-16T05:15:03.126250Z"
    captures[2]["bca:calibration"] = captures[2].pop("krakensdr:noise_source")
    del captures[3]["krakensdr:noise_source"]
    assert metadata()["captures"] == captures
    outputs = streams()
    assert not outputs[:, 6100:8000].any()
    for run in (slice(0, 3000), slice(3000, 6100), slice(8000, None)):
        assert min(bench.true_sinr_db(outputs[:, run], SYMBOLS[:, run])) > 25
    spans = [(a["core:sample_start"], a["core:sample_count"]) for a in metadata()["annotations"]]
    assert spans == [(0, 6100), (8000, 4000)]


def test_nothing_is_on_the_air_in_a_calibration_that_starts_and_ends_within_blocks():
    captures = [{"core:sample_start": start, "krakensdr:noise_source": start == 3000}
                for start in (0, 3000, 7000)]
    separate(bench.write_collection("rec", SCENE, "cf32_le", captures))
    spans = [(a["core:sample_start"], a["core:sample_count"]) for a in metadata()["annotations"]]
    assert spans == [(0, 3000), (7000, 5000)]
    starts, _, sinr_db, locked = bench.sinr_log().T
    within = (3000 <= starts) & (starts < 7000)
    assert {3000, 7000} <= set(starts) and (sinr_db[within] == -30).all()
    np.testing.assert_array_equal(locked, ~within)


def test_heimdall_frames_without_data_become_a_gap():
    first, second = np.split(SCENE, 2, axis=1)
    frames = [bench.heimdall_frame(first, 0, start=0.0005),
              bench.heimdall_frame(np.ones((2, 50)), 1, frame_type=3, rate=2 * RATE),
              bench.heimdall_frame(np.ones((2, 0)), 2, frame_type=1),
              bench.heimdall_frame(second, 3, start=0.0325), bench.heimdall_frame(second, 4)[:-1]]
    printed = separate(bench.write_bytes("rec.iqf", b"".join(frames)))
    assert streams().shape == SCENE.shape
    assert [run.get("core:global_index") for run in metadata()["captures"]] == [None, 76800]
    assert "without data are left out: 2" in printed and "no whole frame" in printed


def test_only_a_new_time_in_a_meta_sink_file_is_a_gap():
    overflow = bench.UNIX_TIME + (9600 + 2400) / RATE
    separate(*meta_sinks(tags=[bench.tag(2400, "note", 1), bench.tag(9600, "rx_time", overflow)]))
    assert [(run["core:sample_start"], run.get("core:global_index"))
            for run in metadata()["captures"]] == [(0, None), (9600, 12000)]


def test_names_in_an_archive_are_never_written_to(expected):
    Path("deep").mkdir()
    separate(archive(inside="deep/../../escaped"))
    np.testing.assert_array_equal(streams(), expected)
    assert not Path("../escaped").exists()


def edited(**fields):
    return [bench.write_sigmf("rec", SCENE, **fields)]


def without(name, words):
    Path(name).unlink()
    return words


def too_much_metadata():
    with open("rec.sigmf-meta", "wb") as meta:
        meta.truncate(1 << 33)
    return ["rec"]


def many_streams():
    document = {"collection": {"core:streams": [["a", ""]] * 65}}
    return [bench.write_bytes("c.sigmf-collection", json.dumps(document).encode())]


REFUSED = [
    (lambda: bench.write_each("ch{}.dat", SCENE, "ci16_le"), 2, "ch0.dat: neither", "--format"),
    (lambda: ["nowhere"], 1, "nowhere:", "No such file"),
    (lambda: ["."], 1, ".:", "holds no SigMF"),
    (lambda: [bench.write_sigmf("a", SCENE[0])], 1, "a.sigmf-meta:", "one channel only"),
    (lambda: [bench.write_bytes("a.cu8", bytes(80))], 1, "one channel only", "--channels"),
    (lambda: [bench.write_wav("a.wav", SCENE[0])], 1, "one channel only", "--real"),
    (lambda: [bench.write_bytes("a.cu8", b""), "--channels", 2], 1, "a.cu8:", "no samples"),
    (lambda: [bench.write_sigmf("a", SCENE[0]), bench.write_sigmf("b", SCENE[1], sample_rate=1e6)],
     1, "b.sigmf-meta: its sample rate is 1000000", "a.sigmf-meta is 2400000"),
    (lambda: [bench.write_sigmf("a", SCENE), bench.write_sigmf("b", SCENE)], 1, "a.sig", "alone"),
    (lambda: without("rec.sigmf-data", edited()), 1, "rec.sigmf-data", "is missing"),
    (lambda: without("rec/rec_ch1.sigmf-meta", [in_folder("rec")]), 1, "rec_ch1", "is missing"),
    (lambda: without(edited()[0], ["rec.sigmf-data"]), 1, "rec.sigmf-meta", "is missing"),
    (lambda: [bench.write_bytes("a.sigmf-meta", b'{\n"global": {,')], 1, "a.sigmf-meta", "line 2"),
    (lambda: edited(sample_rate="fast"), 1, "rec.sigmf-meta: core:sample_rate", '"fast"'),
    (lambda: edited(num_channels=10**15), 1, "rec.sigmf-meta", "from 1 to 64"),
    (lambda: edited(dataset="../other"), 1, "core:dataset", "without a folder"),
    (lambda: edited() + ["--format", "cu8"], 2, "rec.sigmf-meta", "cf32_le, not cu8"),
    (lambda: edited() + ["--channels", 3], 2, "rec.sigmf-meta", "is 2, not 3"),
    (too_much_metadata, 1, "rec.sigmf-meta", "limit is 1024 MiB"),
    (many_streams, 1, "c.sigmf-collection", "from 1 to 64"),
    (lambda: [bench.write_bytes("a.sigmf", Path(archive()).read_bytes()[:20000])],
     1, "a.sigmf", "cut off"),
    (lambda: [bench.write_bytes("a.sigmf.gz", Path(archive("b.sigmf.gz")).read_bytes()[:9000])],
     1, "a.sigmf.gz", "cut off"),
    (lambda: [bench.write_bytes("a.sigmf.zip", Path(zip_archive()).read_bytes()[:-30])],
     1, "a.sigmf.zip", "cut off"),
    (lambda: [bench.write_bytes("a.cu8.gz", bytes(80))], 1, "a.cu8.gz", "unpack"),
]


@pytest.mark.parametrize("saved, status, where, cause", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(saved, status, where, cause):
    printed = separate(*saved(), status=status)
    assert where in printed and cause in printed, printed
    assert not Path("out").exists()
