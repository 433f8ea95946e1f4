// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/survey.h"

#include "estimation/moments.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// A direction is dead below this multiple of its rounding floor.
constexpr double dead_margin = 4;
// A quiet direction lies in antennas 10 dB below the mean, and this far below the next level.
constexpr double quiet_power = 0.1;
constexpr double quiet_gap = 3;
// Room for slightly coloured or unequal noise among the directions that the user expects to be
// transmitters, and for noise figures 4 dB apart among the others.
constexpr double strict_tolerance = 1.08;
constexpr double loose_tolerance = 2.5;
// A block has to hold this many samples for each source beyond those expected.
constexpr double samples_for_each_source = 16;
// Transmitters have a kurtosis below this; quantisation noise, spread over antennas, does not.
constexpr double transmitter_kurtosis = -0.3;
constexpr double kurtosis_deviations = 3;
// Where the user expects as many transmitters as antennas, half of the evidence is enough to look.
constexpr double expected_evidence = 0.5;
// In fewer samples, two real sources with a kurtosis of 0.8 could pass for noise.
constexpr double least_real_kurtosis_count = 1000;

void count_idle_directions(array_survey& survey, const matrix& covariance, const matrix& moments)
{
    const auto& [levels, rows] = survey.covariance;
    const int inputs = static_cast<int>(levels.size());
    const Eigen::VectorXd power = covariance.diagonal().real();
    Eigen::VectorXd floor(inputs);
    for (int k = 0; k < inputs; ++k) {
        // The eigensolver itself resolves no level further below the largest.
        constexpr double resolution = 1e-14;
        floor(k) = rounding_floor(power(k), moments(k + 1, 0)) + resolution * levels(inputs - 1);
    }
    const auto along = [&](int k, const Eigen::VectorXd& per_antenna) {
        return survey.covariance.rows.row(k).cwiseAbs2().dot(per_antenna);
    };
    while (survey.dead < inputs && levels(survey.dead) < dead_margin * along(survey.dead, floor)) {
        ++survey.dead;
    }
    for (int k = survey.dead; k + 1 < inputs && along(k, power) < quiet_power * power.mean(); ++k) {
        if (levels(k + 1) > quiet_gap * levels(k)) {
            survey.quiet = k + 1 - survey.dead;
            break;
        }
    }
}

//! How many levels, from the lowest, are no further apart than those of white noise would be
//! (the edges of the Marchenko-Pastur law).
int count_noise_levels(const Eigen::Ref<const Eigen::VectorXd>& levels,
                       double count,
                       double tolerance)
{
    constexpr double widest_spread = 0.8; // beyond it the law's lower edge is too near zero to use
    int size = static_cast<int>(levels.size());
    for (; size > 1; --size) {
        const double spread = std::min(std::sqrt(size / count), widest_spread);
        if (levels(size - 1) <= levels(0) * tolerance * std::pow((1 + spread) / (1 - spread), 2)) {
            break;
        }
    }
    return size;
}

//! Mardia's kurtosis test. Equally strong transmitters on orthogonal channels, such as two
//! polarisations, have the eigenvalues of noise.
bool holds_transmitters(observation& block, const matrix& whitening_rows, bool expected)
{
    kernels::planar whitened;
    block.mix(whitening_rows, whitened);
    Eigen::ArrayXf energy(whitened.padded());
    kernels::column_energy(whitened, energy.data());
    const auto size = static_cast<double>(whitening_rows.rows());
    const double count = block.count();
    const double spread = 2.0 / block.rails();
    const double gaussian = size * (size + spread) * (count - 1) / (count + 1);
    const double deviation = std::sqrt(2 * spread * spread * size * (size + spread) / count);
    const double mean = energy.cast<double>().sum() / count;
    const double excess =
        energy.square().cast<double>().sum() / count * std::pow(size / mean, 2) - gaussian;
    // Real sources can be of any kurtosis.
    return (block.rails() == 1 ? -std::abs(excess) : excess) <
           (expected ? expected_evidence : 1) *
               std::min(transmitter_kurtosis * size, -kurtosis_deviations * deviation);
}

} // namespace

matrix array_survey::whitening_rows(int count, const matrix& moments) const
{
    const matrix weights = covariance.values.tail(count).cwiseSqrt().cwiseInverse().asDiagonal() *
                           covariance.rows.bottomRows(count);
    return centred_rows(weights.colwise().reverse(), moments);
}

double array_survey::lowest_level() const
{
    return covariance.values(std::min<Eigen::Index>(dead + quiet, covariance.values.size() - 1));
}

array_survey survey_array(observation& block, int expected_sources, double known_noise)
{
    matrix covariance;
    centre(block.moments(), covariance);
    array_survey survey{ decompose(covariance) };
    count_idle_directions(survey, covariance, block.moments());
    const int live = block.inputs() - survey.dead;
    const int usable = live - survey.quiet;
    if (live == 0) {
        return survey;
    }

    const auto levels = survey.covariance.values.tail(usable);
    const auto sources_at = [&](double tolerance) {
        return usable - count_noise_levels(levels, block.count(), tolerance);
    };
    survey.prominent = sources_at(strict_tolerance);
    int rank = std::max(std::min(survey.prominent, expected_sources), sources_at(loose_tolerance));
    if (rank + 1 >= usable) { // one level alone cannot be told from noise, except by memory
        const bool as_before =
            levels(0) < loose_tolerance * known_noise && known_noise < loose_tolerance * levels(0);
        rank = as_before ? usable - 1 : live;
    } else if (block.rails() == 1 && block.count() < least_real_kurtosis_count) {
        rank = std::max(rank, std::min(expected_sources, live));
    } else if (holds_transmitters(
                   block, survey.whitening_rows(usable, block.moments()).bottomRows(usable - rank),
                   block.rails() == 2 && expected_sources >= usable)) {
        rank = usable;
    }
    const auto supported = static_cast<int>(block.count() / samples_for_each_source);
    survey.rank = std::min(rank, std::max(expected_sources, supported));
    return survey;
}

} // namespace gr::bca
