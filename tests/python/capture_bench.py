# SPDX-License-Identifier: GPL-3.0-or-later
"""Captures as the radios' own tools write them, and ways to run gr_bca on them."""

import csv
import hashlib
import json
import struct
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr

RATE = 2400000
FREQUENCY = 433920000
DATETIME = "2026-10-16T05:15:03.124Z"
UNIX_TIME = 1792127703.124
TIMEOUT = 120


@pytest.fixture
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def gr_bca(*words, status=0, program="gr_bca", **options):
    """Runs the program, checks its exit status, and returns all that it printed."""
    done = subprocess.run([program, *map(str, words)], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, timeout=TIMEOUT, **options)
    printed = done.stdout.decode(errors="replace")
    assert done.returncode in np.atleast_1d(status), printed
    return printed


def separate(*words, **options):
    return gr_bca("separate", *words, "--output", "out", **options)


def metadata(stem="out/source0"):
    return json.loads(Path(f"{stem}.sigmf-meta").read_text())


def streams(collection="out/sources"):
    """The recordings of a collection, after checking its hashes."""
    path = Path(f"{collection}.sigmf-collection")
    rows = []
    for entry in json.loads(path.read_text())["collection"]["core:streams"]:
        stem, digest = path.parent / entry["name"], entry["hash"]
        assert hashlib.sha512(Path(f"{stem}.sigmf-meta").read_bytes()).hexdigest() == digest
        dtype = {"cf32_le": "<c8", "rf32_le": "<f4"}[metadata(stem)["global"]["core:datatype"]]
        rows.append(np.fromfile(f"{stem}.sigmf-data", dtype))
    return np.array(rows)


def sinr_log():
    with open("out/sinr.csv", newline="") as text:
        assert text.readline() == "sample,source,sinr_db,locked\n"
        return np.array(list(csv.reader(text)), float).reshape(-1, 4)


def simulate(*words):
    """Returns the antennas and the truth of a new capture named scene."""
    gr_bca("simulate", "--output", "scene", *words)
    return streams("scene"), streams("scene_truth/sources")


def true_sinr_db(outputs, truth):
    """For each transmitter, on the output that carries it best."""
    outputs, truth = np.asarray(outputs, complex), np.asarray(truth, complex)
    powers = np.outer(np.sum(abs(truth)**2, 1), np.sum(abs(outputs)**2, 1))
    share = np.max(abs(truth @ outputs.conj().T)**2 / np.maximum(powers, 1e-300), axis=1)
    return 10 * np.log10(share / np.maximum(1 - share, 1e-15))


def qpsk_mixture(antennas=2, length=12000, seed=1):
    """Two transmitters on an 8-bit grid, which every format can hold, and their symbols."""
    random = np.random.default_rng(seed)
    symbols = np.exp(1j * np.pi / 4 * (2 * random.integers(4, size=(2, length)) + 1))
    channel = np.exp(1j * np.outer(np.arange(antennas), [0.4, 2.6])) * [40, 25]
    noise = random.normal(size=(antennas, length, 2)) @ [1, 1j]
    return (np.round(channel @ symbols + noise) / 128).astype(np.complex64), symbols


def encode(channels, datatype):
    """Interleaves the rows as a SigMF datatype with a full scale of 1."""
    frames = np.ascontiguousarray(np.atleast_2d(channels).T)
    numbers = frames.astype(complex).view(float) if datatype[0] == "c" else frames.astype(float)
    kind, bits = datatype[1], int(datatype[2:].split("_")[0])
    if kind != "f":
        numbers = numbers * 2.0**(bits - 1) + (2.0**(bits - 1) if kind == "u" else 0)
    order = ">" if datatype.endswith("_be") else "<"
    return numbers.astype(f"{order}{kind}{bits // 8}").tobytes()


def write_sigmf(stem, channels, datatype="cf32_le", captures=None, **fields):
    channels = np.atleast_2d(channels)
    first = {"core:sample_start": 0, "core:frequency": FREQUENCY, "core:datetime": DATETIME}
    document = {
        "global": {"core:datatype": datatype, "core:version": "1.2.0", "core:sample_rate": RATE,
                   "core:num_channels": len(channels),
                   **{f"core:{key}": value for key, value in fields.items()}},
        "captures": [first] if captures is None else captures,
        "annotations": [],
    }
    Path(stem).parent.mkdir(exist_ok=True)
    Path(f"{stem}.sigmf-data").write_bytes(encode(channels, datatype))
    Path(f"{stem}.sigmf-meta").write_text(json.dumps(document, indent=2))
    return f"{stem}.sigmf-meta"


def write_collection(stem, channels, datatype="cf32_le", captures=None, pairs=False):
    entries = []
    for k, channel in enumerate(channels):
        meta = Path(write_sigmf(f"{stem}_ch{k}", channel, datatype, captures))
        digest = hashlib.sha512(meta.read_bytes()).hexdigest()
        entries.append([meta.stem, digest] if pairs else {"name": meta.stem, "hash": digest})
    document = {"collection": {"core:version": "1.2.0", "core:streams": entries}}
    Path(f"{stem}.sigmf-collection").write_text(json.dumps(document))
    return f"{stem}.sigmf-collection"


def pack(folder, name, inside=None, tar_format=tarfile.PAX_FORMAT):
    with tarfile.open(name, "w:" + {".gz": "gz", ".xz": "xz"}.get(Path(name).suffix, ""),
                      format=tar_format) as archive:
        for member in sorted(Path(folder).iterdir()):
            archive.add(member, f"{inside or folder}/{member.name}")
    return name


def write_each(pattern, channels, datatype):
    """One headerless file for each channel, named in a shell's order."""
    for k, channel in enumerate(channels):
        Path(pattern.format(k)).write_bytes(encode(channel, datatype))
    return sorted(pattern.format(k) for k in range(len(channels)))


def write_bytes(name, contents):
    Path(name).write_bytes(contents)
    return name


def heimdall_frame(channels, index, frame_type=0, rate=RATE, start=None, in_step=True):
    """Stamped at its end. It starts `start` seconds after UNIX_TIME, or as its index says."""
    count, length = channels.shape
    start = index * length / rate if start is None else start
    milliseconds = round(1000 * (UNIX_TIME + start + length / rate))
    header = struct.pack("@II16sIIIQQQIQIIQII", 0x2bf7b95a, frame_type, b"kraken5", 0, count, 0,
                         FREQUENCY, RATE, rate, length, milliseconds, index, index, 0, 3, 32)
    header = header.ljust(236, b"\0") + struct.pack("<I", in_step)
    return header.ljust(1024, b"\0") + channels.astype("<c8").tobytes()


def write_wav(name, channels, datatype="ci16_le", rf64=False, killed=False):
    """As rsp-recorder writes it for SDRuno. It fills in the sizes and the time only at the end."""
    data = encode(channels, datatype)
    count = len(np.atleast_2d(channels)) * (2 if datatype[0] == "c" else 1)
    size = len(data) // (count * np.shape(channels)[-1])
    start = bytes(16) if killed else struct.pack("<8H", 2026, 10, 5, 16, 5, 15, 3, 124)
    chunks = struct.pack("<4sIHHIIHH", b"fmt ", 16, 3 if datatype[1] == "f" else 1, count, RATE,
                         RATE * count * size, count * size, 8 * size)
    chunks += struct.pack("<4sI32sI128x", b"auxi", 164, 2 * start, FREQUENCY)
    data_size = 0 if killed else len(data)
    riff_size = 0 if killed else 12 + 36 * rf64 + len(chunks) + len(data)
    if rf64:
        head = struct.pack("<4si8sIQQQI", b"RF64", -1, b"WAVEds64", 28, riff_size, data_size,
                           data_size // (count * size), 0)
        return write_bytes(name, head + chunks + b"data\xff\xff\xff\xff" + data)
    head = struct.pack("<4sI4s", b"RIFF", riff_size, b"WAVE")
    return write_bytes(name, head + chunks + struct.pack("<4sI", b"data", data_size) + data)


def tag(offset, key, value):
    if key == "rx_time":
        value = pmt.make_tuple(pmt.from_uint64(int(value)), pmt.from_double(round(value % 1, 6)))
    else:
        value = pmt.to_pmt(value)
    return gr.tag_utils.python_to_tag((offset, pmt.intern(key), value, pmt.PMT_F))


def write_meta_sink(name, channel, detached=False, killed=False, tags=(), time=UNIX_TIME,
                    relative_rate=1, segment=5000):
    """By GNU Radio's own block."""
    first = [tag(0, "rx_time", time), tag(0, "rx_freq", float(FREQUENCY))]
    sink = blocks.file_meta_sink(gr.sizeof_gr_complex, name, RATE, relative_rate,
                                 blocks.GR_FILE_FLOAT, True, segment, pmt.make_dict(), detached)
    graph = gr.top_block()
    graph.connect(blocks.vector_source_c(channel.tolist(), tags=first + list(tags)), sink)
    graph.run()
    sink.close()
    if killed:
        headers = Path(name + ".hdr" if detached else name)
        contents = bytearray(headers.read_bytes())
        last_length = contents.rindex(b"bytes\x0b") + 6
        contents[last_length:last_length + 8] = bytes(8)
        headers.write_bytes(contents)
    return name
