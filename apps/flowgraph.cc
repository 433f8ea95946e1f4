// SPDX-License-Identifier: GPL-3.0-or-later
#include "flowgraph.h"

#include "blocks/capture_sink_impl.h"
#include "blocks/capture_source_impl.h"
#include "pipe_sink.h"
#include "progress.h"
#include "text.h"

#include <fmt/format.h>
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
    // If the scheduler caught an exception, it would end one thread and leave the rest waiting.
    const gr::top_block_sptr graph = gr::make_top_block("gr_bca", /*catch_exceptions=*/false);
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

//! The blocks before the sink.
template <typename Sample>
class chain
{
public:
    // Zeros push the last samples through the separator's delay, and the sink drops as many.
    chain(const input& from, const separator_settings& settings)
        : d_aligner(make_aligner(from, *d_shifts)), d_selector(make_selector(from)),
          d_separator(make_separator(from.source().is_complex(), settings)),
          d_source(gnuradio::make_block_sptr<capture_source_impl<Sample>>(
              from.reader(), false, delay() * decimation()))
    {
    }

    int delay() const { return d_separator->delay(); }
    std::size_t decimation() const { return d_selector ? d_selector->decimation() : 1; }

    //! Throws the first block's failure, followed by what it means for the user.
    template <typename Sink>
    void run_into(const std::shared_ptr<Sink>& sink,
                  const char* consequence,
                  const symbol_recorder* symbols = nullptr) const
    {
        const auto graph = connect_in_turn({ d_source, d_aligner, d_selector, d_separator, sink });
        if (symbols != nullptr) {
            const gr::block_sptr aligned = d_aligner ? gr::block_sptr(d_aligner) : d_source;
            symbols->connect(*graph, d_selector ? d_selector : aligned);
        }
        run_to_end(*graph, *d_source);
        for (const std::string& shift : *d_shifts) {
            complain("note: " + shift);
        }
        for (const std::string& error :
             { d_source->error(), d_aligner ? d_aligner->error() : "",
               d_selector ? d_selector->error() : "", d_separator->error(), sink->error(),
               symbols ? symbols->error() : "" }) {
            if (!error.empty()) {
                throw std::runtime_error(error + "; " + consequence);
            }
        }
    }

private:
    std::unique_ptr<std::vector<std::string>> d_shifts =
        std::make_unique<std::vector<std::string>>();
    aligner_cc::sptr d_aligner;
    channel_selector_cc::sptr d_selector;
    std::shared_ptr<separator_block> d_separator;
    std::shared_ptr<capture_source_impl<Sample>> d_source;
};

template <typename Sample>
separation run(const input& from,
               const separator_settings& settings,
               capture_sink_settings output,
               bool with_symbols)
{
    const chain<Sample> blocks(from, settings);
    output.delay = blocks.delay();
    // Last, so that nothing is made if a setting is refused.
    catch_interruptions();
    const auto sink = gnuradio::make_block_sptr<capture_sink_impl<Sample>>(output);
    capture::writer& files = sink->writer();
    std::optional<symbol_recorder> symbols;
    if (with_symbols) {
        symbols.emplace(settings, files.place().folder());
    }
    blocks.run_into(sink,
                    files.place().is_pending() ? "the earlier output is kept"
                                               : "the output is incomplete",
                    symbols ? &*symbols : nullptr);
    separation result{ files.length(), files.written().sample_rate, files.sources() };
    if (symbols) {
        result.symbols = symbols->finish(files);
    }
    files.place().publish();
    return result;
}

} // namespace

separation run_flowgraph(const input& from,
                         const separator_settings& settings,
                         const capture::output_names& names,
                         const separate_options& options)
{
    capture_sink_settings output{ names, settings.num_outputs };
    output.overwrite = options.force;
    output.publish = false;
    return from.source().is_complex() ? run<gr_complex>(from, settings, output, options.symbols)
                                      : run<float>(from, settings, output, false);
}

bool run_into_pipe(const input& from,
                   const separator_settings& settings,
                   const separate_options& options,
                   std::FILE* pipe)
{
    const chain<gr_complex> blocks(from, settings);
    const auto rate = from.source().sample_rate;
    // In plain hertz, for the decoder's command line.
    say(fmt::format(
        "Streaming source{}{}", options.port.value(),
        rate ? fmt::format(" at {:.9g} S/s", *rate / static_cast<double>(blocks.decimation()))
             : ""));
    catch_interruptions();
    const auto sink =
        gnuradio::make_block_sptr<pipe_sink>(pipe, options, settings.num_outputs, blocks.delay());
    blocks.run_into(sink, "the output is incomplete");
    return sink->was_locked();
}

} // namespace gr::bca::cli
