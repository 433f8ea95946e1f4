// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/change_point.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "estimation/work.h"
#include "kernels/triangular.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace gr::bca {
namespace {

// A cut is worth making if the shorter side gains this much, in nats a sample: what a transmitter
// as strong as the noise brings.
constexpr double least_contrast = 0.2;
constexpr Index shortest_chunk = 16;
constexpr Index most_chunks = 32;
// Loading that keeps empty directions out of the determinants.
constexpr double rounding = 1e-6;

struct scatter {
    matrix sum;
    double count = 0;

    scatter operator-(const scatter& other) const
    {
        return { sum - other.sum, count - other.count };
    }
};

//! The negative log-likelihood of a scatter's samples, without what fitting alone would gain.
class gaussian_cost
{
public:
    explicit gaussian_cost(const matrix& floor) : d_floor(floor), d_factor(floor) {}

    template <typename Sum>
    double operator()(const Sum& sum, double count)
    {
        count_work(40 + 6 * d_floor.size());
        d_factor = sum * (1 / count) + d_floor;
        kernels::factorise(d_factor.data(), d_factor.rows());
        // Four pivots at a time neither overflow nor underflow.
        double cost = 0;
        for (Index first = 0; first < d_factor.rows(); first += 4) {
            double product = 1;
            for (Index k = first; k < std::min(first + 4, d_factor.rows()); ++k) {
                product *=
                    std::norm(d_factor(k, k)) * count / (count - static_cast<double>(k) - 0.5);
            }
            cost += std::log(product);
        }
        return count * cost;
    }
    double operator()(const scatter& part) { return (*this)(part.sum, part.count); }

private:
    const matrix& d_floor;
    matrix d_factor;
};

class gaussian_fit
{
public:
    gaussian_fit(const scatter& part, const matrix& floor) : d_factor(part.sum / part.count + floor)
    {
    }

    double log_determinant() const { return d_factor.log_determinant(); }

    //! The negative log-likelihood of each sample.
    Eigen::ArrayXf costs(const signal_set& signals) const
    {
        return summed_powers(combine(d_factor.whitener(), signals)) +
               static_cast<float>(d_factor.log_determinant());
    }

private:
    cholesky d_factor;
};

//! To the sample: where the evidence for the earlier covariance stops growing.
change_point locate(const gaussian_fit& earlier,
                    const gaussian_fit& later,
                    const signal_set& signals,
                    const Eigen::Ref<const Eigen::ArrayXf>& kept)
{
    Eigen::ArrayXf evidence =
        ((later.costs(signals) - earlier.costs(signals)) * kept).head(signals.length - 1);
    std::partial_sum(evidence.begin(), evidence.end(), evidence.begin());
    Index first = 0;
    const double plausible = evidence.maxCoeff(&first) + std::log(harmless_alarm);
    Index last = first;
    for (; first > 0 && evidence(first - 1) > plausible; --first) {
    }
    for (; last + 1 < evidence.size() && evidence(last + 1) > plausible; ++last) {
    }
    return { first + 1, last + 1, later.log_determinant() > earlier.log_determinant() };
}

//! Again, from the samples next to it alone: those further off may belong to other scenes.
change_point refine(change_point rough,
                    const signal_set& signals,
                    const Eigen::Ref<const Eigen::ArrayXf>& kept,
                    const matrix& floor)
{
    constexpr Index gap = 3;
    const Index side = 24 + 8 * signals.size();
    const Index begin = std::max<Index>(rough.earliest - gap - side, 0);
    const Index end = std::min(rough.latest + gap + side, signals.length);
    const auto between = [&](Index from, Index to) {
        const Index length = std::max<Index>(to - from, 0);
        from = std::min(from, signals.length - length);
        return scatter{ gram(signals.part(from, length)), kept.segment(from, length).sum() };
    };
    const scatter before = between(begin, rough.earliest - gap);
    const scatter after = between(rough.latest + gap, end);
    if (std::min(before.count, after.count) < static_cast<double>(4 * signals.size())) {
        return rough;
    }
    // So few samples mislead, unless the two sides differ by far.
    constexpr double clear_contrast = 0.5;
    const gaussian_fit earlier(before, floor);
    const gaussian_fit later(after, floor);
    const scatter both{ before.sum + after.sum, before.count + after.count };
    gaussian_cost cost(floor);
    if (cost(both) - cost(before) - cost(after) < clear_contrast * both.count) {
        return rough;
    }
    const change_point fine =
        locate(earlier, later, signals.part(begin, end - begin), kept.segment(begin, end - begin));
    return { begin + fine.earliest, begin + fine.latest, fine.rises };
}

//! How many samples of the covariance's slowest entry are worth one of white noise.
double wavering(const signal_set& signals, const matrix& scatter)
{
    const waveforms z =
        combine(decompose(scatter).rows.bottomRows(std::min<Index>(signals.size(), 2)), signals);
    const auto strongest = z.col(z.cols() - 1);
    const Eigen::ArrayXf powers = strongest.abs2() / (strongest.abs2().mean() + 1e-30F);
    const double ripple = std::min<double>(powers.square().mean() - 1, 1);
    return std::max({ 1.0, ripple * correlation_length(strongest, strongest),
                      z.cols() > 1 ? correlation_length(z.col(0), strongest) : 1 });
}

//! The scatter before each chunk, and that of all. The last chunk takes the samples left over.
std::vector<scatter>
running_totals(const signal_set& signals, const Eigen::Ref<const Eigen::ArrayXf>& kept, Index chunk)
{
    const Index chunks = signals.length / chunk;
    std::vector<scatter> totals{ { matrix::Zero(signals.size(), signals.size()) } };
    totals.reserve(chunks + 1);
    for (Index k = 0; k < chunks; ++k) {
        const Index samples = k + 1 < chunks ? chunk : signals.length - k * chunk;
        matrix sum = gram(signals.part(k * chunk, samples));
        sum += totals.back().sum;
        totals.push_back(
            { std::move(sum), totals.back().count + kept.segment(k * chunk, samples).sum() });
    }
    return totals;
}

//! The clearest change, or else the end.
change_point clearest_change(const signal_set& signals,
                             const Eigen::Ref<const Eigen::ArrayXf>& kept,
                             double slowest)
{
    const Index length = signals.length;
    const Index chunk = std::max({ shortest_chunk, length / most_chunks, 4 * signals.size() });
    const Index chunks = length / chunk;
    if (chunks < 2) {
        return { length, length };
    }
    const std::vector<scatter> totals = running_totals(signals, kept, chunk);
    const scatter& whole = totals.back();
    const auto dimensions = static_cast<double>(signals.size());
    const matrix floor =
        (rounding / std::max(whole.count, 1.0) * whole.sum.diagonal()).asDiagonal();
    const double parameters = dimensions * dimensions / 2;
    const double chance = chance_gain(parameters, costly_alarm);

    // The changed stretch may lie inside, as a burst does: try runs of 1, 2, 4... chunks too.
    gaussian_cost cost(floor);
    const double unsplit = whole.count > dimensions ? cost(whole) : 0;
    double best_gain = chance - parameters;
    std::pair<Index, Index> best{ 0, 0 };
    const auto consider = [&](Index first, Index last) {
        const auto inside = totals[last].sum - totals[first].sum;
        const double count = totals[last].count - totals[first].count;
        const double shorter = std::min(count, whole.count - count);
        if (shorter >= 2 * dimensions) {
            const double gain =
                unsplit - cost(inside, count) - cost(whole.sum - inside, whole.count - count);
            if (gain > best_gain && gain > least_contrast * shorter) {
                best_gain = gain;
                best = { first, last };
            }
        }
    };
    for (Index last = 1; last < chunks; ++last) {
        consider(0, last);
    }
    for (Index run = 2; run < chunks / 2; run *= 4) {
        for (Index first = 1; first + run < chunks; first += run) {
            consider(first, first + run);
        }
    }
    if (best.second == 0) {
        return { length, length };
    }

    // The longer side shows how slowly the covariance wavers by itself.
    const std::array<std::pair<Index, Index>, 3> sides{
        { { 0, best.first }, best, { best.second, chunks } }
    };
    const auto [from, to] =
        *std::max_element(sides.begin(), sides.end(), [](const auto& a, const auto& b) {
            return a.second - a.first < b.second - b.first;
        });
    const bool is_beyond_doubt = best_gain + parameters >= slowest * chance;
    const double spread = is_beyond_doubt
                              ? 1
                              : wavering(signals.part(from * chunk, (to - from) * chunk),
                                         (totals[to] - totals[from]).sum);
    if (best_gain + parameters < std::min(spread, slowest) * chance) {
        return { length, length };
    }

    const Index edge = best.first > 0 ? best.first : best.second;
    const Index end = best.first > 0 ? best.second : chunks;
    const Index samples = end < chunks ? end * chunk : length;
    if (totals[edge].count < dimensions) {
        return { edge * chunk, edge * chunk };
    }
    // A split is within a few chunks of its change, and a run holds it anywhere.
    const Index begin = std::max<Index>(edge - 4, 0) * chunk;
    const Index near = std::min(samples, (std::max(edge, best.second) + 4) * chunk) - begin;
    change_point rough =
        locate(gaussian_fit(totals[edge], floor), gaussian_fit(totals[end] - totals[edge], floor),
               signals.part(begin, near), kept.segment(begin, near));
    rough.earliest += begin;
    rough.latest += begin;
    return refine(rough, signals, kept, floor);
}

} // namespace

change_point first_change(const signal_set& signals,
                          const Eigen::Ref<const Eigen::ArrayXf>& kept,
                          double slowest)
{
    // Each split lies at an edge of a burst, and this many can come before the first is reached.
    constexpr int most_splits = 12;
    change_point first{ signals.length, signals.length };
    for (int split = 0; split < most_splits; ++split) {
        const change_point change =
            clearest_change(signals.part(0, first.earliest), kept.head(first.earliest), slowest);
        if (change.earliest == first.earliest) {
            break;
        }
        first = change;
    }
    return first;
}

} // namespace gr::bca
