// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/fusion.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// A complex Gaussian exceeds this many variances once in 400.
constexpr double chance_variances = 6;
// A correlation is sure when this share of its square lies beyond that: once in 20000 by chance.
constexpr double sure_surprise = 0.4;
// A capture played in a loop keeps its chance correlations for ever. Squared, they stay below this.
constexpr double least_correlation = 0.002;
// What lies beyond chance widens the measurement's variance by this multiple of itself.
constexpr double distrust = 4;
// Noise figures a dB apart put about this share of an output's noise in each spare direction.
constexpr double uneven_noise = 0.01;
// Noise correlates two MMSE outputs by about this share of the product of their noise powers.
constexpr double shared_noise = 0.3;
// A spare direction that brings this share of an output's noise holds something that it cancels.
constexpr double needed_share = 0.3;

// The bias from full distortion, for each direction, as a share of the output's noise.
constexpr double distortion_bias = 0.3;

double noise_share(const track& source)
{
    constexpr double most = 0.3; // beyond it, the figure is ignorance and not noise
    return std::min({ source.noise, source.disturbance, most });
}

//! A model that is not a constellation also steers by how distortion changes the signal's peaks.
double row_error(const ensemble& state, int index)
{
    const track& source = state.tracks[index];
    return source.error + (source.model.decided()
                               ? 0
                               : state.noise.distortion() * distortion_bias * noise_share(source));
}

//! A measurement whose square, but for the errors, would be about `other_variance`.
struct constraint {
    double surprise; //!< how far its square lies beyond chance
    double share;    //!< of it that this row's error explains
    double leak;     //!< what is left of this row's error

    constraint(double square, double error, double other_variance)
        : surprise(std::max(square - chance_variances * (error + other_variance), 0.0)),
          share(error / (error + other_variance + distrust * surprise)), leak(error * (1 - share))
    {
    }
};

} // namespace

void fusion::fuse(ensemble& state)
{
    state.rows = state.own_rows;
    for (int i = 0; i < state.size(); ++i) {
        leave_noise_subspace(state, i, true);
    }
    decorrelate(state, true);
}

void fusion::inspect(ensemble& state)
{
    for (int i = 0; i < state.size(); ++i) {
        leave_noise_subspace(state, i, false);
    }
    decorrelate(state, false);
}

void fusion::leave_noise_subspace(ensemble& state, int index, bool move)
{
    track& source = state.tracks[index];
    const Eigen::Index inputs = state.rows.cols() - 1;
    auto weights = state.rows.row(index).tail(inputs);
    const auto mean = state.moments.col(0).tail(inputs);
    const auto spare = state.noise.spare_directions();
    const double noise = state.noise.output_noise(state.rows, index);
    source.leak = (state.rank - state.size()) * source.error; // delays have no constraint
    source.spare_is_noise = true;
    for (int k = 0; k < spare.rows(); ++k) {
        const complex weight = spare.row(k).dot(weights);
        const double power = std::norm(weight) * state.noise.level();
        const constraint outside(power, row_error(state, index),
                                 uneven_noise * noise_share(source));
        if (outside.surprise > needed_share * noise) {
            source.spare_is_noise = false;
        }
        if (move) {
            weights -= outside.share * weight * spare.row(k);
            state.rows(index, 0) +=
                outside.share * weight * spare.row(k).transpose().cwiseProduct(mean).sum();
        }
    }
}

void fusion::correlate(const ensemble& state)
{
    multiply(state.rows, state.moments, d_heard);
    multiply_adjoint(d_heard, state.rows, d_output_moments);
}

void fusion::decorrelate(ensemble& state, bool move)
{
    correlate(state);
    const int size = state.size();
    d_blend.setIdentity(size, size);
    for (int i = 0; i < size; ++i) {
        track& source = state.tracks[i];
        source.power = d_output_moments(i, i).real();
        const complex mean = d_heard(i, 0);

        const constraint centred(std::norm(mean) / source.power,
                                 source.error + std::max(source.wander, 0.0),
                                 source.colour / state.remembered);
        source.leak += move ? centred.leak : source.error;
        state.rows(i, 0) -= move ? centred.share * mean : 0;

        source.correlated = false;
        for (int j = 0; j < size; ++j) {
            const track& other = state.tracks[j];
            if (j == i) {
                continue;
            }
            const complex regression = d_output_moments(i, j) / d_output_moments(j, j).real();
            const double square =
                std::norm(regression) * d_output_moments(j, j).real() / source.power;
            const double chance = std::min(source.colour, other.colour) / state.remembered;
            const constraint apart(square, row_error(state, i),
                                   row_error(state, j) + chance +
                                       shared_noise * noise_share(source) * noise_share(other));
            d_blend(i, j) = -apart.share * regression;
            source.leak += move ? apart.leak : source.error;
            const double kept = 1 - apart.share * (1 + row_error(state, j) / row_error(state, i));
            // An MMSE row lets another source through by as much as the outputs stay correlated.
            source.leak += other.evident ? std::max(square * kept * kept - chance, 0.0) : 0;
            source.correlated = source.correlated || (apart.surprise > sure_surprise * square &&
                                                      square > least_correlation);
        }
    }
    if (move) {
        multiply(d_blend, state.rows, d_rows);
        state.rows = d_rows;
        multiply(d_blend, d_output_moments, d_blended);
        for (int i = 0; i < size; ++i) {
            state.tracks[i].power = d_blend.row(i).dot(d_blended.row(i)).real();
        }
    }
}

} // namespace gr::bca
