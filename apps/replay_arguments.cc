// SPDX-License-Identifier: GPL-3.0-or-later
// The options of the commands that read a capture.
#include "arguments.h"
#include "frontend/offsets.h"
#include "option_table.h"

#include <fmt/format.h>

namespace gr::bca::cli {
namespace {

using text = const std::string&;

constexpr auto separate_usage = R"(Usage: gr_bca separate INPUT... --output DIR [options]
       gr_bca separate INPUT... --output - --port K [options]

Separates the transmitters in an array capture. DIR gets a SigMF recording of
each (source0, source1, ...) and their SINR over time (sinr.csv). With
--output -, source K alone goes to the standard output. The exit status is 3 if
no transmitter was found.

INPUT is SigMF (any of its files, its stem or its folder), Heimdall frames, WAV,
.npy, file meta sink or headerless files, or - for an interleaved pipe.
)";

constexpr auto separate_examples = R"(  gr_bca separate capture.sigmf-meta --output out
  gr_bca separate capture.sigmf-meta --output out --symbols
  gr_bca separate kraken.sigmf --output out --offset -300k --bandwidth 100k
  gr_bca separate ch*.dat --format sc16 --sample-rate 2M --output out
  gr_bca separate rec_*.iqf --output out
  zstdcat rx.zst | gr_bca separate - --format sc16 --channels 2 --output out
  gr_bca separate rx -o - --port 0 --output-format cu8 | rtl_433 -r cu8:-
)";

constexpr auto scan_usage = R"(Usage: gr_bca scan INPUT... --output DIR [options]

Finds the occupied channels of a capture, separates each, and demodulates what
is QAM or PSK. DIR gets a SigMF recording of each transmitter (source0, ...),
its symbols (symbols0, ...) and a table of all (transmitters.csv). --offset and
--bandwidth limit the search to a part of the band. The exit status is 3 if no
transmitter was found.

INPUT is as for separate, but no pipe. ARRAY is circle:RADIUS, line:SPACING or a
file with an x,y line for each antenna, in metres. Bearings count anticlockwise
from the x axis, on which antenna 0 of a circle lies and along which a line runs.
)";

constexpr auto scan_examples = R"(  gr_bca scan kraken.sigmf --output out
  gr_bca scan capture.sigmf-meta --output out --array circle:0.2
  gr_bca scan ch*.dat --format sc16 --sample-rate 2M --frequency 868M \
      --output out --array antennas.csv
)";

constexpr auto info_usage = R"(Usage: gr_bca info INPUT... [options]

Tells what a capture holds: its length, each channel's level and faults, the
occupied bands, and the likely number of transmitters. INPUT is as for separate.
)";

constexpr auto info_examples = R"(  gr_bca info capture.sigmf-meta
  gr_bca info kraken.sigmf --offset -300k --bandwidth 100k
  gr_bca info ch*.dat --format fc32
)";

void add_input_options(option_table& table, input_options& input)
{
    table.add_operands([&](text name) { input.names.push_back(name); });
    table.add("offset", "HZ", "the centre of the channel to select, from the capture's centre",
              [&](text value) { input.offset = to_number(value); });
    table.add("bandwidth", "HZ", "the width of that channel",
              [&](text value) { input.bandwidth = to_positive(value); });
    table.add(
        "max-offset", "N",
        fmt::format(
            "the most samples by which a channel may be late; 0 leaves them as they are ({})",
            input.max_offset),
        [&](text value) { input.max_offset = to_int(value, 0, frontend::largest_max_offset); });

    capture::read_settings& settings = input.settings;
    table.add_flag("ignore-times", "the channels start together, whatever their files say",
                   [&] { settings.ignore_times = true; });
    table.heading("Where the files do not say");
    table.add("format", "TYPE", "fc32, sc16, sc16q11, sc8, cu8, or any SigMF datatype",
              [&](text value) { settings.format = value; });
    table.add("channels", "N", "interleaved in one headerless file or pipe",
              [&](text value) { settings.channels = to_int(value, 1, max_inputs); });
    table.add("sample-rate", "HZ", "of the capture",
              [&](text value) { settings.sample_rate = to_positive(value); });
    table.add("frequency", "HZ", "of the capture's centre",
              [&](text value) { settings.frequency = to_number(value); });
    table.add_flag("real", "a WAV file holds real signals, not I and Q",
                   [&] { settings.real = true; });
}

void check(const input_options& input)
{
    if (input.names.empty()) {
        throw std::invalid_argument("no INPUT is named");
    }
    if (input.offset != 0 && !input.bandwidth) {
        throw std::invalid_argument("--offset needs --bandwidth");
    }
}

void add_separator_options(option_table& table, separate_options& options)
{
    separator_settings& settings = options.separator;
    table.heading("Separator");
    table.add("block-length", "N",
              fmt::format("the most samples in a block: the latency ({})", settings.block_length),
              [&](text value) {
                  settings.block_length = to_int(value, min_block_length, max_block_length);
              });
    table.add_flag("keep-dc", "keep a carrier that stands still at the capture's centre",
                   [&] { options.input.keep_dc = true; });
    table.add("taps", "N", "fix the length of each antenna's filter (0: as the echoes need)",
              [&](text value) { settings.taps = to_int(value, 0, max_coefficients); });
    table.add_flag("bursts", "changes nothing: packets are separated without it", [] {});

    table.heading("The paper's parameters, for experiments");
    table.add("objective", "NAME", "j1, j21, j22 or j2inf (j21)", [&](text value) {
        settings.objective =
            static_cast<objective>(to_choice(value, { "j1", "j21", "j22", "j2inf" }));
    });
    table.add("alpha", "X", "of the range estimate, up to 1 (0: from the data)",
              [&](text value) { settings.alpha = to_number(value); });
    table.add_flag("no-refine", "run the paper's iteration and nothing after it",
                   [&] { settings.refine = false; });

    table.heading("Real-valued recordings");
    table.add("method", "NAME", "bca for bounded sources, dca for dependent ones (bca)",
              [&](text value) {
                  settings.method = static_cast<method>(to_choice(value, { "bca", "dca" }));
              });
    table.add("contrast", "NAME", "for dca: non-gaussianity, moment or entropy (non-gaussianity)",
              [&](text value) {
                  settings.contrast = static_cast<contrast>(
                      to_choice(value, { "non-gaussianity", "moment", "entropy" }));
              });
    table.add("beta", "X", fmt::format("for dca: the order of the moment ({})", settings.beta),
              [&](text value) { settings.beta = to_number(value); });
}

//! An option that would be ignored is a misunderstanding.
void check_method(const separator_settings& given)
{
    const separator_settings usual;
    if (given.method == method::BCA &&
        (given.contrast != usual.contrast || given.beta != usual.beta)) {
        throw std::invalid_argument("--contrast and --beta need --method dca");
    }
    if (given.method == method::DCA &&
        (given.objective != usual.objective || given.alpha != usual.alpha || !given.refine)) {
        throw std::invalid_argument(
            "--objective, --alpha and --no-refine do not apply to --method dca");
    }
}

void check_output(const separate_options& options)
{
    if (options.output.empty()) {
        throw std::invalid_argument("--output is missing");
    }
    if (options.output == "-" && !options.port) {
        throw std::invalid_argument("--output - needs --port, since a pipe carries one source");
    }
    if (options.output == "-" && options.symbols) {
        throw std::invalid_argument("--symbols needs a folder as --output");
    }
    if (options.output != "-" && (options.port || options.output_format)) {
        throw std::invalid_argument("--port and --output-format need --output -");
    }
}

} // namespace

std::optional<separate_options> parse_separate(const arguments& words)
{
    separate_options options;
    option_table table;
    table.heading("Options");
    table.add("output,o", "DIR", "the folder to write to, or - for a pipe",
              [&](text value) { options.output = value; });
    table.add("port", "K", "for a pipe: the source to write",
              [&](text value) { options.port = to_int(value, 0, max_inputs - 1); });
    table.add("output-format", "TYPE", "for a pipe: cf32, cs16 or cu8 (cf32)", [&](text value) {
        options.output_format =
            static_cast<pipe_format>(to_choice(value, { "cf32", "cs16", "cu8" }));
    });
    table.add_flag("force", "replace earlier output in that folder", [&] { options.force = true; });
    table.add("sources", "N", "the most transmitters expected (as many as antennas)",
              [&](text value) { options.sources = to_int(value, 1, max_inputs); });
    table.add_flag("symbols", "also write the symbols of each QAM, PSK or APSK transmitter",
                   [&] { options.symbols = true; });
    add_input_options(table, options.input);
    add_separator_options(table, options);
    if (!table.parse(words, separate_usage, separate_examples)) {
        return std::nullopt;
    }
    check(options.input);
    check_method(options.separator);
    check_output(options);
    return options;
}

std::optional<scan_options> parse_scan(const arguments& words)
{
    constexpr int most_threads = 1024;
    scan_options options;
    option_table table;
    table.heading("Options");
    table.add("output,o", "DIR", "the folder to write to",
              [&](text value) { options.output = to_output(value); });
    table.add_flag("force", "replace earlier output in that folder", [&] { options.force = true; });
    table.add("array", "ARRAY", "where the antennas stand, for bearings (as the capture says)",
              [&](text value) { options.array = value; });
    table.add("threads", "N", "the most cores to work on (all)",
              [&](text value) { options.threads = to_int(value, 1, most_threads); });
    add_input_options(table, options.input);
    if (!table.parse(words, scan_usage, scan_examples)) {
        return std::nullopt;
    }
    check(options.input);
    if (options.output.empty()) {
        throw std::invalid_argument("--output is missing");
    }
    return options;
}

std::optional<input_options> parse_info(const arguments& words)
{
    input_options options;
    option_table table;
    table.heading("Options");
    add_input_options(table, options);
    if (!table.parse(words, info_usage, info_examples)) {
        return std::nullopt;
    }
    check(options);
    return options;
}

} // namespace gr::bca::cli
