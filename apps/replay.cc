// SPDX-License-Identifier: GPL-3.0-or-later
#include "replay.h"

#include "progress.h"
#include "text.h"

#include <future>

namespace gr::bca::cli {
namespace {

//! Four times GNU Radio's own: fewer thread switches and system calls, yet still within the cache.
constexpr long buffer_samples = 1 << 15;

} // namespace

void connect_in_turn(gr::top_block& graph, std::vector<gr::block_sptr> chain)
{
    chain.erase(std::remove(chain.begin(), chain.end(), nullptr), chain.end());
    for (std::size_t k = 0; k + 1 < chain.size(); ++k) {
        for (int port = 0; port < chain[k]->output_signature()->max_streams(); ++port) {
            chain[k]->set_min_output_buffer(port, buffer_samples);
            graph.connect(chain[k], port, chain[k + 1], port);
        }
    }
}

template <typename Sample>
replay<Sample>::replay(const input& from, std::size_t padding)
    : d_source(
          gnuradio::make_block_sptr<capture_source_impl<Sample>>(from.reader(), false, padding)),
      d_shifts(std::make_shared<std::vector<std::string>>())
{
    // The reader has removed the offsets at the start; this follows channels that slip later.
    if (from.source().is_complex() && from.options().max_offset > 0) {
        d_aligner = aligner_cc::make(from.source().channels(), from.options().max_offset);
        d_aligner->set_shift_handler(
            [notes = d_shifts](const std::string& note) { notes->push_back(note); });
    }
}

template <typename Sample>
gr::top_block_sptr replay<Sample>::start_graph() const
{
    // If the scheduler caught an exception, it would end one thread and leave the rest waiting.
    gr::top_block_sptr graph = gr::make_top_block("gr_bca", /*catch_exceptions=*/false);
    connect_in_turn(*graph, { d_source, d_aligner });
    return graph;
}

template <typename Sample>
gr::block_sptr replay<Sample>::antennas() const
{
    return d_aligner ? gr::block_sptr(d_aligner) : d_source;
}

// An interruption ends the source, not the flowgraph, so that every sample read is also written.
template <typename Sample>
void replay<Sample>::run(gr::top_block& graph, const char* label) const
{
    {
        progress line(d_source->length(), label);
        graph.start();
        auto ended = std::async(std::launch::async, [&] { graph.wait(); });
        while (ended.wait_for(progress::interval) != std::future_status::ready) {
            line.show(d_source->position());
            if (interrupted()) {
                d_source->finish();
            }
        }
    }
    for (const std::string& shift : *d_shifts) {
        complain("note: " + shift);
    }
}

template <typename Sample>
std::string replay<Sample>::error() const
{
    return d_source->error().empty() && d_aligner ? d_aligner->error() : d_source->error();
}

template class replay<gr_complex>;
template class replay<float>;

} // namespace gr::bca::cli
