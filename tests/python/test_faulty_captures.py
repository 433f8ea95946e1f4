# SPDX-License-Identifier: GPL-3.0-or-later
"""A capture that is damaged, or says less than it should, is never misread in silence."""

import gzip
import json
import struct
import tarfile
import warnings
from pathlib import Path

import numpy as np
import pytest
from gnuradio import bca

import capture_bench as bench
from capture_bench import RATE, heimdall_frame, metadata, separate, write_bytes
from capture_bench import scratch_folder  # noqa: F401

pytestmark = pytest.mark.usefixtures("scratch_folder")

SCENE, SYMBOLS = bench.qpsk_mixture()
PARTS = np.split(SCENE, 4, axis=1)


def check(paths, expected, note=None, **options):
    """The samples are as expected, with that note or else with none."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        capture = bca.load(paths, **options)
    np.testing.assert_array_equal(capture.samples, expected)
    notes = "\n".join(str(each.message) for each in caught)
    assert note in notes if note else not notes, notes
    return capture


def wav_with_size(size):
    contents = bytearray(Path(bench.write_wav("rec.wav", SCENE)).read_bytes())
    start = contents.index(b"data") + 8
    struct.pack_into("<I", contents, start - 4, size)
    struct.pack_into("<I", contents, 4, min(start - 8 + size, 2**32 - 1))
    return write_bytes("rec.wav", contents)


@pytest.mark.parametrize("size, note", [(8, "lacks the true length"), (40001, "lacks the true"),
                                        (2**31 - 1, "cut off"), (2**32 - 1, None)])
def test_a_wav_with_a_stale_size_is_read_whole(size, note):
    check(wav_with_size(size), SCENE, note)


@pytest.mark.parametrize("size", [2**31 - 1, 2**32 - 1, 96000])
def test_a_wav_is_read_past_a_size_that_stuck_or_wrapped(size):
    with open(wav_with_size(size), "r+b") as wav:
        wav.seek(2**32, 2)
        wav.write(bench.encode(SCENE, "ci16_le"))
    check("rec.wav", SCENE, "lacks the true length", start=2**29 + SCENE.shape[1])


def test_a_chunk_after_the_samples_of_a_wav_is_not_taken_for_more():
    contents = Path(bench.write_wav("rec.wav", SCENE)).read_bytes()
    check(write_bytes("rec.wav", contents + b"LIST\x0c\0\0\0INFOISFT\0\0\0\0"), SCENE)


@pytest.mark.parametrize("form, order, extensible", [(b"RIFX", ">", False), (b"RIFF", "<", True)])
def test_the_rarer_wav_headers(form, order, extensible):
    data = bench.encode(SCENE, "ci32_be" if order == ">" else "ci32_le")
    fields = struct.pack(order + "HHIIHH", 0xfffe if extensible else 1, 4, RATE, 16 * RATE, 16, 32)
    fields += struct.pack("<HHIH14x", 22, 24, 0, 1) * extensible
    body = b"".join(name + struct.pack(order + "I", len(chunk)) + chunk
                    for name, chunk in [(b"fmt ", fields), (b"data", data)])
    header = form + struct.pack(order + "I", len(body) + 4) + b"WAVE"
    assert check(write_bytes("rec.wav", header + body), SCENE).sample_rate == RATE


@pytest.mark.parametrize("cut, length", [(0, 12000), (400, 11900), (2010, 11500)])
def test_all_data_chunks_of_a_kiwisdr_wav_are_read(cut, length):
    body = struct.pack("<8sIHHIIHH", b"WAVEfmt ", 16, 1, 2, 12000, 48000, 4, 16)
    for k, part in enumerate(np.split(SCENE[0], 24)):
        body += struct.pack("<4sIBBII4sI", b"kiwi", 10, 0, 0, 160195, k * 41666667, b"data", 2000)
        body += bench.encode(part, "ci16_le")
    contents = b"RIFF" + struct.pack("<I", len(body)) + body
    check(write_bytes("kiwi.wav", contents[:len(contents) - cut]), SCENE[:1, :length], "GPS times")


def test_an_archive_that_is_cut_between_its_members_says_so():
    for k, channel in enumerate(SCENE):
        bench.write_sigmf(f"rec/ch{k}", channel)
    whole = Path(bench.pack("rec", "rec.sigmf"))
    check(whole, SCENE)
    with tarfile.open(whole) as archive:
        edge = archive.getmember("rec/ch1.sigmf-data").offset
    check(write_bytes("cut.sigmf", whole.read_bytes()[:edge]), SCENE[:1], "further channels")


def test_a_gzip_archive_with_a_wrong_sample_is_refused():
    bench.write_sigmf("rec/rec", SCENE)
    packed = bytearray(gzip.compress(Path(bench.pack("rec", "rec.tar")).read_bytes(), 0))
    check(write_bytes("rec.sigmf.gz", packed), SCENE)
    packed[10000] ^= 1
    assert "damaged" in separate(write_bytes("rec.sigmf.gz", packed), status=1)


def patched(frame, offset, value):
    return frame[:offset] + struct.pack("<I", value) + frame[offset + 4:]


DAMAGE = {
    "sync word": lambda frame: patched(frame, 0, 7),
    "channels": lambda frame: patched(frame, 28, 999),
    "length too long for the file": lambda frame: patched(frame, 64, 2**30),
    "length that takes in the next frame": lambda frame: patched(frame, 64, 4000),
    "length too short": lambda frame: patched(frame, 64, 1000),
    "cut in its header": lambda frame: frame[:301],
    "cut in its payload": lambda frame: frame[:20003],
    "cut near its end": lambda frame: frame[:-400],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("which", [0, 1])
def test_one_bad_heimdall_frame_costs_no_other(damage, which):
    frames = [heimdall_frame(part, k) for k, part in enumerate(PARTS)]
    frames[which] = DAMAGE[damage](frames[which])
    check(write_bytes("rec.iqf", b"".join(frames)), np.hstack(np.delete(PARTS, which, 0)),
          "damaged length" if "short" in damage else f"{len(frames[which])} bytes are no whole")


def test_heimdall_frames_from_before_the_channels_are_in_step_are_left_out():
    early, _ = bench.qpsk_mixture(length=70000, seed=2)
    early[1] = np.roll(early[1], 300)
    frames = [heimdall_frame(early, 0, in_step=False), heimdall_frame(SCENE, 1)]
    printed = separate(write_bytes("rec.iqf", b"".join(frames)))
    assert "not in step are left out: 1" in printed and "Aligned" not in printed
    assert min(bench.true_sinr_db(bench.streams(), SYMBOLS)) > 25
    check(write_bytes("never.iqf", frames[0]), early, "no frame says")


@pytest.mark.parametrize("index, start, lost", [
    (1, 1.02, 0), (4, 4.01, 9000), (21, 3.5, 7500), (1, 2.0, 3000), (0, 60.0, 177000),
], ids=["jitter", "data frames", "calibration frames", "dropped before the index", "restart"])
def test_a_heimdall_gap_has_its_true_length_and_a_frame_starts_before_its_stamp(index, start, lost):
    frames = [heimdall_frame(PARTS[0], 0, rate=3000, start=0),
              heimdall_frame(PARTS[1], index, rate=3000, start=start)]
    separate(write_bytes("rec.iqf", b"".join(frames)))
    runs = metadata()["captures"]
    assert runs[0]["core:datetime"] == bench.DATETIME
    assert [run["core:global_index"] for run in runs[1:]] == [3000 + lost] * (lost > 0)


def starting(milliseconds):
    return [{"core:sample_start": 0, "core:datetime": f"2026-10-16T05:15:03.{milliseconds:03}Z"}]


@pytest.mark.parametrize("saved", ["SigMF", "archive", "meta sink"])
def test_channels_are_aligned_by_their_start_times(saved):
    channels = [SCENE[0], SCENE[1, 7200:]]  # 3 ms late, and further than any search for offsets
    if saved == "meta sink":
        names = [bench.write_meta_sink(f"ch{k}.dat", x, time=bench.UNIX_TIME + 0.003 * k)
                 for k, x in enumerate(channels)]
    else:
        names = [bench.write_sigmf(f"rec/ch{k}", x, captures=starting(124 + 3 * k))
                 for k, x in enumerate(channels)]
        names = [bench.pack("rec", "rec.sigmf")] if saved == "archive" else names
    check(names, SCENE[:, 7200:], "its first 7200 samples are left out")
    check(names, [SCENE[0, :4800], channels[1]], "ends sooner", ignore_times=True)
    assert "differ" not in separate(*names)
    assert [run["core:datetime"] for run in metadata()["captures"]] == ["2026-10-16T05:15:03.127Z"]


def test_a_gap_before_the_common_start_is_counted():
    gap = {"core:sample_start": 1000, "core:global_index": 1500}
    names = [bench.write_sigmf("a", np.delete(SCENE[0], range(1000, 1500)),
                               captures=starting(124) + [gap]),
             bench.write_sigmf("b", SCENE[1, 2400:], captures=starting(125))]
    check(names, SCENE[:, 2400:], "its first 1900 samples")


@pytest.mark.parametrize("second", [129, 900])
def test_files_that_follow_each_other_are_not_antennas(second):
    names = [bench.write_sigmf(f"part{k}", SCENE[k], captures=starting(milliseconds))
             for k, milliseconds in enumerate([124, second])]
    assert "follow each other" in separate(*names, status=1)
    separate(*names, "--ignore-times")
    assert min(bench.true_sinr_db(bench.streams(), SYMBOLS)) > 25


def test_a_calibration_of_the_spatial_extension_is_no_transmitter():
    captures = [{"core:sample_start": 0, "spatial:calibration": {"caltype": "tone"}},
                {"core:sample_start": 3000}]
    check(bench.write_collection("rec", SCENE, captures=captures),
          SCENE * (np.arange(12000) >= 3000))


@pytest.mark.parametrize("relative_rate", [0.1, 1 / 7, 2])
@pytest.mark.parametrize("options", [
    {}, {"detached": True}, {"segment": 8000, "time": 0},
    {"tags": [bench.tag(0, "rx_rate", float(RATE))]},
], ids=["inline", "detached", "one full segment", "tagged"])
def test_a_meta_sink_with_a_relative_rate_is_read_at_its_true_rate(relative_rate, options):
    names = [bench.write_meta_sink(f"ch{k}.dat", x, relative_rate=relative_rate, **options)
             for k, x in enumerate(SCENE)]
    assert ("relative rate" in separate(*names)) == ("tags" not in options)
    assert metadata()["global"]["core:sample_rate"] == pytest.approx(RATE * relative_rate, 1e-9)
    assert len(metadata()["captures"]) == 1


def test_timed_bursts_in_a_meta_sink_are_not_taken_for_a_relative_rate():
    tags = [bench.tag(3000 * k, "rx_time", bench.UNIX_TIME + k) for k in (1, 2, 3)]
    assert check(bench.write_meta_sink("a.dat", SCENE[0], tags=tags), SCENE[:1]).sample_rate == RATE


@pytest.mark.parametrize("old, new", [(b"size\x03", b"size\x06"), (b"rx_rate", b"garbage")])
def test_a_damaged_hdr_file_is_named_with_the_way_out(old, new):
    headers = Path(bench.write_meta_sink("a.dat", SCENE[0], detached=True) + ".hdr")
    whole = headers.read_bytes()
    headers.write_bytes(new.join(whole.rsplit(old, 1)))
    check("a.dat", SCENE[:1, :10000], "16000 bytes have no whole header")
    headers.write_bytes(whole.replace(old, new))
    assert bench.gr_bca("info", "a.dat", status=1) == (
        "gr_bca: a.dat.hdr: its file meta sink header is damaged; move it away and give --format "
        "and --sample-rate\n")


@pytest.mark.parametrize("dtype", ["<c8", ">c8", "<c16", "<f4", ">f8", "<i2", "i1"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("transposed", [False, True])
def test_npy_is_read_in_any_type_order_and_orientation(dtype, order, transposed):
    expected = SCENE if "c" in dtype else SCENE.real
    scale = 2**(8 * np.dtype(dtype).itemsize - 1) if "i" in dtype else 1
    np.save("a.npy", (scale * (expected.T if transposed else expected)).astype(dtype, order))
    check("a.npy", expected)


def test_npy_with_one_axis_a_later_version_or_the_wrong_length():
    with open("a.npy", "wb") as stored:
        np.lib.format.write_array(stored, SCENE[0], version=(3, 0))
    check("a.npy", SCENE[:1], format="fc32")
    np.save("a.npy", SCENE)
    whole = Path("a.npy").read_bytes()
    check(write_bytes("cut.npy", whole[:-800]), SCENE[:, :-100], "800 bytes short")
    check(write_bytes("two.npy", whole + whole), SCENE, "after its first array")


@pytest.mark.parametrize("array", [np.zeros((2, 99, 2)), np.zeros((2, 99), "i8"), np.zeros(()),
                                   np.zeros(99, [("i", "<f4"), ("q", "<f4")])])
def test_npy_that_holds_something_else_is_refused(array):
    np.save("a.npy", array)
    assert "as complex64" in bench.gr_bca("info", "a.npy", "--format", "fc32", status=1)


@pytest.mark.parametrize("name, start, way", [
    ("a.mat", b"", "loadmat"), ("a.dat", b"MATLAB 5.0 MAT-file", "loadmat"),
    ("a.CSV", b"", "loadtxt"), ("a.txt", b"", "loadtxt"), ("a.h5", b"", "h5py"),
    ("a.npz", b"", "unpack"),
])
def test_other_containers_are_not_taken_for_samples(name, start, way):
    write_bytes(name, start + b"1.0,2.0\n" * 999)
    assert way in separate(name, "--format", "fc32", "--channels", 2, status=1)


@pytest.mark.parametrize("words, edges", [
    ([], [432.72e6, 435.12e6]),
    (["--offset", "100k", "--bandwidth", "960k"], [433.42e6, 434.62e6]),
])
def test_annotations_have_the_edges_that_viewers_draw(words, edges):
    bench.simulate("--samples", 20000, "--samples-per-symbol", 8, "--sample-rate", RATE,
                   "--frequency", "433.92M")
    separate("scene", *words)
    note = metadata()["annotations"][0]
    assert [note["core:freq_lower_edge"], note["core:freq_upper_edge"]] == edges
    entries = json.loads(Path("out/sources.sigmf-collection").read_text())["collection"]
    assert [sorted(entry) for entry in entries["core:streams"]] == [["hash", "name"]] * 2


def test_simulate_writes_only_what_can_be_read():
    assert "UTF-8" in bench.gr_bca("simulate", "--output", "caf\udce9", status=2)
    assert not list(Path().iterdir())
    bench.gr_bca("simulate", "--output", "caf\udce9/é", "--antennas", 1, "--sources", 1,
                 "--samples", 800000, "--burst-length", 2, "--burst-slot", 2, "--burst-load", 1)
    assert Path("caf\udce9/é_truth/source0.sigmf-meta").stat().st_size > 64 << 20
    assert bca.load("caf\udce9/é_truth").samples.shape == (1, 800000)
