// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/symbol_file.h"

#include "capture/error.h"

#include <fmt/format.h>

#include <cmath>

namespace gr::bca::capture {
namespace {

constexpr std::size_t symbol_bytes = sizeof(std::complex<float>);

} // namespace

symbol_file::~symbol_file()
{
    std::error_code ignored;
    std::filesystem::remove(d_data.name(), ignored);
}

void symbol_file::start_block(const symbol_run& block, bool new_source)
{
    const double symbols_since =
        (block.facts.input_offset - d_block.facts.input_offset) * d_block.facts.symbol_rate;
    const bool follows_on =
        !d_runs.empty() && !new_source && block.facts.modulation == d_block.facts.modulation &&
        std::abs(symbols_since - static_cast<double>(d_length - d_block.start)) < 1;
    d_block = block;
    d_block.start = d_length;
    d_block.length = 0;
    if (!follows_on) {
        d_runs.push_back(d_block);
    }
}

void symbol_file::write(const std::complex<float>* symbols, std::size_t count)
{
    if (count == 0 || d_runs.empty()) {
        return;
    }
    d_data.write(d_length * symbol_bytes, symbols, count * symbol_bytes);
    d_length += count;
    symbol_run& run = d_runs.back();
    run.length += count;
    const double share = static_cast<double>(count) / static_cast<double>(run.length);
    const auto average = [=](double& mean, double value) { mean += share * (value - mean); };
    average(run.facts.symbol_rate, d_block.facts.symbol_rate);
    average(run.facts.carrier, d_block.facts.carrier);
    average(run.sinr_db, d_block.sinr_db);
    average(run.locked_share, d_block.locked_share);
}

const symbol_run& symbol_file::main_run() const
{
    const auto worth = [](const symbol_run& run) {
        return std::pair(run.locked_share * static_cast<double>(run.length), run.length);
    };
    return *std::max_element(d_runs.begin(), d_runs.end(),
                             [&](const auto& a, const auto& b) { return worth(a) < worth(b); });
}

std::vector<std::complex<float>> symbol_file::read(const symbol_run& run, std::size_t most) const
{
    std::vector<std::complex<float>> symbols(std::min<std::uint64_t>(run.length, most));
    file::open(d_data.name())
        .read(run.start * symbol_bytes, symbols.data(), symbols.size() * symbol_bytes);
    return symbols;
}

void symbol_file::finish(const path& stem, const recording& input)
{
    const symbol_facts& facts = main_run().facts;
    sigmf_metadata metadata;
    metadata.type = datatype{ /*is_complex=*/true };
    metadata.symbols = facts;
    metadata.description = "Soft symbols, " + facts.modulation;
    if (input.sample_rate && *input.sample_rate * facts.symbol_rate >= lowest_sample_rate) {
        metadata.sample_rate = *input.sample_rate * facts.symbol_rate;
    }
    for (const symbol_run& run : d_runs) {
        const auto first = static_cast<std::uint64_t>(std::max(run.facts.input_offset, 0.0));
        const segment& tuned = *piece_at(input.segments, first);
        segment& own = metadata.segments.emplace_back();
        own.start = run.start;
        if (tuned.frequency && input.sample_rate) {
            own.frequency = *tuned.frequency + run.facts.carrier * *input.sample_rate;
        }
        metadata.annotations.push_back({ run.start, run.length, run.facts.modulation,
                                         fmt::format("MER {:.1f} dB", run.sinr_db), run.sinr_db,
                                         run.locked_share, run.facts });
    }
    d_data.check_written();
    const path data_name = stem.string() + data_suffix;
    std::error_code failure;
    std::filesystem::rename(d_data.name(), data_name, failure);
    if (failure) {
        throw file_error(data_name.string(), "cannot be made: " + failure.message());
    }
    replace_file(stem.string() + meta_suffix, format_metadata(metadata));
}

} // namespace gr::bca::capture
