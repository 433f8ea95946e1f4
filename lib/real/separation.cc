// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/separation.h"

#include "bca/algebra.h"
#include "dca/geometry.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::real {
namespace {

//! How an output of zero mean and unit power in this block should come out.
struct level {
    double gain = 1;
    double mean = 0; //!< before the gain
    double memory;   //!< the samples that both rest on
};

//! `response` is the output's to the earlier source's channel; `mean` is that source's in this
//! block.
level continue_level(double memory, double response, double mean, bool bounded, double count)
{
    // Blocks over which both are averaged: long against a syllable, or a row of a picture.
    constexpr double longest_memory = 32;
    // A bounded source is steady, so that 3 dB of power or 13 dB below it in DC is the receiver's.
    constexpr double jump_power_ratio = 2;
    constexpr double jump_mean_square = 0.05;
    const double power = 1 / (response * response);
    if (bounded && (std::abs(std::log(power)) > std::log(jump_power_ratio) ||
                    mean * mean > jump_mean_square * power)) {
        return { 1, 0, count };
    }
    const double samples = count + std::min(memory, longest_memory * count);
    const double share = count / samples;
    return { std::sqrt(power / (1 + share * (power - 1))), (1 - share) * mean * response, samples };
}

struct offset_estimate {
    double value;
    double variance;
};

//! The mean of n samples leaves an offset of power 1 / n. A box's centre can do better.
offset_estimate best_offset(const output& found, const level& averaged)
{
    // The centre of a box errs by about this share of the noise and interference.
    constexpr double centre_error_share = 0.05;
    // A centre further than this many deviations from the mean belongs to a lopsided source.
    constexpr double lopsided_deviations = 4;
    const offset_estimate mean{ averaged.mean, 1 / averaged.memory };
    const offset_estimate centre{ -found.faces.centre, centre_error_share * found.inverse_sinr };
    const bool agree =
        std::abs(centre.value - mean.value) < lopsided_deviations * std::sqrt(mean.variance);
    return found.bounded && agree && centre.variance < mean.variance ? centre : mean;
}

//! The regression of the inputs on the sources, which holds for correlated sources too.
matrix channel_of(const matrix& weights, const matrix& covariance)
{
    // Keeps the inverse finite should two outputs carry the same signal.
    constexpr double ridge = 1e-6;
    const matrix heard = covariance * weights.transpose();
    matrix source_covariance = weights * heard;
    source_covariance.diagonal().array() += ridge;
    const matrix precision = inverse(source_covariance.cast<complex>()).real();
    return heard * precision;
}

} // namespace

matrix warm_rows(const separation& before, const moments& block, const matrix& whitening)
{
    const Eigen::Index rank = whitening.rows();
    if (before.size() == 0 || before.size() > rank) {
        return {};
    }
    matrix known = before.weights * block.covariance * whitening.transpose();
    known.rowwise().normalize();
    if (!known.allFinite()) {
        return {};
    }
    matrix rows(rank, rank);
    rows.topRows(before.size()) = known;
    rows.bottomRows(rank - before.size()) = dca::complement(known.transpose()).transpose();
    return rows;
}

separation carry_over(const separation& before,
                      const std::vector<output>& outputs,
                      const moments& block,
                      const matrix& whitening)
{
    // An output continues a source when it takes this share of what that would send in.
    constexpr double same_share = 0.8;
    separation next(block.mean.size());
    if (outputs.empty()) {
        return next;
    }
    next.weights = directions(outputs) * whitening;
    next.offsets.resize(next.weights.rows());
    next.memory.resize(next.weights.rows());
    const matrix responses = next.weights * before.channel;
    const vector means = before.weights * block.mean + before.offsets;
    for (Eigen::Index i = 0; i < next.weights.rows(); ++i) {
        const output& found = outputs[i];
        level now{ 1, 0, block.count };
        bool locked = found.locked();
        for (int j = 0; j < before.size(); ++j) {
            if (std::pow(responses(i, j), 2) > same_share * responses.col(j).squaredNorm()) {
                now = continue_level(before.memory(j), responses(i, j), means(j), found.bounded,
                                     block.count);
                locked |= before.ratings[j].locked &&
                          (found.unmixed || within_lock(found.inverse_sinr, true));
            }
        }
        const offset_estimate offset = best_offset(found, now);
        next.offsets(i) = now.gain * (offset.value - next.weights.row(i).dot(block.mean));
        next.weights.row(i) *= now.gain;
        next.memory(i) = now.memory;
        next.ratings.push_back(
            { found.inverse_sinr + offset.variance, found.alpha, found.non_gaussian, locked });
        next.independent_share =
            std::min(next.independent_share, found.independent_samples / block.count);
    }
    next.channel = channel_of(next.weights, block.covariance);
    return next;
}

} // namespace gr::bca::real
