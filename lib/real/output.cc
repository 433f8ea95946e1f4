// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/output.h"

#include "dca/evidence.h"

#include <algorithm>

namespace gr::bca::real {
namespace {

double to_inverse_sinr(double unwanted_share)
{
    return unwanted_share / std::max(1 - unwanted_share, unwanted_share / worst_inverse_sinr);
}

} // namespace

bool within_lock(double inverse_sinr, bool was_locked)
{
    // A lock is gained at 9 dB and lost at 8 dB.
    constexpr double to_gain = 0.125;
    constexpr double to_keep = 0.158;
    return inverse_sinr < (was_locked ? to_keep : to_gain);
}

output rate(const matrix& whitened, const vector& direction)
{
    const auto count = static_cast<double>(whitened.cols());
    output rated;
    rated.direction = direction.normalized();
    const vector samples = whitened.transpose() * rated.direction;
    rated.independent_samples = dca::effective_samples(samples);
    const Eigen::Index pairs = samples.size() - 1;
    rated.autocorrelation = samples.head(pairs).dot(samples.tail(pairs)) / count;
    rated.faces = read_faces(whitened, rated.direction, rated.independent_samples / count);
    rated.inverse_sinr = to_inverse_sinr(rated.faces.unwanted);
    rated.bounded = within_lock(rated.inverse_sinr, false);
    rated.non_gaussian = rated.bounded || dca::is_non_gaussian(samples, count, whitened.rows());
    return rated;
}

output with_isolation(output rated, const dca::output_quality& quality)
{
    const double interference = std::max(quality.interference, rated.faces.hidden);
    const bool clean = within_lock(to_inverse_sinr(interference), false);
    rated.isolated = clean && quality.sinr() > 0;
    rated.non_gaussian = rated.non_gaussian || rated.isolated;
    rated.unmixed = clean && rated.non_gaussian;
    return rated;
}

output rate(const matrix& whitened, const vector& direction, const dca::contrast_function& contrast)
{
    const dca::output_quality quality = dca::assess(whitened, contrast, direction);
    output rated = with_isolation(rate(whitened, direction), quality);
    // Levels too faint to be examined prove nothing.
    const double sinr = quality.sinr(rated.faces.discrete);
    if (sinr * rated.inverse_sinr > 1) {
        rated.inverse_sinr = std::max(1 / sinr, to_inverse_sinr(rated.faces.hidden));
    }
    return rated;
}

int count_locked(const std::vector<output>& outputs)
{
    const auto locked = [](const output& each) { return each.locked(); };
    return static_cast<int>(std::count_if(outputs.begin(), outputs.end(), locked));
}

int count_non_gaussian(const std::vector<output>& outputs)
{
    const auto non_gaussian = [](const output& each) { return each.non_gaussian; };
    return static_cast<int>(std::count_if(outputs.begin(), outputs.end(), non_gaussian));
}

matrix directions(const std::vector<output>& outputs)
{
    matrix rows(outputs.size(), outputs.front().direction.size());
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
        rows.row(i) = outputs[i].direction;
    }
    return rows;
}

} // namespace gr::bca::real
