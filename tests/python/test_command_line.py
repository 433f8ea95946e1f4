# SPDX-License-Identifier: GPL-3.0-or-later
"""What gr_bca does beyond reading formats."""

import os
import pty
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import capture_bench as bench
from capture_bench import gr_bca, metadata, separate, simulate, streams, true_sinr_db
from capture_bench import scratch_folder  # noqa: F401

pytestmark = pytest.mark.usefixtures("scratch_folder")

FROM_PIPE = ["gr_bca", "separate", "-", "--format", "fc32", "--channels", "2", "--output", "out"]
SHIPS = ["--antennas", 2, "--modulation", "gmsk", "--samples-per-symbol", 5, "--snr", 25,
         "--burst-length", 1280, "--burst-slot", 1400]


def test_the_table_the_log_and_the_annotations_tell_the_truth():
    _, truth = simulate("--modulation", "qpsk,16qam", "--samples", 30001)
    printed = separate("scene")
    assert sorted(os.listdir("out")) == [
        "sinr.csv", "source0.sigmf-data", "source0.sigmf-meta", "source1.sigmf-data",
        "source1.sigmf-meta", "sources.sigmf-collection"]
    log = bench.sinr_log()
    for k, output in enumerate(streams()):
        sinr = max(true_sinr_db([output], truth))
        rows = log[log[:, 1] == k]
        (heard,) = metadata(f"out/source{k}")["annotations"]
        row = re.search(rf"source{k} +0.0000 to 0.0300 s +(\S+) dB +100 %", printed)
        assert sinr > 20 and row, printed
        assert list(rows[:, 0]) == list(range(0, 30001, 2048)) and rows[:, 3].all()
        assert (heard["core:sample_start"], heard["core:sample_count"]) == (0, 30001)
        for told in (rows[:, 2].mean(), heard["bca:sinr_db"], float(row[1])):
            assert told == pytest.approx(sinr, abs=1)


def test_a_late_transmitter_is_still_aligned_with_the_input():
    antennas, truth = simulate("--samples", 40960)
    second = np.outer(antennas @ truth[1].conj() / truth.shape[1], truth[1])
    for silent in (slice(0, 10240), slice(30720, None)):
        antennas[:, silent] -= second[:, silent]
    separate(bench.write_sigmf("rec", antennas))
    outputs, (heard,) = streams(), metadata("out/source1")["annotations"]
    assert outputs.shape == truth.shape and not outputs[1, :10240].any()
    assert heard["core:sample_start"] == 10240
    assert 20480 <= heard["core:sample_count"] <= 20480 + 2 * 2048
    assert true_sinr_db(outputs[1:, 14336:30720], truth[1:, 14336:30720]) > 20


@pytest.mark.parametrize("words, numbers", [([], [0, 1]), (["--sources", 4], [3, 2])])
def test_files_log_collection_and_table_number_the_sources_alike(words, numbers):
    _, symbols = bench.qpsk_mixture()
    symbols[1, :4096] = 0
    noise = np.random.default_rng(5).normal(scale=0.01, size=(4, symbols.shape[1], 2)) @ [1, 1j]
    heard = [[0.1, 0.1], [0.1, 0.2], [0.2j, 1], [1, 0.2]] @ symbols + noise
    printed = separate(bench.write_sigmf("rec", heard), *words)
    outputs, log = dict(zip(sorted(numbers), streams())), bench.sinr_log()
    assert set(log[:, 1]) == set(numbers) and len(streams()) == 2
    for sent, k, port, start in zip(symbols, numbers, (3, 2), (0, 4096)):
        assert true_sinr_db([outputs[k]], [sent])[0] > 20 and f"\nsource{k} " in printed
        assert log[log[:, 1] == k][0, 0] == start
        described = metadata(f"out/source{k}")
        assert described["annotations"][0]["core:sample_start"] == start
        assert described["global"]["core:description"] == f"Separator port {port}"


def test_nothing_found_in_a_headerless_file_casts_doubt_on_its_format():
    names = [bench.write_bytes(f"ch{k}.dat", np.random.default_rng(k).bytes(80000)) for k in (0, 1)]
    assert "wrong --format" in separate(*names, "--format", "sc16", status=3)
    bench.write_each("ch{}.dat", bench.qpsk_mixture()[0], "cf32_le")
    assert "wrong --format" not in separate(*names, "--format", "fc32", "--force")


def test_nothing_found_is_said_with_the_reason():
    simulate("--sources", 0, "--samples", 20000)
    assert "No transmitter was found: no signal stands out" in separate("scene", status=3)
    assert len(streams()) == len(bench.sinr_log()) == 0


def test_too_many_transmitters_are_not_passed_off_as_separated():
    simulate("--antennas", 2, "--sources", 6, "--modulation", "16qam", "--samples", 20000)
    printed = separate("scene", status=3)
    assert "No transmitter was found: there seem to be more transmitters" in printed
    assert {note["core:label"] for note in metadata()["annotations"]} == {"unlocked"}


def test_a_narrow_collision_among_stronger_neighbours_comes_out_as_if_alone():
    def separated(neighbours_db):
        _, truth = simulate(
            "--force", "--antennas", 5, "--sample-rate", "2.4M", "--frequency", "433.92M",
            "--samples", 400000, "--samples-per-symbol", 33, "--snr", 15, "--dc", 0.5,
            "--carrier-offset", "-300k,-301k,-900k,-600k,-420k,-180k,300k,700k",
            "--power", "0,0" + f",{neighbours_db}" * 6)
        separate("scene", "--offset", "-300k", "--bandwidth", "100k", "--force")
        shifted = truth[:2] * np.exp(2j * np.pi * 300e3 / 2.4e6 * np.arange(truth.shape[1]))
        return true_sinr_db(streams(), shifted[:, ::19])

    alone, crowded = separated(-100), separated(10)
    assert min(alone) > 25
    np.testing.assert_allclose(crowded, alone, atol=0.5)
    assert len(streams()) == 2
    assert metadata()["global"]["core:sample_rate"] == pytest.approx(2.4e6 / 19)
    told = [metadata(f"out/source{k}")["annotations"][0]["bca:sinr_db"] for k in range(2)]
    np.testing.assert_allclose(sorted(told), sorted(crowded), atol=1)
    assert metadata()["captures"][0]["core:frequency"] == 433.62e6


def test_dc_is_removed_before_the_shift_and_a_carrier_is_kept_after_it():
    _, truth = simulate("--modulation", "tone,qpsk", "--samples-per-symbol", 8, "--dc", 3,
                        "--carrier-offset", "20k")
    separate("scene", "--offset", "20k", "--bandwidth", "200k")
    shifted = truth * np.exp(-2j * np.pi * 0.02 * np.arange(truth.shape[1]))
    assert min(true_sinr_db(streams()[:, 5000:], shifted[:, 20000::4])) > 20


@pytest.mark.parametrize("piped", [False, True])
def test_late_channels_are_aligned_and_it_says_so(piped):
    antennas, truth = simulate("--delay", "700,0,3,2500", "--samples", 70000)
    if piped:
        printed = separate("-", "--format", "fc32", "--channels", 4, input=antennas.T.tobytes())
    else:
        printed = separate("scene")
    assert "offsets of 700, 0, 3, 2500 samples" in printed
    assert "once aligned, one channel ends sooner" in printed
    assert min(true_sinr_db(streams(), truth[:, :-2500])) > 20


def test_a_channel_that_starts_far_late_is_aligned():
    antennas, truth = simulate("--samples", 200000)
    rows = np.vstack([antennas[:3, :-30000], antennas[3:, 30000:]])
    assert "offsets of 30000, 30000, 30000, 0" in separate(bench.write_sigmf("rec", rows))
    assert min(true_sinr_db(streams(), truth[:, 30000:-30000])) > 20


def test_a_channel_that_loses_samples_is_brought_back_with_a_note():
    antennas, truth = simulate("--antennas", 2, "--samples", 200100, "--snr", 45)
    rows = np.array([antennas[0, :-100], np.delete(antennas[1], np.s_[90000:90100])])
    printed = separate(bench.write_sigmf("rec", rows), "--sources", 2)
    assert re.search(r"note: .* offsets of 100, 0 samples from sample 1[0-6]\d{4} on", printed)
    assert min(true_sinr_db(streams()[:, 180000:], truth[:, 180000:-100])) > 20


def test_offsets_are_found_after_a_silent_start():
    antennas, _ = simulate("--delay", "0,90,0,0")
    quiet = np.random.default_rng(1).normal(scale=0.02, size=(4, 70000))
    assert "0, 90, 0, 0" in separate(bench.write_sigmf("rec", np.hstack([quiet, antennas])))


@pytest.mark.parametrize("length", [20480, 21000])
def test_with_taps_the_output_is_whole_and_in_step_with_the_input(length):
    _, truth = simulate("--samples", length, "--echo", "1:-12")
    separate("scene", "--taps", 5, "--sources", 2)
    outputs = streams()
    assert outputs.shape == truth.shape
    assert min(true_sinr_db(outputs, truth)) > 20
    assert min(true_sinr_db(outputs[:, -20:], truth[:, -20:])) > 10
    assert bench.sinr_log()[0, 0] == metadata()["annotations"][0]["core:sample_start"] == 0
    assert len(metadata()["captures"]) == 1


def worst_sinr_by_any_path_db(outputs, truth):
    """An output may be in step with an echo, here up to 3 samples late."""
    return np.max([true_sinr_db(outputs[:, 3:], np.roll(truth, delay, axis=1)[:, 3:])
                   for delay in range(4)], axis=0).min()


@pytest.mark.parametrize("scene", [
    ["--echo", "1:-6", "--echo", "2.5:-10"],
    ["--antennas", 3, "--delay", "0,0.4,0", "--seed", 2],
    ["--antennas", 2, "--echo", "1:-12", "--seed", 3],
], ids=["echoes", "a longer cable", "two by two"])
def test_echoes_need_no_option(scene):
    _, truth = simulate("--samples", 40000, *scene)
    assert "taps" not in separate("scene") and streams().shape == truth.shape
    automatic = worst_sinr_by_any_path_db(streams(), truth)
    separate("scene", "--taps", 1, "--force", status=(0, 3))
    assert automatic > max(20, worst_sinr_by_any_path_db(streams(), truth) + 2)


def test_echoes_that_spoil_a_fixed_tap_get_the_advice_to_leave_it_out():
    simulate("--samples", 40000, "--antennas", 2, "--echo", "1:0", "--echo", "3:0")
    assert "leave out --taps" in separate("scene", "--taps", 1, status=(0, 3))


def test_echoes_are_found_after_a_quiet_start():
    antennas, truth = simulate("--samples", 40000, "--echo", "1:-6")
    quiet = np.zeros((4, 70000), np.complex64)
    separate(bench.write_sigmf("rec", np.hstack([quiet, antennas])))
    assert worst_sinr_by_any_path_db(streams()[:, 70000:], truth) > 20


@pytest.mark.parametrize("samples_per_symbol", [1, 1.4, 2])
def test_a_lone_8psk_signal_that_fills_its_channel_is_one_transmitter(samples_per_symbol):
    _, truth = simulate("--antennas", 5, "--sources", 1, "--modulation", "8psk",
                        "--samples-per-symbol", samples_per_symbol)
    separate("scene")
    assert len(streams()) == len(metadata()["annotations"]) == 1
    assert true_sinr_db(streams(), truth)[0] > 25


def test_a_lone_8psk_signal_that_fills_the_selected_channel_is_one_transmitter():
    simulate("--antennas", 5, "--sources", 1, "--modulation", "8psk", "--samples", 400000,
             "--samples-per-symbol", 10, "--carrier-offset", "200k")
    separate("scene", "--offset", "200k", "--bandwidth", "100k")
    assert len(streams()) == 1 and metadata()["annotations"][0]["bca:locked_share"] > 0.95


def test_an_offset_of_about_a_symbol_makes_no_further_transmitter():
    simulate("--samples-per-symbol", 32, "--delay", "0,0,40,0")
    assert "offsets of 0, 0, 40, 0" in separate("scene")
    assert len(streams()) == 2


def test_dependent_component_analysis_takes_unbounded_real_sources():
    sources = np.random.default_rng(4).laplace(size=(2, 8192))
    name = bench.write_sigmf("rec", [[1, 0.6], [-0.4, 1]] @ sources, "rf32_le")
    separate(name, "--method", "dca", "--contrast", "entropy", "--block-length", 8192)
    assert min(true_sinr_db(streams(), sources)) > 20


def test_a_burst_scene_has_its_truth_annotated_and_looks_bursty():
    _, truth = simulate(*SHIPS, "--burst-load", 0.3)
    on_air = np.zeros(truth.shape[1], bool)
    for sent in metadata("scene_truth/source1")["annotations"]:
        on_air[sent["core:sample_start"]:][:sent["core:sample_count"]] = True
    assert 0.1 < on_air.mean() < 0.5
    np.testing.assert_array_equal(on_air, truth[1] != 0)
    assert "looks bursty\n" in gr_bca("info", "scene")
    assert "--bursts" not in separate("scene")
    plain = contents("out")
    separate("scene", "--bursts", "--force")
    assert contents("out") == plain


def test_hundreds_of_bursts_are_each_annotated_with_a_true_sinr_and_fit_a_short_table():
    _, truth = simulate(*SHIPS, "--samples", 300000)
    printed = separate("scene")
    assert len(re.findall(r"source\d +\d+ times", printed)) == 2 and printed.count("\n") < 10
    outputs, errors = streams(), []
    assert outputs.shape == truth.shape
    for k, output in enumerate(outputs):
        for burst in metadata(f"out/source{k}")["annotations"]:
            span = slice(start := burst["core:sample_start"], start + burst["core:sample_count"])
            if abs(burst["core:sample_count"] - 1280) <= 3 and burst["bca:sinr_db"] > 12:
                sent = [row for row in truth[:, span] if row.any()]
                errors.append(burst["bca:sinr_db"] - max(true_sinr_db([output[span]], sent)))
    sent = sum(len(metadata(f"scene_truth/source{k}")["annotations"]) for k in range(2))
    assert 200 < sent and 0.9 * sent < len(errors) <= sent
    assert np.quantile(np.abs(errors), 0.9) < 1.5


def test_info_tells_what_a_capture_holds():
    antennas, _ = simulate("--antennas", 5, "--samples-per-symbol", 20, "--carrier-offset", "200k",
                           "--delay", "0,0,500,0,0", "--snr", 15)
    antennas /= 10 * antennas[0].std()
    antennas[0] += 0.011
    antennas[4] = 0
    printed = gr_bca("info", bench.write_sigmf("rec", antennas, "ci16_le"))
    for fact in (r"channels +5", r"100000 samples, 0.0416667 s", r"433.92 MHz", bench.DATETIME,
                 r"\n0 +-20.0 +-39.\d +0 % +0\n", r"\n2 .* 500\n", r"\n4 .* dead\n",
                 r"\n1 +4(79|80|81)\S* kHz +(19|20)\S+ kHz", r"eigenvalues( +\S+){5} dBFS",
                 r"delay spread +0 samples", r"transmitters +likely 2\n"):
        assert re.search(fact, printed), printed
    assert "bursty" not in printed


def test_a_scan_is_advised_for_neighbours_but_not_for_a_collision():
    simulate("--samples-per-symbol", 8, "--carrier-offset", "-200k,200k", "--samples", 30000)
    assert "2 occupied channels" in separate("scene")
    simulate("--antennas", 2, "--modulation", "16qam,ofdm", "--power", "0,10",
             "--samples-per-symbol", "4,1.2", "--force")
    assert "occupied channels" not in separate("scene", "--force")


def test_broken_antennas_are_named():
    antennas, _ = simulate("--antennas", 7, "--samples", 20000)
    antennas[1], antennas[3], antennas[4] = antennas[1].conj(), antennas[0], np.nan
    capture = bench.write_sigmf("rec", antennas, "cf32_le")
    printed = gr_bca("info", capture)
    for row in (r"\n0 .* 0\n", r"\n1 .* I and Q swapped\n", r"\n3 .* copy of channel 0\n",
                r"\n4 .* dead, 100 % not finite\n"):
        assert re.search(row, printed), printed
    assert re.findall(r"note: antenna (\d)", separate(capture)) == ["1", "3", "4"]


def test_info_shows_clipping_and_echoes():
    simulate("--clip", 1.5, "--samples", 30000)
    assert re.search(r"\d\.\d %", gr_bca("info", "scene"))
    simulate("--echo", "3:-6", "--samples", 30000, "--force")
    assert re.search(r"delay spread +3 samples", gr_bca("info", "scene"))


def test_nothing_is_overwritten_without_force_and_nothing_stale_is_left_with_it():
    simulate("--sources", 3, "--samples", 5000)
    assert "--force" in gr_bca("simulate", "--output", "scene", status=1)
    separate("scene")
    before = streams()
    Path("out/notes.txt").write_text("mine")
    assert "--force" in separate("scene", "--sources", 1, status=1)
    separate("scene", "--force", "--alpha", 2, status=2)
    separate("scene", "--force", "--bandwidth", "9G", status=2)
    np.testing.assert_array_equal(streams(), before)
    separate("scene", "--sources", 1, "--force")
    assert len(list(Path("out").glob("*.sigmf-data"))) == 1 and Path("out/notes.txt").exists()


def test_not_even_force_overwrites_an_input():
    simulate("--samples", 5000)
    separate("scene")
    before = streams()
    Path("link").symlink_to("out")
    assert "is an input" in separate("link", "--force", status=1)
    with open("out/source0.sigmf-data") as data:
        assert "is an input" in gr_bca(*FROM_PIPE[1:], "--force", stdin=data, status=1)
    np.testing.assert_array_equal(streams(), before)


def limiting(what, limit):
    return lambda: resource.setrlimit(what, (limit, limit))


def test_running_out_of_room_is_an_error():
    simulate("--samples", 400000, "--antennas", 2)
    limit = 2 << 20  # above the size of GNU Radio's buffers, which are files too
    printed = separate("scene", status=1, preexec_fn=limiting(resource.RLIMIT_FSIZE, limit))
    assert re.search(r"source\d.sigmf-data: File too large; the output is incomplete", printed)
    assert 0 < streams().shape[1] <= limit // 8


def contents(folder):
    return {name: name.is_dir() or name.read_bytes() for name in Path(folder).rglob("*")}


@pytest.mark.parametrize("words", ["separate scene --output out", "simulate --output scene"])
def test_a_forced_run_that_fails_keeps_the_earlier_output(words):
    simulate("--samples", 400000, "--antennas", 2)
    separate("scene", "--sources", 1)
    before, limit = contents("."), 2 << 20
    more = ["--samples", 400000] if "simulate" in words else []
    assert "File too large" in gr_bca(*words.split(), *more, "--force", status=1,
                                      preexec_fn=limiting(resource.RLIMIT_FSIZE, limit))
    assert contents(".") == before


@pytest.mark.parametrize("redirection, status", [
    (">&-", 1), (">/dev/full", 1), ("", 1), (">/dev/null 2>&-", 0), (">/dev/null 2>/dev/full", 0),
    ("<&- >&- 2>&-", 1),
], ids=["closed", "full", "broken pipe", "errors closed", "errors full", "all closed"])
def test_a_failing_standard_stream_does_not_harm_the_files(redirection, status):
    simulate("--samples", 9000, "--delay", "0,0,0,50")
    assert "note:" in separate("scene")
    expected = contents("out")
    separate("scene", "--sources", 1, "--force")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(f"gr_bca separate scene --output out --force {redirection}", shell=True,
                          stdout=writer, timeout=bench.TIMEOUT)
    os.close(writer)
    assert done.returncode == status and contents("out") == expected


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="ASan needs terabytes of address space")
def test_running_out_of_memory_at_any_stage_is_an_error():
    simulate("--samples", 1 << 20)
    failures = []
    for limit in range(300 << 20, 4 << 30, 50 << 20):
        printed = separate("scene", "--block-length", 1 << 20, "--force",
                           status=(0, 1), preexec_fn=limiting(resource.RLIMIT_AS, limit))
        if "Wrote" in printed:
            break
        failures.append(printed)
    assert streams().shape == (2, 1 << 20)
    assert any("out of memory; the" in printed for printed in failures), failures


def wait_for(condition):
    deadline = time.monotonic() + bench.TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_after_ctrl_c_on_a_silent_pipe_what_was_written_is_valid():
    antennas, truth = bench.qpsk_mixture(length=100000)
    with subprocess.Popen(FROM_PIPE, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(antennas.T.tobytes())
        process.stdin.flush()
        wait_for(Path("out/source1.sigmf-meta").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(bench.TIMEOUT) == 1 and b"interrupted" in process.stderr.read()
    outputs = streams()
    assert min(true_sinr_db(outputs, truth[:, :outputs.shape[1]])) > 15
    assert metadata()["annotations"][0]["core:sample_count"] == outputs.shape[1]


def test_a_terminal_sees_the_time_left():
    with open("long.cs8", "wb") as sparse:
        sparse.truncate(1 << 38)
    terminal, far_end = pty.openpty()
    words = ["gr_bca", "separate", "long.cs8", "--channels", "2", "--output", "out"]
    with subprocess.Popen(words, stderr=far_end) as process:
        os.close(far_end)
        shown = os.read(terminal, 1000)
        process.terminate()
    assert re.search(rb"\d+ % at .*S/s, \d+:\d\d left", shown)


def test_memory_does_not_grow_with_the_capture():
    def high_water_kib(process):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1])

    megabyte = bytes(1 << 20)
    with subprocess.Popen(FROM_PIPE, stdin=subprocess.PIPE) as process:
        marks = []
        for count in (30, 200):
            process.stdin.writelines([megabyte] * count)
            marks.append(high_water_kib(process))
    assert process.returncode == 3
    if "ASAN_OPTIONS" not in os.environ:  # its quarantine holds on to what is freed
        assert marks[1] - marks[0] < 10000


@pytest.mark.parametrize("words, cause", [
    ("", "Usage"),
    ("split", "'split' is not"),
    ("separate scene", "--output"),
    ("separate --output out", "INPUT"),
    ("separate scene --output --force", "--output: its value is missing"),
    ("separate scene -o --bursts", "--output: its value is missing"),
    ("separate scene --output -", "needs --port"),
    ("separate scene --output - --port 4", "4 sources from 0"),
    ("separate scene --output - --port 0 --output-format wav", "cu8"),
    ("separate scene --output out --port 0", "need --output -"),
    ("simulate --output -", "cannot be a pipe"),
    ("simulate --output out/.", "needs a name"),
    ("simulate --output out/..", "needs a name"),
    ("separate scene --out out", "--out"),
    ("separate scene --output out --sources 5", "4 channels"),
    ("separate scene --output out --sources 1.5", "--sources: must be a whole number"),
    ("separate scene --output out --offset 1k", "needs --bandwidth"),
    ("separate scene --output out --offset 433M --bandwidth 1k", "within 500 kHz"),
    ("separate scene --output out --format mp3", "mp3"),
    ("separate scene --output out --method dca", "real samples"),
    ("separate scene --output out --beta 3", "--method dca"),
    ("separate scene --output out --taps 100", "taps must be"),
    ("simulate --output out --modulation morse", "qpsk"),
    ("simulate --output out --sources 3 --power 0,1", "2 values, for 3"),
    ("simulate --output out stray", "stray"),
])
def test_wrong_usage_gives_status_2_and_the_cause(words, cause):
    simulate("--samples", 100)
    assert cause in gr_bca(*words.split(), status=2)
    assert not list(Path().glob("out*"))


def test_help_takes_a_command():
    assert gr_bca("help", "info") == gr_bca("info", "--help")


def test_the_examples_in_the_help_of_simulate_run():
    examples = gr_bca("simulate", "--help").split("Examples:\n")[1].replace("\\\n", "")
    for example in examples.splitlines():
        assert "Wrote" in gr_bca(*example.split()[1:], "--samples", 3000, "--force")
