// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/appraisal.h"

#include <cmath>

namespace gr::bca {
namespace {

// Independent samples in which QPSK at -3 dB shows its kurtosis.
constexpr double proving_count = 6000;

//! Nats a sample over a Gaussian. A constellation pays for naming its point; a ring or an envelope
//! pins down one of two dimensions at best.
double likelihood_gain(const track& source)
{
    constexpr double radial_share = 0.3;
    const double sharpness = std::log1p(source.reading.information());
    const grid_model* grid = source.model.grid();
    return std::max(radial_share * sharpness,
                    grid != nullptr ? sharpness - std::log(grid->levels_re * grid->levels_im) : 0);
}

double total_gain(const ensemble& state)
{
    double sum = 0;
    for (const track& source : state.tracks) {
        sum += source.evident && !source.copy ? likelihood_gain(source) : 0;
    }
    return sum;
}

} // namespace

bool is_sharp(const track& source)
{
    // 13 dB. The sum of two sources stays below 10.
    constexpr double sharp_disturbance = 0.05;
    return source.evident && source.reading.holds &&
           (source.model.decided() || source.reading.disturbance < sharp_disturbance);
}

bool looks_mixed(const track& source)
{
    // One constellation plus the right share of another is a finer one, correlated with that other.
    return (!is_sharp(source) || source.model.multilevel()) &&
           (source.correlated || source.entanglement > 0);
}

matrix output_correlation(const ensemble& state)
{
    const matrix moments = times_adjoint(times(state.rows, state.moments), state.rows);
    const Eigen::VectorXd scale = moments.diagonal().real().cwiseSqrt().cwiseInverse();
    return scale.asDiagonal() * moments * scale.asDiagonal();
}

bool looks_unresolved(const ensemble& state)
{
    const auto doubtful = [](const track& source) {
        return !source.locked || looks_mixed(source) || nulls_the_spare(source);
    };
    return state.size() == 0 || count_tracks(state, doubtful) > 0;
}

bool outweighs(const ensemble& first, const ensemble& second)
{
    constexpr double distinct_share = 0.7;
    const matrix others = output_correlation(first) - matrix::Identity(first.size(), first.size());
    return (others.array().abs2() < distinct_share).all() && total_gain(first) > total_gain(second);
}

bool should_replace(const ensemble& known, const ensemble& found)
{
    // In nats a sample: more than two searches of one scene differ by chance.
    constexpr double margin = 0.25;
    const auto evident = [](const track& source) { return source.evident; };
    if (count_tracks(found, evident) > count_tracks(known, evident)) {
        return outweighs(found, known) || merit(found) > merit(known);
    }
    // A track that has shown nothing in all its blocks is noise, if a search can do without it.
    const auto idle = [](const track& source) {
        return !source.evident && source.kurtosis_count > proving_count;
    };
    if (found.size() != known.size() && found.size() >= known.size() - count_tracks(known, idle)) {
        return total_gain(found) > total_gain(known) - margin;
    }
    return merit(found) > merit(known) + margin &&
           (found.size() >= known.size() || total_gain(found) > total_gain(known));
}

double merit(const ensemble& state)
{
    matrix correlation = output_correlation(state);
    // Doubled, so that a copy of a sharp output always costs more than it gains.
    return 2 * factorise(correlation) + total_gain(state);
}

} // namespace gr::bca
