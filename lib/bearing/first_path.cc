// SPDX-License-Identifier: GPL-3.0-or-later
#include "bearing/first_path.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"

#include <boost/math/special_functions/binomial.hpp>
#include <boost/math/tools/minima.hpp>

#include <algorithm>

namespace gr::bca::bearing {
namespace {

//! The share of a wave that a real array gets wrong: 13 degrees of phase, or 2 dB of gain.
constexpr double array_error = 0.05;
//! What a well calibrated one does, 3 degrees. Fits that differ by less are equally good.
constexpr double least_array_error = 0.003;
//! A wave that leaves four times the best one's misfit is a sidelobe.
constexpr double sidelobe_ratio = 4;
//! Points of the search in each lobe of the array's pattern.
constexpr int points_per_lobe = 16;
//! In samples. Beams differ by less where there is one path.
constexpr double least_delay = 0.1;

struct wave {
    double bearing;
    double misfit; //!< the share of it that lies outside the paths
    column_vector phasors;
    bool ambiguous = false;
};

//! How many directions the array tells apart around the horizon.
double count_lobes(const geometry& array, double frequency)
{
    return 1 + two_pi * aperture(array) / wavelength_at(frequency);
}

//! The more dimensions the paths span, the closer some wave lies to them by chance.
double largest_misfit(Index antennas, Index dimensions, double lobes)
{
    if (dimensions == 1) {
        return array_error;
    }
    // The lower tail of a beta distribution.
    const auto ways = boost::math::binomial_coefficient<double>(antennas - 1, dimensions - 1);
    return std::min(array_error, std::pow(harmless_alarm / (lobes * ways),
                                          1 / static_cast<double>(antennas - dimensions)));
}

//! The minima of the misfit, best first.
std::vector<wave> music(const matrix& subspace, const geometry& array, double frequency)
{
    const auto misfit = [&](double bearing) {
        return 1 - times(subspace, steering_vector(array, frequency, bearing)).squaredNorm() /
                       static_cast<double>(array.size());
    };
    const std::optional<double> axis = axis_of(array, frequency);
    const int half = points_per_lobe * static_cast<int>(count_lobes(array, frequency));
    const double step = 180.0 / half;
    const double start = axis.value_or(0);
    std::vector<wave> waves;
    for (int k = 0; k < (axis ? half + 1 : 2 * half); ++k) {
        const double here = start + k * step;
        if (misfit(here) > std::min(misfit(here - step), misfit(here + step))) {
            continue;
        }
        constexpr int bits = 24;
        const auto [bearing, least] = boost::math::tools::brent_find_minima(
            misfit, axis ? std::max(here - step, start) : here - step,
            axis ? std::min(here + step, start + 180) : here + step, bits);
        waves.push_back({ std::fmod(bearing + 360, 360), least,
                          steering_vector(array, frequency, bearing).normalized() });
    }
    std::sort(waves.begin(), waves.end(),
              [](const wave& a, const wave& b) { return a.misfit < b.misfit; });
    return waves;
}

//! At most one for each dimension.
std::vector<wave> plane_waves(const matrix& subspace, const geometry& array, double frequency)
{
    const std::vector<wave> minima = music(subspace, array, frequency);
    const double limit =
        largest_misfit(subspace.cols(), subspace.rows(), count_lobes(array, frequency));
    std::vector<wave> waves;
    for (const wave& next : minima) {
        if (next.misfit > std::min(limit, sidelobe_ratio * minima[0].misfit + least_array_error)) {
            break;
        }
        const auto twin = std::find_if(waves.begin(), waves.end(), [&](const wave& other) {
            return std::norm(other.phasors.dot(next.phasors)) > 1 - array_error;
        });
        if (twin != waves.end()) {
            twin->ambiguous = true;
        } else if (static_cast<Index>(waves.size()) < subspace.rows()) {
            waves.push_back(next);
        }
    }
    return waves;
}

struct arrival {
    double share; //!< of the paths' power
    double delay;
};

arrival arrival_in(const matrix& beams, const paths& heard)
{
    const auto passed = [&](const matrix& sum) {
        return times_adjoint(times(beams, sum), beams).trace().real();
    };
    const double power = passed(heard.power);
    return { power / heard.power.trace().real(), passed(heard.moment) / power };
}

std::optional<double> earliest(const std::vector<wave>& waves, const paths& heard)
{
    matrix phasors(heard.power.rows(), static_cast<Index>(waves.size()));
    for (Index k = 0; k < phasors.cols(); ++k) {
        phasors.col(k) = waves[k].phasors;
    }
    // Each beam nulls the other waves.
    const matrix beams = cholesky(times(phasors.adjoint(), phasors)).divide(phasors).adjoint();
    const wave* first = nullptr;
    double first_delay = std::numeric_limits<double>::infinity();
    for (Index k = 0; k < beams.rows(); ++k) {
        const arrival one = arrival_in(beams.row(k), heard);
        if (one.share > least_array_error && one.delay < first_delay) {
            first = &waves[k];
            first_delay = one.delay;
        }
    }
    const arrival rest =
        arrival_in(matrix::Identity(phasors.rows(), phasors.rows()) - times(phasors, beams), heard);
    const bool is_echo = rest.share > array_error && rest.delay < first_delay - least_delay;
    return first == nullptr || first->ambiguous || is_echo ? std::nullopt
                                                           : std::optional(first->bearing);
}

} // namespace

std::optional<double> first_path(const paths& heard, const geometry& array, double frequency)
{
    if (!heard.power.allFinite() || heard.power.isZero(0)) {
        return std::nullopt;
    }
    const matrix subspace = heard.subspace();
    // The weakest dimensions may be errors of the estimate, which only make the test stricter.
    for (Index dimensions = subspace.rows(); dimensions > 0; --dimensions) {
        const std::vector<wave> waves = plane_waves(subspace.topRows(dimensions), array, frequency);
        if (!waves.empty()) {
            return earliest(waves, heard);
        }
    }
    return std::nullopt;
}

} // namespace gr::bca::bearing
