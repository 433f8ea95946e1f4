// SPDX-License-Identifier: GPL-3.0-or-later
// As CLEAN does with a sky: the strongest signal is measured and its direction taken out of its
// bins, until only noise and skirts are left.
#include "survey/bands.h"

#include "estimation/significance.h"

#include <algorithm>
#include <numeric>

namespace gr::bca::survey {
namespace {

//! Resolves a 12.5 kHz channel in 2.4 MHz.
constexpr Index stretch_bins = 1024;
//! Bins are averaged until they hold this many independent cells, and so are true to 10 %.
constexpr double steady_cells = 100;
constexpr Index widest_reach = 8;
//! Of the noise: what its floor may be wrong by.
constexpr double floor_error = 0.4;
//! Of a signal: what its direction's change across a bin may leave, 40 dB down.
constexpr double cancellation = 1e-4;
//! A signal is followed to 30 dB below its peak. Further out it has only skirts.
constexpr double edge_share = 1e-3;
//! 6 dB: more than a spectrum ripples, or than a skirt rises over its trend.
constexpr double clear_rise = 4;
//! Of a signal's width: a null that does not end it, as between sidelobes or at OFDM's centre.
constexpr double widest_null = 0.1;
//! A signal holds at least this share of a bin that is its own.
constexpr double own_share = 0.9;
//! Signals are separated together if they overlap by this share of the narrower,
constexpr double least_overlap = 0.25;
//! unless that would leave it less than this share of the channel, and drown it in noise.
constexpr double least_fill = 0.25;
//! On each side, of the occupied width: a filter any closer would bend the signal's envelope.
constexpr double margin = 0.2;
//! In bins. The window widens a line to four.
constexpr double narrowest = 6;

//! What is left to explain in each bin.
struct residual {
    explicit residual(const bin_covariances& occupied);
    Index size() const { return noise.size(); }

    std::vector<matrix> excess; //!< over the noise
    Eigen::ArrayXd level;       //!< its trace
    Eigen::ArrayXd total;       //!< the level before anything was taken out
    Eigen::ArrayXd noise;
    Eigen::ArrayXd doubt; //!< the level that may be no signal
};

residual::residual(const bin_covariances& occupied)
    : excess(occupied.frames.size(), matrix::Zero(occupied.antennas, occupied.antennas)),
      level(Eigen::ArrayXd::Zero(occupied.frames.size())), noise(level), doubt(level)
{
    const auto antennas = static_cast<double>(occupied.antennas);
    for (Index bin = 0; bin < size(); ++bin) {
        const double own = occupied.frames(bin);
        if (own == 0) {
            continue;
        }
        const Index reach =
            std::min(static_cast<Index>(steady_cells * correlated_bins / (2 * antennas * own)),
                     widest_reach);
        double frames = 0;
        double count = 0;
        for (Index k = std::max<Index>(bin - reach, 0); k <= std::min(bin + reach, size() - 1);
             ++k) {
            // A bin that was occupied much longer holds another signal.
            if (occupied.frames(k) <= clear_rise * own) {
                excess[bin] += occupied.at(k);
                frames += occupied.frames(k);
                ++count;
            }
        }
        excess[bin].diagonal().array() -= frames;
        excess[bin] /= count;
        level(bin) = excess[bin].trace().real();
        noise(bin) = antennas * frames / count;
        const double cells = antennas * frames / std::min(count, correlated_bins);
        doubt(bin) =
            cancellation * std::abs(level(bin)) +
            noise(bin) * std::max(floor_error, chance_gain(cells, costly_alarm) / cells - 1);
    }
    total = level;
}

double power_along(const column_vector& direction, const matrix& covariance)
{
    return std::max(direction.dot(covariance.lazyProduct(direction)).real(), 0.0);
}

matrix without(const column_vector& direction, const matrix& covariance)
{
    const matrix others =
        matrix::Identity(direction.size(), direction.size()) - times_adjoint(direction, direction);
    return times(times(others, covariance), others);
}

column_vector direction_at(const residual& left, Index peak)
{
    matrix sum = left.excess[peak];
    for (const Index step : { -1, 1 }) {
        for (Index bin = peak + step;
             bin >= 0 && bin < left.size() && clear_rise * left.level(bin) > left.level(peak);
             bin += step) {
            sum += left.excess[bin];
        }
    }
    return decompose(sum).rows.bottomRows(1).adjoint();
}

//! The signal's last bin on one side. It ends at a valley beyond which another direction rises.
Index edge_of(
    const residual& left, const Eigen::ArrayXd& along, Index peak, Index other, Index step)
{
    const double lowest = edge_share * along(peak);
    Index edge = peak;
    Index valley = peak;
    for (Index bin = peak + step; bin >= 0 && bin < left.size(); bin += step) {
        // An echo makes valleys too, but brings the same direction back at each crest.
        const bool is_crest =
            left.total(bin) > clear_rise * std::max(left.total(valley), lowest) &&
            left.total(bin) > left.total(std::clamp<Index>(bin + step, 0, left.size() - 1));
        if (is_crest && left.level(bin) > left.doubt(bin) &&
            along(bin) < own_share * left.level(bin)) {
            return step * (edge - valley) > 0 ? valley : edge;
        }
        valley = is_crest || left.total(bin) < left.total(valley) ? bin : valley;
        if (along(bin) > std::max(lowest, left.doubt(bin) / 2)) {
            edge = bin;
        } else if (static_cast<double>(std::abs(bin - edge) - 1) >
                   widest_null * static_cast<double>(std::abs(edge - other))) {
            break;
        }
    }
    return edge;
}

//! One direction's part of the spectrum.
struct signal {
    //! The most that its skirts may hold. Even after hard keying they fall with the distance
    //! squared.
    double skirt_at(Index bin) const
    {
        const double distance =
            static_cast<double>(2 * bin - first - last) / static_cast<double>(last - first + 1);
        return clear_rise * edge_level / std::max(distance * distance, 1.0);
    }

    column_vector direction;
    Index first;
    Index last;
    double edge_level;
    band occupied;
};

signal take_signal(residual& left, Index peak, const column_vector& direction)
{
    Eigen::ArrayXd along = Eigen::ArrayXd::Zero(left.size());
    for (Index bin = 0; bin < left.size(); ++bin) {
        along(bin) = left.noise(bin) > 0 ? power_along(direction, left.excess[bin]) : 0;
    }
    const Index last = edge_of(left, along, peak, edge_of(left, along, peak, peak, -1), 1);
    const Index first = edge_of(left, along, peak, last, -1);

    Eigen::ArrayXd own = Eigen::ArrayXd::Zero(left.size());
    for (Index bin = first; bin <= last; ++bin) {
        own(bin) = along(bin);
        left.excess[bin] = without(direction, left.excess[bin]);
        left.level(bin) = left.excess[bin].trace().real();
    }
    band occupied = occupied_part(own);
    occupied.over_floor_db = 10 * std::log10(1 + (own * own / left.noise.max(1)).sum() / own.sum());
    return { direction, first, last,
             std::max({ along(first), along(last), edge_share * along(peak) }), occupied };
}

//! Whether a bin holds more than the skirts of the known signals, and from one direction.
bool holds_signal(const residual& left, Index bin, const std::vector<signal>& known)
{
    matrix rest = left.excess[bin];
    matrix free = matrix::Identity(rest.rows(), rest.cols());
    for (const signal& other : known) {
        const column_vector direction = times(free, other.direction);
        const double skirt = other.skirt_at(bin) * direction.squaredNorm();
        if (skirt > left.doubt(bin) / clear_rise &&
            power_along(direction.normalized(), rest) < skirt) {
            rest = without(direction.normalized(), rest);
            free = without(direction.normalized(), free);
        }
    }
    // Cells that barely stood out owe some of that to noise, which comes from all directions.
    return decompose(rest).values.maxCoeff() > left.doubt(bin);
}

band widened(band narrow, double least_width)
{
    const double more = std::max(least_width - narrow.width(), 0.0) / 2;
    return { narrow.low - more, narrow.high + more, narrow.over_floor_db };
}

//! Adds a signal to the groups, and joins those that then belong together.
void join(std::vector<band>& groups, band added)
{
    for (auto other = groups.begin(); other != groups.end(); ++other) {
        const band both{ std::min(added.low, other->low), std::max(added.high, other->high),
                         std::max(added.over_floor_db, other->over_floor_db) };
        const double narrower = std::min(added.width(), other->width());
        if (added.width() + other->width() - both.width() > least_overlap * narrower &&
            narrower >= least_fill * both.width()) {
            groups.erase(other);
            return join(groups, both);
        }
    }
    groups.push_back(added);
}

//! The margin gives way to the neighbours.
band with_margin(const band& own, const std::vector<band>& all)
{
    double below = margin * own.width();
    double above = below;
    for (const band& other : all) {
        if (other.low < own.low && other.high < own.centre()) {
            below = std::clamp(own.low - other.high, 0.0, below);
        } else if (other.high > own.high && other.low > own.centre()) {
            above = std::clamp(other.low - own.high, 0.0, above);
        }
    }
    return { std::max(own.low - below, -0.5), std::min(own.high + above, 0.5), own.over_floor_db };
}

} // namespace

band occupied_part(const Eigen::ArrayXd& spectrum)
{
    std::vector<double> below(spectrum.size());
    std::partial_sum(spectrum.begin(), spectrum.end(), below.begin());
    const auto frequency = [&](double share) {
        const double power = share * below.back();
        const auto bin = std::lower_bound(below.begin(), below.end(), power) - below.begin();
        const double beyond = spectrum(bin) > 0 ? (below[bin] - power) / spectrum(bin) : 0;
        return (static_cast<double>(bin) + 0.5 - beyond) / static_cast<double>(below.size()) - 0.5;
    };
    constexpr double outside = 0.005;
    return { frequency(outside), frequency(1 - outside) };
}

std::vector<band> occupied_channels(const bin_covariances& occupied)
{
    residual left(occupied);
    std::vector<signal> signals;
    std::vector<band> groups;
    // Each round takes one dimension from the peak's bin, or all.
    for (Index round = 0; round < left.size() * occupied.antennas; ++round) {
        Index peak = 0;
        if ((left.level > left.doubt).select(left.level, 0).maxCoeff(&peak) <= 0) {
            break;
        }
        if (holds_signal(left, peak, signals)) {
            signals.push_back(take_signal(left, peak, direction_at(left, peak)));
            join(groups,
                 widened(signals.back().occupied, narrowest / static_cast<double>(left.size())));
        } else {
            left.doubt(peak) = std::numeric_limits<double>::infinity();
        }
    }
    std::vector<band> channels(groups.size());
    std::transform(groups.begin(), groups.end(), channels.begin(),
                   [&](const band& group) { return with_margin(group, groups); });
    std::sort(channels.begin(), channels.end(),
              [](const band& a, const band& b) { return a.centre() < b.centre(); });
    return channels;
}

std::vector<band> occupied_channels(const stretch& channels)
{
    const detector search(channels, channels.front().size(), stretch_bins);
    return occupied_channels(search.detect(channels).occupied);
}

} // namespace gr::bca::survey
