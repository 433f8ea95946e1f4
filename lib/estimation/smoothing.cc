// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/smoothing.h"

#include "estimation/significance.h"

#include <cmath>

namespace gr::bca {
namespace {

struct filtered_walk {
    Eigen::ArrayXd means;
    Eigen::ArrayXd variances;
    double log_likelihood; //!< at the best variance of the noise
};

//! Variances are in units of the noise's.
filtered_walk filter_walk(const Eigen::ArrayXd& measured, double step_variance)
{
    filtered_walk walk{ measured, Eigen::ArrayXd::Ones(measured.size()), 0 };
    double innovations = 1e-30;
    for (Eigen::Index n = 1; n < measured.size(); ++n) {
        const double predicted = walk.variances(n - 1) + step_variance;
        const double innovation = measured(n) - walk.means(n - 1);
        walk.variances(n) = predicted / (predicted + 1);
        walk.means(n) = walk.means(n - 1) + walk.variances(n) * innovation;
        innovations += innovation * innovation / (predicted + 1);
    }
    const auto steps = measured.size() - 1;
    walk.log_likelihood = ((1 - walk.variances.tail(steps)).log().sum() -
                           static_cast<double>(steps) * std::log(innovations)) /
                          2;
    return walk;
}

} // namespace

smoothed_track smooth(const Eigen::ArrayXd& measured)
{
    const Eigen::Index size = measured.size();
    const double half = static_cast<double>(size - 1) / 2;
    const Eigen::ArrayXd time = Eigen::ArrayXd::LinSpaced(size, -half, half);
    smoothed_track track;
    track.mean = measured.mean();
    track.slope = size > 1 ? (time * measured).sum() / time.square().sum() : 0;
    track.values = track.mean + track.slope * time;
    // Fewer leave nothing to tell a walk from noise by.
    constexpr Eigen::Index fewest = 6;
    if (size < fewest) {
        return track;
    }

    const Eigen::ArrayXd rest = measured - track.values;
    filtered_walk best = filter_walk(rest, 0);
    best.log_likelihood += chance_gain(0.5, harmless_alarm);
    double best_step = 0;
    for (const double step_variance : { 0.01, 0.06, 0.4, 2.5, 15.0 }) {
        filtered_walk walk = filter_walk(rest, step_variance);
        if (walk.log_likelihood > best.log_likelihood) {
            best = std::move(walk);
            best_step = step_variance;
        }
    }
    track.wanders = best_step > 0;
    if (track.wanders) {
        for (Eigen::Index n = size - 1; n-- > 0;) {
            best.means(n) += best.variances(n) / (best.variances(n) + best_step) *
                             (best.means(n + 1) - best.means(n));
        }
        track.values += best.means;
    }
    return track;
}

} // namespace gr::bca
