// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/weak_search.h"

#include "tracking/appraisal.h"

#include <algorithm>
#include <numeric>

namespace gr::bca {
namespace {

// An output is limited by noise below 13 dB. Fewer independent samples than this have too many
// false maxima.
constexpr double limiting_noise = 0.05;
constexpr double least_count = 500;
// Noise rounds a box off, so the softest range serves best.
constexpr int octave = 2;
constexpr int evaluations = 40;
constexpr std::size_t most_samples = 8192;
constexpr int starts_for_each_direction = 5;
constexpr int most_random_starts = 40;
// Outputs that share more than this of their power are the same maximum, or lean on one source.
constexpr double same_share = 0.6;

} // namespace

bool weak_search::applies(const ensemble& found) const
{
    const auto noisy = [&](const track& source) {
        return source.evident && d_space.block().count() >= least_count * source.colour &&
               !is_sharp(source) && source.noise > limiting_noise;
    };
    const int evident = count_tracks(found, [](const track& source) { return source.evident; });
    return found.noise.has_spare() && count_tracks(found, noisy) > 0 &&
           (evident < d_settings.num_outputs || count_tracks(found, looks_mixed) > 0);
}

matrix weak_search::run(const ensemble& found)
{
    const int rank = d_space.rank();
    const int random_starts = std::min(starts_for_each_direction * rank, most_random_starts);
    matrix starts(found.size() + random_starts, rank);
    starts << d_space.whiten(found.rows),
        random_matrix(random_starts, rank, 2, 0).rowwise().normalized();
    d_excerpt.assign_excerpt(d_space.whitened(), most_samples);
    std::vector<double> values;
    for (int k = 0; k < starts.rows(); ++k) {
        matrix row = starts.row(k);
        d_ascent.climb(d_excerpt, row, octave, evaluations);
        values.push_back(d_ascent.evaluate(d_excerpt, row, octave));
        starts.row(k) = row;
    }

    std::vector<int> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return values[a] > values[b]; });
    const auto wanted = static_cast<std::size_t>(
        std::min(std::max(found.size(), d_settings.num_outputs), rank + 1));
    std::vector<int> chosen;
    for (const int k : order) {
        const auto same = [&](int other) {
            return std::norm(starts.row(k).dot(starts.row(other))) > same_share;
        };
        if (chosen.size() < wanted && std::none_of(chosen.begin(), chosen.end(), same)) {
            chosen.push_back(k);
        }
    }
    return times(starts(chosen, Eigen::all), d_space.whitening());
}

} // namespace gr::bca
