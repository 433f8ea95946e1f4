// SPDX-License-Identifier: GPL-3.0-or-later
#include "scan/calibration.h"

#include "bearing/calibration.h"
#include "excerpt.h"
#include "text.h"

#include <fmt/format.h>

namespace gr::bca::cli {
namespace {

//! Leaves some hundred samples in a channel a thousandth as wide as the capture.
constexpr std::uint64_t measured_samples = 1 << 17;

//! One vector for each channel, or none.
using measurement = std::vector<column_vector>;

std::optional<column_vector> gains_in(const survey::stretch& antennas)
{
    std::vector<const sample*> rows;
    for (const std::vector<sample>& antenna : antennas) {
        rows.push_back(antenna.data());
    }
    return bearing::common_signal_gains({ rows.data(), static_cast<Index>(rows.size()),
                                          static_cast<Index>(antennas.front().size()) });
}

//! As the signal reached the receivers: by cable in step, unless it is said to come over the air.
column_vector
arriving(const capture::spatial_facts& facts, const bearing::geometry& array, double frequency)
{
    if (facts.calibration_position) {
        return bearing::spherical_wave(array, frequency, *facts.calibration_position);
    }
    if (facts.calibration_azimuth) {
        return bearing::steering_vector(array, frequency, -*facts.calibration_azimuth);
    }
    return column_vector::Ones(static_cast<Index>(array.size()));
}

measurement measure(capture::reader& reader,
                    const capture::segment& run,
                    std::uint64_t end,
                    const std::vector<channel_plan>& channels,
                    const bearing::geometry& array)
{
    // A KrakenSDR corrects its phases during the stretch, so only its end holds for what follows.
    // The very end may already hear the antennas.
    const std::uint64_t span = std::min((end - run.start) / 2, measured_samples);
    const survey::stretch heard =
        survey::centred(read_stretch(reader, end - span - span / 8, span));
    const std::optional<column_vector> overall = gains_in(heard);
    measurement gains;
    for (const channel_plan& channel : channels) {
        // Receivers that are a fraction of a sample apart have other phases in each channel.
        const auto own = gains_in(survey::select_channel(heard, *reader.source().sample_rate,
                                                         channel.offset, channel.bandwidth, false));
        if (!own && !overall) {
            return {};
        }
        gains.emplace_back(
            (own ? *own : *overall)
                .cwiseQuotient(
                    arriving(run.spatial, array, run.frequency.value_or(0) + channel.offset)));
    }
    return gains;
}

//! One for each segment.
std::vector<measurement> measure_all(const input& from,
                                     const std::vector<channel_plan>& channels,
                                     const bearing::geometry& array)
{
    // A reader gives zeros for what it knows to be calibration.
    capture::recording unmarked = from.source();
    unmarked.segments = { {} };
    capture::reader reader(std::move(unmarked));
    reader.set_offsets(from.offsets());

    const std::vector<capture::segment>& runs = from.source().segments;
    std::vector<measurement> measured(runs.size());
    std::size_t used = 0;
    std::size_t failed = 0;
    for (std::size_t k = 0; k < runs.size() && runs[k].start < reader.length(); ++k) {
        if (runs[k].calibration && !array.empty()) {
            const std::uint64_t end = k + 1 < runs.size() ? runs[k + 1].start : reader.length();
            measured[k] = measure(reader, runs[k], std::min(end, reader.length()), channels, array);
            ++(measured[k].empty() ? failed : used);
        }
    }
    if (used > 0) {
        say(fmt::format("Took the receivers' phases from {}.", counted(used, "calibration")));
    }
    if (failed > 0) {
        complain(fmt::format("note: left out {}, in which the receivers share no signal",
                             counted(failed, "calibration")));
    }
    return measured;
}

column_vector stated_gains(const capture::segment& run, int antennas)
{
    column_vector gains = column_vector::Ones(antennas);
    for (std::size_t k = 0; k < run.spatial.phase_offsets.size(); ++k) {
        gains(static_cast<Index>(k)) = std::polar(1.0, run.spatial.phase_offsets[k] * M_PI / 180);
    }
    return gains;
}

} // namespace

std::vector<std::vector<receiver_gains>> calibrate(const input& from,
                                                   const std::vector<channel_plan>& channels,
                                                   const bearing::geometry& array)
{
    const std::vector<capture::segment>& runs = from.source().segments;
    std::vector<measurement> measured = measure_all(from, channels, array);
    const auto inherit = [&](std::size_t heir, std::size_t neighbour) {
        if (measured[heir].empty() && runs[heir].frequency == runs[neighbour].frequency) {
            measured[heir] = measured[neighbour];
        }
    };
    for (std::size_t k = 1; k < runs.size(); ++k) {
        inherit(k, k - 1);
    }
    for (std::size_t k = runs.size() - 1; k > 0; --k) {
        inherit(k - 1, k);
    }
    std::vector<std::vector<receiver_gains>> gains(channels.size());
    for (std::size_t k = 0; k < runs.size(); ++k) {
        for (std::size_t channel = 0; channel < channels.size(); ++channel) {
            gains[channel].push_back(
                { runs[k].start, measured[k].empty()
                                     ? stated_gains(runs[k], from.source().channels())
                                     : measured[k][channel] });
        }
    }
    return gains;
}

} // namespace gr::bca::cli
