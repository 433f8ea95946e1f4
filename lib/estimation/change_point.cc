// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/change_point.h"

#include "estimation/moments.h"
#include "estimation/spectrum.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace gr::bca {
namespace {

// A part is long enough for a covariance.
constexpr std::size_t samples_for_each_input = 4;

//! Sums of y y^H, and how many samples they hold.
struct scatter {
    matrix sum;
    double count;
};

class gaussian_fit
{
public:
    gaussian_fit(const scatter& part, const Eigen::VectorXcd& floor)
        : d_factor(part.sum / part.count)
    {
        d_factor.diagonal() += floor;
        d_log_determinant = factorise(d_factor);
        d_cost = part.count * (d_log_determinant +
                               log_determinant_bias(static_cast<int>(floor.size()), part.count));
    }

    //! The negative log likelihood, without what fitting alone would gain.
    double cost() const { return d_cost; }

    //! Each sample's negative log likelihood.
    Eigen::ArrayXf costs(const sample_block& block) const
    {
        matrix transform;
        invert_lower(d_factor, transform);
        kernels::planar whitened;
        block.mix(transform, nullptr, whitened);
        Eigen::ArrayXf result(whitened.padded());
        kernels::column_energy(whitened, result.data());
        const Eigen::Map<const Eigen::ArrayXf> kept(block.kept.data(), result.size());
        return result + kept * static_cast<float>(d_log_determinant);
    }

private:
    matrix d_factor;
    double d_log_determinant;
    double d_cost;
};

//! How many samples are worth an independent one, on the strongest antenna.
double colour_of(const sample_block& block, const scatter& whole)
{
    Eigen::Index strongest = 0;
    whole.sum.diagonal().real().maxCoeff(&strongest);
    kernels::planar scratch;
    scratch.resize(1, block.length());
    const autocorrelation lags = estimate_autocorrelation(
        block.samples.row(static_cast<int>(strongest)), block.length(), scratch.mutable_row(0));
    return colour(lags, lags, block.count);
}

std::vector<scatter> running_scatter(const sample_block& block, const change_search& search)
{
    const std::size_t part =
        kernels::planar::padded(std::max({ block.length() / search.most_parts, search.shortest_part,
                                           samples_for_each_input * block.rows() }));
    std::vector<scatter> totals;
    for (std::size_t begin = 0; begin + part <= block.samples.padded(); begin += part) {
        const bool last = begin + 2 * part > block.samples.padded();
        const std::size_t end = last ? block.samples.padded() : begin + part;
        scatter next{ matrix(block.rows(), block.rows()),
                      std::accumulate(&block.kept[begin], block.kept.data() + end, 0.0) };
        kernels::autocorrelate(block.samples, { begin, end }, next.sum.data(), block.rows());
        if (!totals.empty()) {
            next.sum += totals.back().sum;
            next.count += totals.back().count;
        }
        totals.push_back(std::move(next));
    }
    return totals;
}

} // namespace

std::size_t find_change(const observation& block, const change_search& search)
{
    const std::vector<scatter> totals = running_scatter(block.block(), search);
    if (totals.size() < 2) {
        return 0;
    }
    const scatter& whole = totals.back();
    const int inputs = block.inputs();
    const Eigen::VectorXcd floor = whole.sum.diagonal().unaryExpr(
        [&](complex sum) { return complex(rounding_floor(sum.real() / whole.count, 0)); });
    const auto rest = [&](const scatter& first) {
        return scatter{ whole.sum - first.sum, whole.count - first.count };
    };

    // Without a change, twice the gain is a chi-square of inputs^2 degrees less its mean.
    constexpr double skew = 1.7;
    const double colour = colour_of(block.block(), whole);
    const double chance = colour * search.deviations * (inputs * M_SQRT1_2 + skew) +
                          (colour - 1) * inputs * inputs / 2;
    const double unsplit = gaussian_fit(whole, floor).cost();
    const scatter* best = nullptr;
    double best_gain = chance;
    for (const scatter& first : totals) {
        const double shorter = std::min(first.count, whole.count - first.count);
        if (shorter < 2 * inputs) {
            continue;
        }
        const double gain =
            unsplit - gaussian_fit(first, floor).cost() - gaussian_fit(rest(first), floor).cost();
        if (gain > best_gain) {
            best_gain = gain;
            best = &first;
        }
    }
    if (best == nullptr ||
        best_gain < search.least_contrast * std::min(best->count, whole.count - best->count)) {
        return 0;
    }

    const Eigen::ArrayXf preference = gaussian_fit(rest(*best), floor).costs(block.block()) -
                                      gaussian_fit(*best, floor).costs(block.block());
    std::size_t change = 0;
    double evidence = 0;
    double most_evidence = 0;
    for (std::size_t n = 0; n + 1 < block.length(); ++n) {
        evidence += preference(static_cast<Eigen::Index>(n));
        if (evidence > most_evidence) {
            most_evidence = evidence;
            change = n + 1;
        }
    }
    return change;
}

} // namespace gr::bca
