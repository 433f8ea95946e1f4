// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/levels.h"

#include "bca/ripple.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

namespace gr::bca {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Finer steps than this are those of a converter. It is the spacing of the most levels.
constexpr double least_step = 0.1;
constexpr int most_levels = 35;

//! Whether some run of samples stretches further than chance allows, beside those on either side.
bool has_gap(const VectorXd& sorted, double independent_share)
{
    constexpr Index least_span = 8;
    constexpr double chance_deviations = 4.4;
    // A slow signal lingers by chance, but seldom so much as this.
    constexpr double lingering_ratio = 3;
    // The density of a continuous source may dip this much, however many samples show it.
    constexpr double smooth_ratio = 2.2;
    for (Index span = least_span; 8 * span <= sorted.size(); span += span / 2) {
        const auto chance = [&](double share) {
            return std::exp(chance_deviations * std::sqrt(2 / (share * static_cast<double>(span))));
        };
        const double ratio = std::max(
            { smooth_ratio, chance(1), std::min(chance(independent_share), lingering_ratio) });
        // Two humps may be those of a continuous source, unless the valley is abrupt.
        const double central_ratio =
            32 * span <= sorted.size() ? std::max(ratio, lingering_ratio) : HUGE_VAL;
        const auto width = [&](Index from) { return sorted(from + span) - sorted(from); };
        for (Index from = span; from + 2 * span < sorted.size(); ++from) {
            const bool central = sorted(from) < 0 && sorted(from + span) > 0;
            if (width(from) > least_step &&
                width(from) > (central ? central_ratio : ratio) *
                                  std::max(width(from - span), width(from + span))) {
                return true;
            }
        }
    }
    return false;
}

//! Shaped pulses may favour some values, but they glide through them. Levels are held or jumped to.
bool glides(const VectorXd& output)
{
    // Second differences have at least twice the power of the first where a signal jumps.
    constexpr double most_roughness = 1.5;
    // Steps that are rare, even if filtered, have a kurtosis well above a Gaussian's 3.
    constexpr double most_kurtosis = 4;
    const auto differences = [](const ArrayXd& x) -> ArrayXd {
        return x.tail(x.size() - 1) - x.head(x.size() - 1);
    };
    const ArrayXd steps = differences(output);
    const double power = steps.square().mean();
    return differences(steps).square().mean() < most_roughness * power &&
           steps.square().square().mean() < most_kurtosis * power * power;
}

//! Equally spaced levels, and what the samples nearest to each add up to.
struct grid {
    double lowest;
    double spacing;
    ArrayXd uses;
    ArrayXd offsets;     //!< the sums of the samples' offsets from their level
    double residual = 1; //!< their mean square

    Index nearest(double sample) const
    {
        const auto last = static_cast<double>(uses.size() - 1);
        return std::lrint(std::clamp((sample - lowest) / spacing, 0.0, last));
    }

    void gather(const VectorXd& samples)
    {
        uses.setZero();
        offsets.setZero();
        residual = 0;
        for (const double sample : samples) {
            const Index level = nearest(sample);
            const double offset = sample - lowest - spacing * static_cast<double>(level);
            uses(level) += 1;
            offsets(level) += offset;
            residual += offset * offset;
        }
        residual /= static_cast<double>(samples.size());
    }

    //! Least squares. The outermost levels must be in use.
    void adjust()
    {
        ArrayXd index = ArrayXd::LinSpaced(uses.size(), 0, static_cast<double>(uses.size() - 1));
        const double middle = (index * uses).sum() / uses.sum();
        index -= middle;
        const double stretch = (index * offsets).sum() / (index.square() * uses).sum();
        lowest += offsets.sum() / uses.sum() - stretch * middle;
        spacing += stretch;
    }
};

grid fit_grid(const VectorXd& sorted, Index levels)
{
    constexpr int rounds = 3;
    // The middle of each outermost level, or further out if chance could leave that one so empty.
    constexpr double chance_deviations = 3;
    const double expected = static_cast<double>(sorted.size()) / static_cast<double>(levels);
    const auto inset = static_cast<Index>(
        std::clamp(expected - chance_deviations * std::sqrt(expected), 0.0, expected / 2));
    const double width = sorted(sorted.size() - 1 - inset) - sorted(inset);
    grid fit{ sorted(inset), std::max(width / static_cast<double>(levels - 1), least_step),
              ArrayXd(levels), ArrayXd(levels) };
    fit.gather(sorted);
    for (int round = 0; round < rounds && fit.uses(0) > 0 && fit.uses(levels - 1) > 0; ++round) {
        fit.adjust();
        fit.gather(sorted);
    }
    return fit;
}

//! What a chi-square exceeds about once in 10 000 times (the bound of Laurent and Massart).
double chance_limit(Index freedom)
{
    constexpr double exponent = 7;
    const auto mean = static_cast<double>(freedom);
    return mean + 2 * std::sqrt(mean * exponent) + 2 * exponent;
}

bool is_equally_used(const grid& fit, double independent_share)
{
    // Where a sum's levels coincide, the outermost are used at most half as often as others. A few
    // samples may not rule out equal use, yet lie nearer to that.
    constexpr double doubtful_deviations = 2;
    const auto levels = static_cast<double>(fit.uses.size());
    const double count = independent_share * fit.uses.sum();
    const ArrayXd shares = fit.uses / fit.uses.sum();
    const double outer = 2 / levels;
    const double least_outer =
        std::min((outer + 1 / (levels - 1)) / 2,
                 outer - doubtful_deviations * std::sqrt(outer * (1 - outer) / count));
    return shares(0) + shares(shares.size() - 1) > least_outer &&
           count * levels * (shares - 1 / levels).square().sum() < chance_limit(shares.size() - 1);
}

bool is_equally_spaced(const grid& fit, double independent_share)
{
    // Of the spacing: what a good transmitter and converter may bend the levels by.
    constexpr double linearity = 0.005;
    const double count = fit.uses.sum();
    const double bend = (fit.offsets.square() / fit.uses.max(1.0)).sum() / count;
    const double noise = std::max(fit.residual - bend, 0.0);
    // Samples that noise carries to the next level push the outermost means outwards.
    const double strays = std::erfc(fit.spacing / std::sqrt(8 * noise)) / 2;
    return bend < std::pow((linearity + strays) * fit.spacing, 2) +
                      noise * chance_limit(fit.uses.size() - 2) / (independent_share * count);
}

//! The parts of a sum reach the other dimensions in another ratio, so its level predicts those.
bool is_tied(const grid& fit, const MatrixXd& samples, double independent_share)
{
    const Index others = samples.rows() - 1;
    MatrixXd sums = MatrixXd::Zero(others, fit.uses.size());
    for (const auto& sample : samples.colwise()) {
        sums.col(fit.nearest(sample(0))) += sample.tail(others);
    }
    const ArrayXd powers = sums.colwise().squaredNorm().transpose();
    return independent_share * (powers / fit.uses.max(1.0)).sum() >
           chance_limit(others * (fit.uses.size() - 1));
}

double distance_from_grid(const MatrixXd& samples,
                          const VectorXd& sorted,
                          double independent_share,
                          double edge_blur,
                          double edge_ramp)
{
    // Residuals, in squared spacings. Samples that ignore the grid leave 1 / 12, and the levels of
    // a sum can leave less by chance. So a loose fit counts only if noise can be that strong.
    constexpr double loose = 1.0 / 13;
    constexpr double tight = 1.0 / 32;
    // A uniform leak has side lobes, and passes for Gaussian noise of about half its power.
    constexpr double leak_over_noise = 2;
    const double most_noise =
        std::min(edge_blur, leak_over_noise * ripple_noise_ceiling(sorted, independent_share));
    double distance = 1;
    for (Index levels = 2; levels <= most_levels; ++levels) {
        const grid fit = fit_grid(sorted, levels);
        const double blur = fit.residual / (fit.spacing * fit.spacing);
        if (levels == 2 ||
            (blur < (fit.residual < most_noise ? loose : tight) &&
             is_equally_used(fit, independent_share) && is_equally_spaced(fit, independent_share) &&
             !is_tied(fit, samples, independent_share))) {
            // A source that shifts the output by whole steps shows only at the edges.
            distance = std::min(distance, std::max(fit.residual, levels > 2 ? edge_ramp : 0));
            if (blur < tight) {
                break;
            }
        }
    }
    return distance;
}

//! The blur of a level that holds two thirds of the samples. In a sum of symbols none is over half.
double distance_from_rest(const VectorXd& sorted)
{
    const Index others = sorted.size() / 3 + 1;
    // Two thirds of Gaussian noise lie within one deviation.
    return std::pow((sorted.tail(others) - sorted.head(others)).minCoeff() / 2, 2);
}

//! A tone whose period is a few samples has uneven levels. At every lag, its two neighbours add up
//! to a multiple of each sample.
double distance_from_tone(const VectorXd& output)
{
    double distance = 0;
    for (Index lag = 1; 2 * lag < output.size(); lag += lag / 2 + 1) {
        const Index count = output.size() - 2 * lag;
        const VectorXd around = output.head(count) + output.tail(count);
        const auto middle = output.segment(lag, count);
        const double factor = around.dot(middle) / std::max(middle.squaredNorm(), 1.0);
        distance = std::max(distance, (around - factor * middle).squaredNorm() /
                                          ((2 + factor * factor) * static_cast<double>(count)));
    }
    return distance;
}

} // namespace

bool is_discrete(const VectorXd& output,
                 const VectorXd& sorted,
                 double independent_share,
                 const MatrixXd& others)
{
    return (has_gap(sorted, independent_share) || has_ripple(sorted, independent_share) ||
            has_tied_ripple(sorted, others, independent_share)) &&
           !glides(output);
}

double distance_from_one_source(const MatrixXd& samples,
                                const VectorXd& sorted,
                                double independent_share,
                                double edge_blur,
                                double edge_ramp)
{
    // Any signal lies about twice this far from two levels, so such a fit says nothing.
    constexpr double most_telling = 0.15;
    const double distance =
        std::min({ distance_from_grid(samples, sorted, independent_share, edge_blur, edge_ramp),
                   distance_from_rest(sorted), distance_from_tone(samples.row(0)) });
    return distance < most_telling ? distance : 1;
}

} // namespace gr::bca
