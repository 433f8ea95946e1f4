// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/faces.h"

#include "bca/algebra.h"
#include "bca/levels.h"

#include <boost/math/special_functions/erf.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace gr::bca {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

//! The numbers of samples at which a face is tried: from `least` to half of all, 1.5 times apart.
std::vector<Index> face_sizes(Index least, Index count)
{
    std::vector<Index> sizes;
    for (Index size = count / 2; size >= least; size = size * 2 / 3) {
        sizes.push_back(size);
    }
    std::reverse(sizes.begin(), sizes.end());
    return sizes;
}

/*!
 * Under Gaussian noise of deviation s, the probit of any distribution function rises by at most
 * 1 / s. So each pair of quantiles sets a ceiling on the noise's variance.
 */
double noise_ceiling(const VectorXd& depths, double independent_share)
{
    // The root of a count has a deviation of one half: this is two of them.
    constexpr double margin = 1;
    const double count = independent_share * static_cast<double>(depths.size());
    const auto probit = [&](Index size, double shift) {
        const double root = std::sqrt(independent_share * static_cast<double>(size)) + shift;
        const double tail = std::pow(std::max(root, margin), 2) / count;
        return tail < 1 ? M_SQRT2 * boost::math::erfc_inv(2 * tail) : -HUGE_VAL;
    };
    const std::vector<Index> sizes = face_sizes(1, depths.size());
    std::vector<double> least_outer_probits;
    double deviation = 1;
    for (const Index size : sizes) {
        const double most_inner_probit = probit(size, -margin);
        for (std::size_t k = 0; k < least_outer_probits.size(); ++k) {
            const double rise = least_outer_probits[k] - most_inner_probit;
            if (rise > 0) {
                deviation = std::min(deviation, (depths(size - 1) - depths(sizes[k] - 1)) / rise);
            }
        }
        least_outer_probits.push_back(probit(size, margin));
    }
    return deviation * deviation;
}

/*!
 * The variance of whatever blurs the edge, from how far the outer samples reach beyond what the
 * density further in would give. Unlike the ceiling, it also holds for a bounded source that the
 * inputs are too few to show: that leaves a ramp with a sharp foot.
 */
double ramp_variance(const VectorXd& depths)
{
    // Outer samples are counted from this fraction of them on, where tails of all shapes agree.
    constexpr Index outermost = 8;
    // They then overreach by about two thirds of the blur's deviation, less the allowance below.
    constexpr double reach_for_each_deviation = 0.5;
    constexpr double chance_deviations = 3;
    double reach = 0;
    for (const Index size : face_sizes(4 * outermost, depths.size())) {
        const double outer = depths(size / 2) - depths(size / 2 / outermost);
        const double inner = (depths(size) - depths(size / 2)) * (1 - 1.0 / outermost);
        const double chance = 1 + chance_deviations / std::sqrt(static_cast<double>(size) / 2);
        if (inner > chance * chance * outer) { // past the outermost level of a discrete source
            break;
        }
        reach = std::max(reach, outer - chance * inner);
    }
    return std::pow(reach / reach_for_each_deviation, 2);
}

/*!
 * A leak l makes a face at least l times as thick as it is wide in its narrowest direction. The
 * width counts twice, so that the noise around one corner does not pass for a face.
 *
 * \param outermost_first the samples; the output is their first row
 */
double leak_ceiling(const MatrixXd& outermost_first)
{
    // Enough samples to show a width in each direction.
    constexpr Index least_size = 16;
    constexpr Index for_each_dimension = 4;
    // The variance that floats leave on an output.
    constexpr double rounding = 1e-13;
    const Index dimensions = outermost_first.rows();
    if (dimensions == 1) {
        return 0;
    }
    MatrixXd products = MatrixXd::Zero(dimensions, dimensions);
    VectorXd widths;
    Index summed = 0;
    double leak = 1;
    for (const Index size : face_sizes(std::max(least_size, for_each_dimension * dimensions),
                                       outermost_first.cols())) {
        const auto added = outermost_first.middleCols(summed, size - summed);
        products += added * added.transpose();
        summed = size;
        const VectorXd mean = outermost_first.leftCols(size).rowwise().mean();
        const MatrixXd spread = products / static_cast<double>(size) - mean * mean.transpose();
        if (spread(0, 0) < leak) {
            eigenvalues(spread.bottomRightCorner(dimensions - 1, dimensions - 1).cast<complex>(),
                        widths);
            const double width = std::clamp(widths(0), rounding, 1.0);
            leak = std::min(leak, std::max(spread(0, 0), rounding) / (width * width));
        }
    }
    return leak;
}

//! The samples, reflected so that the first row is the output.
MatrixXd output_first(const MatrixXd& whitened, const VectorXd& unit)
{
    VectorXd mirror = unit;
    mirror(0) += std::copysign(1.0, unit(0));
    mirror.normalize();
    return std::copysign(1.0, unit(0)) * (2 * mirror * (mirror.transpose() * whitened) - whitened);
}

} // namespace

face_reading
read_faces(const MatrixXd& whitened, const VectorXd& direction, double independent_share)
{
    // The share of the samples on each face that place it, few enough for any outermost level.
    constexpr Index placing_divisor = 32;
    const VectorXd unit = direction.normalized();
    const VectorXd output = whitened.transpose() * unit;
    std::vector<Index> order(output.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return output(a) < output(b); });

    const MatrixXd turned = output_first(whitened, unit);
    face_reading reading;
    double least_blur = 1;
    double least_ramp = 1;
    for (const double inward : { 1, -1 }) {
        const VectorXd sorted = output(order);
        const VectorXd depths = inward * (sorted.array() - sorted(0));
        const double ramp = ramp_variance(depths);
        const double blur = std::max(noise_ceiling(depths, independent_share), ramp);
        least_ramp = std::min(least_ramp, ramp);
        least_blur = std::min(least_blur, blur);
        if (blur < reading.unwanted) {
            reading.unwanted =
                std::min(reading.unwanted,
                         blur + leak_ceiling(turned(Eigen::seqN(0, turned.rows()), order)));
        }
        reading.centre += sorted.head(sorted.size() / placing_divisor + 1).mean() / 2;
        std::reverse(order.begin(), order.end());
    }
    // Counts of levels need a steadier share than batch means give. Fast signals show it directly.
    const Index pairs = output.size() - 1;
    const double smoothness = output.head(pairs).dot(output.tail(pairs)) / output.squaredNorm();
    const double share = std::max(independent_share, 1 - 2 * std::abs(smoothness));
    reading.discrete =
        is_discrete(output, output(order), share, turned(Eigen::seqN(1, turned.rows() - 1), order));
    if (reading.discrete) {
        reading.hidden =
            distance_from_one_source(turned, output(order), share, least_blur, least_ramp);
    }
    // Once the faces have proved one source, what its levels leave is the error itself. Samples
    // that stray to the next level hide up to 1 dB of it.
    constexpr double proved = 0.11;
    constexpr double strays = 1.26;
    if (reading.discrete && reading.unwanted < proved) {
        reading.unwanted = std::min(reading.unwanted, strays * reading.hidden);
    }
    reading.unwanted = std::max(reading.unwanted, reading.hidden);
    return reading;
}

} // namespace gr::bca
