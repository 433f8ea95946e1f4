// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/estimate.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"

namespace gr::bca {

namespace {

//! The covariance of the means over parts of this length.
matrix scatter_of_means(const waveforms& centred, Index length)
{
    matrix means(centred.cols(), centred.rows() / length);
    for (Index k = 0; k < means.cols(); ++k) {
        means.col(k) =
            centred.middleRows(k * length, length).colwise().sum().transpose().cast<complex>() /
            static_cast<double>(length);
    }
    return times_adjoint(means, means) / static_cast<double>(means.cols());
}

//! The mean without the directions in which it turns, as a carrier near the centre does.
column_vector steady_part(const column_vector& mean, const waveforms& centred)
{
    constexpr Index parts = 8;
    // A carrier that turns by a tenth of a radian scatters by this share of its power.
    constexpr double least_scatter = 1e-3;
    const Index length = std::max<Index>(centred.rows() / parts, 1);
    const auto [scatters, axes] = decompose(scatter_of_means(centred, length));
    const column_vector along = axes * mean;
    const Eigen::Array<bool, Eigen::Dynamic, 1> turns =
        scatters.array() > least_scatter * along.array().abs2();
    // A narrow signal scatters too, but less the longer the parts. FM near the centre does the
    // same, so that counts only where some direction proves that the radio has DC.
    const Index shorter = turns.all() ? 1 : std::max<Index>(length / parts, 1);
    const Eigen::ArrayXd expected =
        (axes * scatter_of_means(centred, shorter) * axes.adjoint()).diagonal().real() *
        (static_cast<double>(shorter) / static_cast<double>(length));
    constexpr double beyond_chance = 6;
    if (!(scatters.array() > beyond_chance * expected).any()) {
        return mean;
    }
    // Several carriers leave a mean in any direction.
    return axes.adjoint() * turns.select(0, along.array()).matrix();
}

} // namespace

matrix channel::at(double time) const
{
    matrix taps = terms.back();
    for (int power = degree(); power-- > 0;) {
        taps = taps * axis(time) + terms[power];
    }
    return taps;
}

channel& channel::operator*=(complex factor)
{
    for (matrix& term : terms) {
        term *= factor;
    }
    return *this;
}

complex transmitter::autocorrelation_at(int lag) const
{
    if (std::abs(lag) >= autocorrelation.size()) {
        return 0;
    }
    return lag >= 0 ? autocorrelation(lag) : std::conj(autocorrelation(-lag));
}

matrix transmitter::response(const matrix& taps, int lag, int count) const
{
    matrix shifts(taps.cols(), count);
    for (int column = 0; column < count; ++column) {
        for (int tap = 0; tap < taps.cols(); ++tap) {
            shifts(tap, column) = autocorrelation_at(lag + column - channel.lags.first - tap);
        }
    }
    return times(taps, shifts);
}

matrix transmitter::covariance(double time) const
{
    const matrix taps = channel.at(time);
    return times_adjoint(response(taps, channel.lags.first, channel.lags.size()), taps);
}

column_vector transmitter::signature(double time) const
{
    const matrix taps = channel.at(time);
    return taps.cols() == 1 ? taps : matrix(response(taps, 0) / autocorrelation(0));
}

matrix transmitter::responses(double time) const
{
    const matrix taps = channel.at(time);
    if (taps.cols() == 1) {
        return taps.transpose();
    }
    return response(taps, channel.lags.first, channel.lags.size()).transpose() / autocorrelation(0);
}

int estimate::reach() const
{
    int longest = 0;
    for (const transmitter& one : transmitters) {
        longest = std::max(longest, one.channel.lags.reach());
    }
    return longest;
}

void estimate::select(const std::vector<int>& indices)
{
    std::vector<transmitter> chosen;
    chosen.reserve(indices.size());
    for (const int k : indices) {
        chosen.push_back(transmitters[k]);
    }
    transmitters = std::move(chosen);
    crosstalk = {};
    correlation = correlation(indices, indices).eval();
    filter.weights = filter.weights(indices, Eigen::seqN(0, filter.weights.cols())).eval();
    filter.offsets = filter.offsets(indices).eval();
}

void estimate::scale(int index, complex factor)
{
    transmitter& source = transmitters[index];
    source.channel *= 1.0 / factor;
    if (source.is_modelled()) {
        source.fit.model = source.fit.model->turned(std::arg(factor));
    }
    source.autocorrelation *= std::norm(factor);
    source.noise_like.unwanted *= std::norm(factor);

    crosstalk = {};
    correlation.row(index) *= factor;
    correlation.col(index) *= std::conj(factor);
    filter.weights.row(index) *= factor;
    filter.offsets(index) *= factor;
}

Index estimate::longest_model_window() const
{
    Index longest = 0;
    for (const transmitter& one : transmitters) {
        longest = std::max(longest, one.is_modelled() ? one.fit.model->shortest_window() : 0);
    }
    return longest;
}

int estimate::count_modelled() const
{
    return static_cast<int>(
        std::count_if(transmitters.begin(), transmitters.end(),
                      [](const transmitter& one) { return one.is_modelled(); }));
}

std::vector<int> estimate::noise_like_indices() const
{
    std::vector<int> indices;
    for (int k = 0; k < size(); ++k) {
        if (!transmitters[k].is_modelled()) {
            indices.push_back(k);
        }
    }
    return indices;
}

int estimate::count_unreliable() const
{
    return static_cast<int>(
        std::count_if(transmitters.begin(), transmitters.end(),
                      [](const transmitter& one) { return !one.fit.reliable; }));
}

bool estimate::has_varying_power() const
{
    return std::any_of(transmitters.begin(), transmitters.end(),
                       [](const transmitter& one) { return one.noise_like.varying; });
}

estimate empty_estimate(Index antennas)
{
    estimate empty;
    empty.dc.terms = { column_vector::Zero(antennas) };
    empty.noise = { matrix::Zero(antennas, antennas) };
    empty.filter.weights.resize(0, antennas);
    return empty;
}

estimate empty_estimate(const window& samples, const tracking_settings& settings)
{
    const Index antennas = samples.antennas.size();
    estimate empty = empty_estimate(antennas);
    if (!settings.remove_dc) {
        return empty;
    }
    // The mean of n symbols is no DC, and taking it for one would cap the SINR at n.
    constexpr double trust_in_zero = 1024; // samples
    constexpr double trust_in_mean = 64;
    const column_vector mean = samples.mean();
    const waveforms centred = samples.centred(mean);
    const double count = samples.kept().sum();
    const double gain =
        count * count * times(cholesky(loaded(gram(centred), 1e-6)).whitener(), mean).squaredNorm();
    const double chance = chance_gain(static_cast<double>(antennas), harmless_alarm) * count /
                          std::max(count - 2 * static_cast<double>(antennas), 1.0);
    const bool has_dc =
        gain > chance * correlation_length(centred.col(0), waveform::Ones(centred.rows()));
    if (has_dc) {
        empty.dc.terms[0] = steady_part(mean, centred);
    }
    empty.dc_memory = has_dc ? trust_in_mean : trust_in_zero;
    return empty;
}

} // namespace gr::bca
