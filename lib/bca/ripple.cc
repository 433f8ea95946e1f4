// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/ripple.h"

#include <boost/math/distributions/chi_squared.hpp>

#include <algorithm>
#include <cmath>
#include <complex>

namespace gr::bca {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Radians per deviation: from past the ripple of two soft humps to that of the finest steps.
constexpr double lowest_frequency = 4;
constexpr double frequency_step = 0.25;
constexpr int steps = 256;
// A continuous source leaves less than this over the frequency, once its edges are faded out.
constexpr double continuous_ripple = 0.8;
constexpr double fading_depth = 0.5;
// Chance exceeds this many deviations at one frequency in 30 000.
constexpr double chance_deviations = 3.2;

//! exp(j w z) at rising frequencies. Quantiles stand for the samples, so that long blocks cost no
//! more.
class frequency_sweep
{
public:
    frequency_sweep(const VectorXd& sorted, bool fade_edges)
    {
        constexpr Index most_quantiles = 512;
        const Index count = std::min(sorted.size(), most_quantiles);
        d_turns.resize(count);
        d_phasors.setOnes(count);
        for (Index k = 0; k < count; ++k) {
            const double sample = sorted((2 * k + 1) * sorted.size() / (2 * count));
            const double depth = std::min(sample - sorted(0), sorted(sorted.size() - 1) - sample);
            d_turns(k) = std::polar(1.0, frequency_step * sample);
            if (fade_edges && depth < fading_depth) {
                d_phasors(k) = std::pow(std::sin(M_PI_2 * depth / fading_depth), 2);
            }
        }
    }

    //! False after the last frequency.
    bool advance()
    {
        d_phasors *= d_turns;
        return ++d_step <= steps;
    }

    double frequency() const { return d_step * frequency_step; }
    const Eigen::ArrayXcd& phasors() const { return d_phasors; }
    //! The deviation of their mean over that many independent samples.
    double deviation(double samples) const { return std::sqrt(d_phasors.abs2().mean() / samples); }

private:
    Eigen::ArrayXcd d_turns;
    Eigen::ArrayXcd d_phasors;
    int d_step = 0;
};

} // namespace

bool has_ripple(const VectorXd& sorted, double independent_share)
{
    frequency_sweep sweep(sorted, true);
    const double chance =
        chance_deviations * sweep.deviation(independent_share * static_cast<double>(sorted.size()));
    double lowest = 1;
    while (sweep.advance()) {
        const double magnitude = std::abs(sweep.phasors().mean());
        lowest = std::min(lowest, magnitude);
        if (sweep.frequency() >= lowest_frequency &&
            magnitude > lowest + chance + continuous_ripple / sweep.frequency()) {
            return true;
        }
    }
    return false;
}

bool has_tied_ripple(const VectorXd& sorted, const MatrixXd& others, double independent_share)
{
    // Over all frequencies. It would cost a continuous source its lock for one block.
    constexpr double false_alarm = 1e-5;
    if (others.rows() == 0) {
        return false;
    }
    frequency_sweep sweep(sorted, true);
    const Index count = sweep.phasors().size();
    const auto samples = static_cast<double>(sorted.size());
    MatrixXd sums = MatrixXd::Zero(others.rows(), count);
    for (Index n = 0; n < sorted.size(); ++n) {
        sums.col(n * count / sorted.size()) += others.col(n) / samples;
    }
    const boost::math::chi_squared law(2 * static_cast<double>(others.rows()));
    const double chance = std::sqrt(quantile(complement(law, false_alarm / steps)) / 2) *
                          sweep.deviation(independent_share * samples);
    while (sweep.advance()) {
        if (sweep.frequency() >= lowest_frequency &&
            (sums * sweep.phasors().matrix()).norm() >
                std::max(chance, continuous_ripple / sweep.frequency())) {
            return true;
        }
    }
    return false;
}

double ripple_noise_ceiling(const VectorXd& sorted, double independent_share)
{
    frequency_sweep sweep(sorted, false);
    const double chance =
        chance_deviations * sweep.deviation(independent_share * static_cast<double>(sorted.size()));
    double ceiling = 1;
    while (sweep.advance()) {
        if (const double least = std::abs(sweep.phasors().mean()) - chance; least > 0) {
            ceiling = std::min(ceiling, -2 * std::log(least) / std::pow(sweep.frequency(), 2));
        }
    }
    return ceiling;
}

} // namespace gr::bca
