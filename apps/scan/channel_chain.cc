// SPDX-License-Identifier: GPL-3.0-or-later
#include "scan/channel_chain.h"

#include "blocks/stream_adapter.h"
#include "replay.h"
#include "survey/extent.h"

namespace gr::bca::cli {
namespace {

//! Gives a width to 1 % of the channel's.
constexpr Index spectrum_bins = 256;
//! A long transmission is sampled in so many places, for so many samples in each.
constexpr std::uint64_t spectrum_places = 16;
constexpr std::uint64_t place_length = 4096;
//! No transmitter moves by a beam's width from one block to the next.
constexpr double least_likeness = 0.5;

separator_settings settings_for(const input& from, const channel_plan& plan)
{
    separator_settings settings = from.fitted({});
    // After a shift, DC is a tone for the selector to remove, and the centre may hold a carrier.
    settings.remove_dc = plan.offset == 0;
    return settings;
}

survey::emission describe_block(const separator<sample>& core,
                                int port,
                                const block_report& report,
                                const column_vector& gains)
{
    const std::vector<sample> response = core.response(port);
    const Index lags = static_cast<Index>(response.size()) / gains.size();
    survey::emission block;
    block.samples = static_cast<double>(report.length);
    block.sinr_db = report.ports[port].sinr_db;
    const auto columns = Eigen::MatrixXcf::Map(response.data(), gains.size(), lags);
    block.power_db = 10 * std::log10(columns.colwise().squaredNorm().maxCoeff() + 1e-300);
    block.paths.add(bearing::paths::of(response, gains), block.samples);
    block.models[core.model(port)] = block.samples;
    return block;
}

//! The first and last block of a signal that has pauses may reach into one.
capture::transmission without_pauses(capture::transmission heard, const capture::file& data)
{
    const auto length = std::min<std::uint64_t>(heard.samples, default_block_length);
    waveform first(length);
    waveform last(length);
    data.read(heard.start * sizeof(sample), first.data(), length * sizeof(sample));
    data.read((heard.end - length) * sizeof(sample), last.data(), length * sizeof(sample));
    heard.start += survey::leading_pause(first, heard.sinr_db());
    heard.end -= survey::leading_pause(last.reverse(), heard.sinr_db());
    heard.end = std::max(heard.start, heard.end);
    return heard;
}

std::vector<capture::transmission> without_calibration(const capture::transmission& whole,
                                                       const std::vector<capture::segment>& runs)
{
    std::vector<capture::transmission> pieces;
    for (auto run = capture::piece_at(runs, whole.start);
         run != runs.end() && run->start < whole.end; ++run) {
        const std::uint64_t start = std::max(run->start, whole.start);
        const std::uint64_t end =
            run + 1 == runs.end() ? whole.end : std::min(run[1].start, whole.end);
        if (run->calibration || start == end) {
            continue;
        }
        if (pieces.empty() || pieces.back().end != start) {
            pieces.push_back({ start });
        }
        const auto length = static_cast<double>(end - start);
        pieces.back() += { start, end, end - start,
                           static_cast<std::uint64_t>(std::ceil(whole.locked_share() * length)),
                           whole.sinr_db() * length };
    }
    return pieces;
}

Eigen::ArrayXd spectrum_of(const capture::file& data, std::uint64_t start, std::uint64_t end)
{
    Eigen::ArrayXd spectrum = Eigen::ArrayXd::Zero(spectrum_bins);
    const std::uint64_t step = std::max((end - start) / spectrum_places, place_length);
    for (; start < end; start += step) {
        // Zeros on either side let the windows weigh all samples alike.
        const auto length = static_cast<Index>(std::min(place_length, end - start));
        waveform piece = waveform::Zero(length + 3 * spectrum_bins / 2);
        data.read(start * sizeof(sample), &piece(spectrum_bins / 2), length * sizeof(sample));
        piece.segment(spectrum_bins / 2, length) *= tukey_window(length, 0.1);
        spectrum +=
            survey::short_time_spectrum(piece, spectrum_bins).abs2().rowwise().sum().cast<double>();
    }
    return spectrum;
}

} // namespace

channel_chain::channel_chain(const input& from,
                             const channel_plan& plan,
                             std::vector<receiver_gains> gains,
                             const capture::path& folder)
    : d_plan(plan), d_gains(std::move(gains)),
      d_names(capture::output_names::of_transmitters(folder)), d_settings(settings_for(from, plan)),
      d_selector(channel_selector_cc::make(d_settings.num_inputs,
                                           *from.source().sample_rate,
                                           plan.offset,
                                           plan.bandwidth,
                                           !d_settings.remove_dc)),
      d_separator(stream_adapter<separator_cc>::create("separator_cc", d_settings)),
      d_sink(gnuradio::make_block_sptr<capture_sink_impl<sample>>(
          capture_sink_settings{ d_names, d_settings.num_outputs })),
      d_symbols(d_settings, folder), d_present(d_settings.num_outputs),
      d_last_paths(d_settings.num_outputs)
{
    dynamic_cast<stream_adapter<separator_cc>&>(*d_separator)
        .set_observer([this](const auto&... block) { observe(block...); });
}

void channel_chain::connect(gr::top_block& graph, const gr::block_sptr& antennas) const
{
    connect_in_turn(graph, { antennas, d_selector, d_separator, d_sink });
    d_symbols.connect(graph, d_selector);
}

std::string channel_chain::error() const
{
    for (const std::string& error :
         { d_selector->error(), d_separator->error(), d_sink->error() }) {
        if (!error.empty()) {
            return error;
        }
    }
    return d_symbols.error();
}

capture::path channel_chain::data_file(int port) const
{
    return d_names.folder / (d_names.stream(port) + capture::data_suffix);
}

double channel_chain::frequency_at(std::uint64_t position) const
{
    return capture::piece_at(files().written().segments, position)
        ->frequency.value_or(d_plan.offset);
}

void channel_chain::observe(const separator<sample>& core,
                            const block_report& report,
                            std::uint64_t offset)
{
    const std::uint64_t middle = (offset + report.length / 2) * d_selector->decimation();
    const column_vector& gains = capture::piece_at(d_gains, middle)->values;
    for (int port = 0; port < d_settings.num_outputs; ++port) {
        const port_report& told = report.ports[port];
        std::optional<port_use>& use = d_present[port];
        // A keyed or noise-like signal keeps its port active through its pauses.
        const bool on_the_air = told.locked || (told.active && told.sinr_db > 0);
        const survey::emission block =
            told.locked ? describe_block(core, port, report, gains) : survey::emission{};
        const bool jumps = told.locked && use && use->heard.samples > 0 &&
                           block.paths.likeness(d_last_paths[port]) < least_likeness;
        if (!on_the_air || told.new_source || jumps) {
            end_use(use);
        }
        if (!on_the_air) {
            continue;
        }
        if (!use) {
            use = port_use{ port, { offset } };
        }
        use->whole +=
            { offset, offset + report.length, report.length, told.locked ? report.length : 0,
              told.sinr_db * static_cast<double>(report.length) };
        if (told.locked) {
            use->heard.add(block);
            d_last_paths[port] = block.paths;
        }
    }
}

void channel_chain::end_use(std::optional<port_use>& use)
{
    if (use && use->heard.samples > 0) {
        d_uses.push_back(std::move(*use));
    }
    use.reset();
}

void channel_chain::conclude()
{
    for (std::optional<port_use>& use : d_present) {
        end_use(use);
    }
    for (port_use& use : d_uses) {
        const capture::file data = capture::file::open(data_file(use.port));
        use.transmissions =
            without_calibration(without_pauses(use.whole, data), files().written().segments);
    }
    d_uses.erase(std::remove_if(d_uses.begin(), d_uses.end(),
                                [](const port_use& use) { return use.transmissions.empty(); }),
                 d_uses.end());
    for (port_use& use : d_uses) {
        measure(use);
    }
}

void channel_chain::measure(port_use& use) const
{
    const double rate = sample_rate();
    const capture::file data = capture::file::open(data_file(use.port));
    Eigen::ArrayXd spectrum = Eigen::ArrayXd::Zero(spectrum_bins);
    for (const capture::transmission& piece : use.transmissions) {
        spectrum += spectrum_of(data, piece.start, piece.end);
        use.heard.times.push_back(
            { static_cast<double>(piece.start) / rate, static_cast<double>(piece.end) / rate });
    }
    const survey::signal_band found =
        survey::find_signal(spectrum, d_plan.bandwidth / rate, use.heard.sinr_db);
    use.heard.channel_width = d_plan.bandwidth;
    use.heard.frequency = frequency_at(use.whole.start) + found.centre * rate;
    use.heard.bandwidth = found.width * rate;
}

} // namespace gr::bca::cli
