// SPDX-License-Identifier: GPL-3.0-or-later
#include "scan/recordings.h"

#include "capture/error.h"

#include <fmt/format.h>

#include <fstream>

namespace gr::bca::cli {
namespace {

//! Few system calls, and little memory.
constexpr std::size_t chunk_bytes = 1 << 18;

void copy_samples(const capture::file& from,
                  const capture::file& to,
                  const capture::transmission& part)
{
    const std::uint64_t end = part.end * sizeof(sample);
    for (std::uint64_t at = part.start * sizeof(sample); at < end; at += chunk_bytes) {
        const std::string bytes = from.read(at, std::min<std::uint64_t>(chunk_bytes, end - at));
        to.write(at, bytes.data(), bytes.size());
    }
}

capture::sigmf_stream
write_source(const transmitter& one, const capture::output_names& names, std::size_t number)
{
    const channel_chain& chain = *one.chain;
    const std::string stem = (names.folder / names.stream(number)).string();
    capture::sigmf_metadata metadata;
    const capture::file data = capture::file::create(stem + capture::data_suffix);
    for (const std::size_t part : one.heard.parts) {
        const port_use& use = chain.uses()[part];
        copy_samples(capture::file::open(chain.data_file(use.port)), data, use.whole);
        for (const capture::transmission& piece : use.transmissions) {
            metadata.annotations.push_back(capture::to_annotation(piece));
        }
    }
    data.resize(chain.files().length() * sizeof(sample));
    data.check_written();

    std::sort(metadata.annotations.begin(), metadata.annotations.end(),
              [](auto& a, auto& b) { return a.start < b.start; });
    metadata.type = capture::datatype{ /*is_complex=*/true };
    metadata.sample_rate = chain.sample_rate();
    metadata.segments = chain.files().written().segments;
    metadata.collection = names.collection;
    metadata.description = fmt::format("A transmitter in the channel --offset {} --bandwidth {}",
                                       chain.plan().offset, chain.plan().bandwidth);
    const std::string text = capture::format_metadata(metadata);
    capture::replace_file(stem + capture::meta_suffix, text);
    return { names.stream(number), capture::sha512(text) };
}

void write_symbols(const transmitter& one, const capture::path& stem)
{
    capture::symbol_file joined(stem.string() + ".part");
    for (auto [file, run] : one.symbols) {
        joined.start_block(run, /*new_source=*/true);
        while (run.length > 0) {
            const std::vector<sample> symbols = file->read(run, chunk_bytes / sizeof(sample));
            joined.write(symbols.data(), symbols.size());
            run.start += symbols.size();
            run.length -= symbols.size();
        }
    }
    joined.finish(stem, one.chain->files().written());
}

//! The source that a port carries from a sample on.
using port_history = std::map<std::uint64_t, std::optional<std::size_t>>;

//! Copies the rows of a channel's own log, with the number of the source in place of the port.
void copy_log(const channel_chain& chain, std::map<int, port_history>& ports, std::ostream& log)
{
    std::ifstream rows(chain.log_file());
    std::string rest;
    std::getline(rows, rest);
    std::map<int, std::optional<std::size_t>> last;
    std::uint64_t position = 0;
    int port = 0;
    for (char comma = 0; rows >> position >> comma >> port >> rest;) {
        const auto after = ports[port].upper_bound(position);
        const auto source = after == ports[port].begin() ? std::nullopt : std::prev(after)->second;
        if (const auto before = std::exchange(last[port], source); before && before != source) {
            log << fmt::format("{},{},{:.2f},0\n", position, *before, lowest_sinr_db);
        }
        if (source) {
            log << position << ',' << *source << rest << '\n';
        }
    }
    if (!rows.eof()) {
        throw capture::file_error(chain.log_file().string(), "cannot be read");
    }
}

void write_log(const std::vector<transmitter>& transmitters, const capture::path& name)
{
    std::map<const channel_chain*, std::map<int, port_history>> histories;
    for (std::size_t number = 0; number < transmitters.size(); ++number) {
        const transmitter& one = transmitters[number];
        for (const std::size_t part : one.heard.parts) {
            const port_use& use = one.chain->uses()[part];
            port_history& history = histories[one.chain][use.port];
            history[use.whole.start] = number;
            history.try_emplace(use.whole.end);
        }
    }
    std::ofstream log(name);
    log << capture::block_log::header;
    for (const transmitter& one : transmitters) {
        if (auto history = histories.extract(one.chain)) {
            copy_log(*one.chain, history.mapped(), log);
        }
    }
    log.close();
    if (!log) {
        throw capture::file_error(name.string(), std::generic_category().message(errno));
    }
}

} // namespace

void write_recordings(const std::vector<transmitter>& transmitters, const capture::path& folder)
{
    const auto names = capture::output_names::of_transmitters(folder);
    std::vector<capture::sigmf_stream> streams;
    for (std::size_t number = 0; number < transmitters.size(); ++number) {
        streams.push_back(write_source(transmitters[number], names, number));
        if (!transmitters[number].symbols.empty()) {
            write_symbols(transmitters[number],
                          folder / (names.symbols_prefix + std::to_string(number)));
        }
    }
    write_log(transmitters, folder / names.log);
    capture::replace_file(folder / (names.collection + capture::collection_suffix),
                          capture::format_collection({ streams, {}, /*independent=*/true }));
}

} // namespace gr::bca::cli
