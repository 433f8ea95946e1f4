// SPDX-License-Identifier: GPL-3.0-or-later
#include "flowgraph.h"

#include "blocks/capture_sink_impl.h"
#include "blocks/capture_source_impl.h"
#include "progress.h"
#include "text.h"

#include <gnuradio/bca/channel_selector_cc.h>
#include <gnuradio/bca/dca_separator_ff.h>
#include <gnuradio/bca/separator_cc.h>
#include <gnuradio/bca/separator_ff.h>
#include <gnuradio/top_block.h>

#include <future>

namespace gr::bca::cli {
namespace {

//! Four times GNU Radio's own: fewer thread switches and system calls, yet still within the cache.
constexpr long buffer_samples = 1 << 15;

channel_selector_cc::sptr make_selector(const input& from)
{
    const input_options& options = from.options();
    return options.bandwidth
               ? channel_selector_cc::make(from.source().channels(), *from.source().sample_rate,
                                           options.offset, *options.bandwidth,
                                           from.selector_removes_dc())
               : nullptr;
}

//! The reader has removed the offsets at the start; this follows channels that slip later.
aligner_cc::sptr make_aligner(const input& from, std::vector<std::string>& notes)
{
    if (!from.source().is_complex() || from.options().max_offset == 0) {
        return nullptr;
    }
    auto aligner = aligner_cc::make(from.source().channels(), from.options().max_offset);
    aligner->set_shift_handler([&notes](const std::string& note) { notes.push_back(note); });
    return aligner;
}

std::shared_ptr<separator_block> make_separator(bool is_complex, const separator_settings& s)
{
    if (is_complex) {
        return separator_cc::make(s.num_inputs, s.num_outputs, s.block_length, s.objective, s.alpha,
                                  s.refine, s.remove_dc, s.taps, s.bursts);
    }
    if (s.method == method::DCA) {
        return dca_separator_ff::make(s.num_inputs, s.num_outputs, s.block_length, s.contrast,
                                      s.beta);
    }
    return separator_ff::make(s.num_inputs, s.num_outputs, s.block_length, s.objective, s.alpha,
                              s.refine);
}

gr::top_block_sptr connect_in_turn(std::vector<gr::block_sptr> chain)
{
    chain.erase(std::remove(chain.begin(), chain.end(), nullptr), chain.end());
    const gr::top_block_sptr graph = gr::make_top_block("gr_bca");
    for (std::size_t k = 0; k + 1 < chain.size(); ++k) {
        for (int port = 0; port < chain[k]->output_signature()->max_streams(); ++port) {
            chain[k]->set_min_output_buffer(port, buffer_samples);
            graph->connect(chain[k], port, chain[k + 1], port);
        }
    }
    return graph;
}

//! An interruption ends the source, not the flowgraph, so that every sample read is also written.
template <typename Source>
void run_to_end(gr::top_block& graph, Source& source)
{
    progress line(source.length());
    graph.start();
    auto ended = std::async(std::launch::async, [&] { graph.wait(); });
    while (ended.wait_for(progress::interval) != std::future_status::ready) {
        line.show(source.position());
        if (interrupted()) {
            source.finish();
        }
    }
}

template <typename Sample>
separation run(const input& from, const separator_settings& settings, capture_sink_settings output)
{
    std::vector<std::string> shifts;
    const auto aligner = make_aligner(from, shifts);
    const auto selector = make_selector(from);
    const auto separator = make_separator(from.source().is_complex(), settings);

    // Zeros push the last samples through the separator's delay, and the sink drops as many.
    output.delay = separator->delay();
    const auto source = gnuradio::make_block_sptr<capture_source_impl<Sample>>(
        from.reader(), false, output.delay * (selector ? selector->decimation() : 1));
    // Last, so that nothing is removed or made if a setting is refused.
    catch_interruptions();
    const auto sink = gnuradio::make_block_sptr<capture_sink_impl<Sample>>(output);

    run_to_end(*connect_in_turn({ source, aligner, selector, separator, sink }), *source);
    for (const std::string& shift : shifts) {
        complain("note: " + shift);
    }
    for (const std::string& error : { source->error(), sink->error() }) {
        if (!error.empty()) {
            throw std::runtime_error(error + "; the output is incomplete");
        }
    }
    const capture::writer& files = sink->writer();
    return { files.length(), files.written().sample_rate, files.sources() };
}

} // namespace

separation run_flowgraph(const input& from,
                         const separator_settings& settings,
                         const capture::output_names& names,
                         bool overwrite)
{
    capture_sink_settings output{ names, settings.num_outputs };
    output.overwrite = overwrite;
    return from.source().is_complex() ? run<gr_complex>(from, settings, output)
                                      : run<float>(from, settings, output);
}

} // namespace gr::bca::cli
