// SPDX-License-Identifier: GPL-3.0-or-later
#include "flowgraph.h"

#include "blocks/capture_sink_impl.h"
#include "pipe_sink.h"
#include "progress.h"
#include "replay.h"
#include "text.h"

#include <fmt/format.h>
#include <gnuradio/bca/channel_selector_cc.h>
#include <gnuradio/bca/dca_separator_ff.h>
#include <gnuradio/bca/separator_cc.h>
#include <gnuradio/bca/separator_ff.h>

namespace gr::bca::cli {
namespace {

channel_selector_cc::sptr make_selector(const input& from)
{
    const input_options& options = from.options();
    return options.bandwidth
               ? channel_selector_cc::make(from.source().channels(), *from.source().sample_rate,
                                           options.offset, *options.bandwidth,
                                           from.selector_removes_dc())
               : nullptr;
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

//! The blocks before the sink.
template <typename Sample>
class chain
{
public:
    // Zeros push the last samples through the separator's delay, and the sink drops as many.
    chain(const input& from, const separator_settings& settings)
        : d_selector(make_selector(from)),
          d_separator(make_separator(from.source().is_complex(), settings)),
          d_replay(from, delay() * decimation())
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
        const auto graph = d_replay.start_graph();
        connect_in_turn(*graph, { d_replay.antennas(), d_selector, d_separator, sink });
        if (symbols != nullptr) {
            symbols->connect(*graph, d_selector ? d_selector : d_replay.antennas());
        }
        d_replay.run(*graph);
        for (const std::string& error :
             { d_replay.error(), d_selector ? d_selector->error() : "", d_separator->error(),
               sink->error(), symbols ? symbols->error() : "" }) {
            if (!error.empty()) {
                throw std::runtime_error(error + "; " + consequence);
            }
        }
    }

private:
    channel_selector_cc::sptr d_selector;
    std::shared_ptr<separator_block> d_separator;
    replay<Sample> d_replay;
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
