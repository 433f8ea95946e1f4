// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/range_estimate.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::bca {
namespace {

// A face's depth is 1 - alpha. The density is taken within this share of the depth on either
// side: about one standard deviation of the noise where alpha is well chosen.
constexpr double band_share = 0.3;
// Samples this close to an extreme are tied with it, as far as floats can tell.
constexpr double least_depth = 1e-6;

kernels::faces faces_at(kernels::extremes edge, double depth)
{
    return { (edge.highest + edge.lowest) / 2,
             static_cast<float>((1 - depth) * (edge.highest - edge.lowest) / 2) };
}

//! How many samples lie on the faces at each of a falling series of depths, which ends in zero.
struct edge_profile {
    // Depths from here down in steps of sqrt(2), the last under a thousandth.
    static constexpr double deepest = 0.8;
    static constexpr int steps = 22;

    double half_range;
    std::array<double, steps + 1> depth{};
    std::array<double, steps + 1> beyond{};

    edge_profile(const float* rail, std::size_t padded)
    {
        const kernels::extremes edge = kernels::find_extremes(rail, padded);
        half_range = (edge.highest - edge.lowest) / 2;
        for (int k = 0; k < steps; ++k) {
            depth[k] = k == 0 ? deepest : depth[k - 1] * M_SQRT1_2;
            beyond[k] = kernels::count_faces(rail, padded, faces_at(edge, depth[k]));
        }
    }
};

} // namespace

range_estimate estimate_range(const float* rail, std::size_t padded, double alpha)
{
    const kernels::extremes edge = kernels::find_extremes(rail, padded);
    const double depth = std::max(1 - alpha, least_depth);
    const double band = band_share * depth * (edge.highest - edge.lowest) / 2;
    range_estimate estimate;
    estimate.faces = faces_at(edge, depth);
    const auto sums = kernels::sum_faces(rail, padded, estimate.faces, static_cast<float>(band));
    if (sums.upper_count > 0 && sums.lower_count > 0) {
        estimate.upper_count = sums.upper_count;
        estimate.lower_count = sums.lower_count;
        estimate.upper_mean = sums.upper_sum / sums.upper_count;
        estimate.lower_mean = sums.lower_sum / sums.lower_count;
        estimate.density = sums.band_count / (2 * band);
        estimate.density_deviation = std::sqrt(sums.band_count) / (2 * band);
    }
    return estimate;
}

double choose_alpha(const float* rail, std::size_t padded, double count, double variance)
{
    // The best of many noisy counts flatters itself: discount each by this many deviations.
    constexpr double caution = 2;
    // For a rail that shows no preference, the middle of the paper's values.
    constexpr double plain_alpha = 0.8;

    const auto [half_range, depth, beyond] = edge_profile(rail, padded);
    double best_alpha = plain_alpha;
    double best_information = 0;
    double amplitude_sum = 0; // of the samples on the faces
    for (int k = edge_profile::steps - 1; k > 0; --k) {
        amplitude_sum +=
            (beyond[k] - beyond[k + 1]) * half_range * (1 - (depth[k] + depth[k + 1]) / 2);
        const double in_band = beyond[k - 1] - beyond[k + 1];
        const double density =
            (in_band - caution * std::sqrt(in_band)) / (half_range * (depth[k - 1] - depth[k + 1]));
        // What a Gaussian rail would show as well says nothing.
        const double curvature = density - amplitude_sum / variance;
        const double scatter = beyond[k] - amplitude_sum * amplitude_sum / (variance * count);
        if (curvature > 0 && scatter > 0 && curvature * curvature > best_information * scatter) {
            best_information = curvature * curvature / scatter;
            best_alpha = 1 - depth[k];
        }
    }
    return best_alpha;
}

double edge_blur(const float* rail, std::size_t padded, double count)
{
    // Deviations by which the density has to fall toward the extreme, at the best of many depths.
    constexpr double caution = 5;
    // Beyond this share of the samples, the density is that of the source's middle.
    constexpr double outer_share = 0.5;

    const auto [half_range, depth, beyond] = edge_profile(rail, padded);
    double blur = 0;
    for (int k = 2; k < edge_profile::steps; ++k) {
        const double further_in = beyond[k - 2] - beyond[k];
        if (further_in > 0 && beyond[k - 2] <= outer_share * count) {
            // The depth that the outer samples would fill, were they as dense as the next ones.
            const double filled = (depth[k - 2] - depth[k]) * beyond[k] / further_in;
            const double chance = 1 + caution / std::sqrt(std::min(beyond[k], further_in));
            blur = std::max(blur, depth[k] - chance * filled);
        }
    }
    return blur;
}

kernels::score_sums score_range(const float* rail,
                                std::size_t padded,
                                double count,
                                const range_estimate& estimate,
                                double weight,
                                double keep,
                                float* score)
{
    kernels::face_score amounts{ 0, 0, static_cast<float>(keep) };
    if (estimate.valid()) {
        amounts.upper = static_cast<float>(weight * count / estimate.upper_count);
        amounts.lower = static_cast<float>(-weight * count / estimate.lower_count);
    }
    return kernels::score_faces(rail, padded, estimate.faces, amounts, score);
}

} // namespace gr::bca
