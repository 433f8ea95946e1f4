// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/clipping.h"

#include "estimation/linear_algebra.h"

#include <algorithm>
#include <numeric>

namespace gr::bca {
namespace {

struct clipped_rail {
    Index time;
    Index signal;
    complex outward; //!< 1, -1, j or -j
};

//! Adds the rails that stand at a signal's highest or lowest value, if they pile up there.
void find_clipped(const waveform_view& z, Index signal, std::vector<clipped_rail>& found)
{
    constexpr int fewest = 3;
    const auto rails = Eigen::ArrayXf::Map(reinterpret_cast<const float*>(z.data()), 2 * z.size());
    const float largest = rails.abs().maxCoeff();
    if (std::accumulate(rails.data(), rails.data() + rails.size(), 0, [=](int count, float rail) {
            return count + (std::abs(rail) == largest ? 1 : 0);
        }) < fewest) {
        return;
    }
    for (const float limit : { rails.maxCoeff(), rails.minCoeff() }) {
        // Unclipped, even 8 bits leave fewer at the last code than in the 3 % below it. And a
        // signal that is discrete itself has none in the fifth below.
        const Index piled = std::count(rails.data(), rails.data() + rails.size(), limit);
        const auto within = [&](float share) {
            return (rails / limit > 1 - share).count() - piled;
        };
        if (piled < fewest || piled < within(0.03F) / 2 || within(0.2F) < piled / 8 + 1) {
            continue;
        }
        for (Index n = 0; n < rails.size(); ++n) {
            if (rails(n) == limit) {
                found.push_back({ n / 2, signal,
                                  (limit > 0 ? 1.0 : -1.0) * (n % 2 == 0 ? 1.0 : complex(0, 1)) });
            }
        }
    }
}

//! Gauss and Seidel's method for the least (y - mean)^H precision (y - mean), moving only outward.
void extend(const clipped_rail* rails,
            Index count,
            const matrix& precision,
            const column_vector& mean,
            Eigen::Ref<waveforms> signals)
{
    const int sweeps = count == 1 ? 1 : 12;
    const Index time = rails[0].time;
    column_vector gradient =
        times(precision, signals.row(time).transpose().cast<complex>().matrix() - mean);
    Eigen::ArrayXd excess = Eigen::ArrayXd::Zero(count);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (Index k = 0; k < count; ++k) {
            const Index a = rails[k].signal;
            const double step = std::max(-(gradient(a) * std::conj(rails[k].outward)).real() /
                                             precision(a, a).real(),
                                         -excess(k));
            excess(k) += step;
            gradient += step * rails[k].outward * precision.col(a);
        }
    }
    for (Index k = 0; k < count && excess.allFinite(); ++k) {
        signals(time, rails[k].signal) += sample(excess(k) * rails[k].outward);
    }
}

} // namespace

bool restore_clipped(Eigen::Ref<waveforms> signals)
{
    std::vector<clipped_rail> clipped;
    for (Index a = 0; a < signals.cols() && signals.cols() > 1 && signals.rows() > 0; ++a) {
        find_clipped(signals.col(a), a, clipped);
    }
    if (clipped.empty()) {
        return false;
    }
    Eigen::ArrayXf whole = Eigen::ArrayXf::Ones(signals.rows());
    for (const clipped_rail& rail : clipped) {
        whole(rail.time) = 0;
    }
    const double count = whole.sum();
    // Fewer leave directions that are empty by chance.
    if (count < 16 * static_cast<double>(signals.cols())) {
        return true;
    }
    waveforms unclipped = signals;
    weigh(unclipped, whole);
    const column_vector mean = unclipped.colwise().sum().transpose().cast<complex>() / count;
    const matrix precision =
        cholesky(loaded(gram(unclipped) / count, 1e-6) - times_adjoint(mean, mean)).inverse();

    const auto is_earlier = [](const clipped_rail& a, const clipped_rail& b) {
        return a.time < b.time;
    };
    std::stable_sort(clipped.begin(), clipped.end(), is_earlier);
    for (auto first = clipped.begin(); first != clipped.end();) {
        const auto last = std::upper_bound(first, clipped.end(), *first, is_earlier);
        extend(&*first, last - first, precision, mean, signals);
        first = last;
    }
    return true;
}

} // namespace gr::bca
