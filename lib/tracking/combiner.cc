// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/combiner.h"

#include "estimation/linear_algebra.h"
#include "kernels/streams.h"
#include "tracking/crosstalk.h"

#include <cmath>

namespace gr::bca {
namespace {

// Keeps the rounding of floats from being amplified where a direction is empty.
constexpr double loading = 1e-10;
// A shorter filter may cost each output 0.1 dB.
constexpr double shortening_loss = 0.023;

matrix flat_channels(const estimate& state, double time)
{
    matrix channels(state.antennas(), state.size());
    for (int k = 0; k < state.size(); ++k) {
        channels.col(k) = state.transmitters[k].channel.at(time);
    }
    return channels;
}

//! The antennas' autocovariance, and each transmitter's correlation with them, at lags from 0.
class second_moments
{
public:
    second_moments(const estimate& state, double time, lag_range lags)
        : d_state(state), d_lags(lags), d_autocovariance(state.noise)
    {
        const Index antennas = state.antennas();
        const matrix motion =
            state.noise_motion.degree() > 0 ? state.noise_motion.at(time) : matrix();
        for (std::size_t lag = 0; motion.size() > 0 && lag < state.noise.size(); ++lag) {
            d_autocovariance[lag] = times_adjoint(times(motion, state.noise[lag]), motion);
        }
        d_autocovariance.resize(lags.size(), matrix::Zero(antennas, antennas));
        d_targets.assign(lags.size(), matrix::Zero(antennas, state.size()));
        if (state.reach() == 0 && lags.size() == 1) {
            add_flat(time);
        } else {
            for (int k = 0; k < state.size(); ++k) {
                if (state.transmitters[k].is_modelled()) {
                    add_dispersive(k, state.transmitters[k].channel.at(time));
                }
            }
        }
        add_noise_like(motion);
    }

    //! The mean of y(n) y(n - lag)^H.
    matrix autocovariance(int lag) const
    {
        return lag >= 0 ? d_autocovariance[lag] : d_autocovariance[-lag].adjoint();
    }
    //! The mean of y(n - lag) s(n)^H.
    const matrix& targets(int lag) const { return d_targets[lag - d_lags.first]; }

private:
    void add_flat(double time)
    {
        const matrix channels = flat_channels(d_state, time);
        d_targets[0] = times(channels, d_state.correlation);
        d_autocovariance[0] += times_adjoint(d_targets[0], channels);
    }

    void add_dispersive(int k, const matrix& taps)
    {
        const transmitter& source = d_state.transmitters[k];
        const lag_range paths = source.channel.lags;
        const matrix responses =
            source.response(taps, paths.first, d_lags.size() + paths.size() - 1);
        const matrix targets = source.response(taps, -d_lags.last, d_lags.size());
        for (int lag = 0; lag < d_lags.size(); ++lag) {
            d_autocovariance[lag] += times_adjoint(responses.middleCols(lag, paths.size()), taps);
            d_targets[lag].col(k) = targets.col(d_lags.size() - 1 - lag);
        }
    }

    //! Their signals are the noise as heard from their directions, each without the others.
    void add_noise_like(const matrix& motion)
    {
        std::vector<int> indices;
        matrix directions(d_state.size(), d_state.antennas());
        for (int k = 0; k < d_state.size(); ++k) {
            if (!d_state.transmitters[k].is_modelled()) {
                directions.row(static_cast<Index>(indices.size())) =
                    d_state.transmitters[k].channel.terms[0].adjoint();
                indices.push_back(k);
            }
        }
        if (indices.empty()) {
            return;
        }
        const auto own = directions.topRows(static_cast<Index>(indices.size()));
        const std::vector<matrix>& noise = d_state.noise;
        const matrix matched = cholesky(loaded(noise[0], loading)).divide(own);
        const matrix beams = cholesky(times_adjoint(matched, own)).divide(matched.adjoint());
        for (int lag = d_lags.first; lag <= d_lags.last; ++lag) {
            if (const std::size_t apart = std::abs(lag); apart < noise.size()) {
                matrix heard = times(lag > 0 ? noise[apart].adjoint() : noise[apart], beams);
                if (motion.size() > 0) {
                    heard = times(motion, heard);
                }
                for (Index j = 0; j < heard.cols(); ++j) {
                    d_targets[lag - d_lags.first].col(indices[j]) = heard.col(j);
                }
            }
        }
    }

    const estimate& d_state;
    lag_range d_lags;
    std::vector<matrix> d_autocovariance;
    std::vector<matrix> d_targets;
};

//! 0, 1, -1, 2, -2...: every filter that starts the list is a shorter one.
std::vector<int> outward_lags(lag_range lags)
{
    std::vector<int> order{ 0 };
    for (int distance = 1; distance <= lags.reach(); ++distance) {
        for (const int lag : { distance, -distance }) {
            if (lags.holds(lag)) {
                order.push_back(lag);
            }
        }
    }
    return order;
}

//! How many lags are worth having, given what each explains of each signal.
Index useful_lags(const matrix& innovations, const Eigen::ArrayXd& powers, Index antennas)
{
    const Eigen::ArrayXd least =
        (powers - innovations.rowwise().squaredNorm().array()).max(1e-9 * powers);
    Eigen::ArrayXd errors = least;
    Index lags = innovations.cols() / antennas;
    for (; lags > 1; --lags) {
        errors +=
            innovations.middleCols((lags - 1) * antennas, antennas).rowwise().squaredNorm().array();
        if (!((errors / least).log().mean() < shortening_loss)) {
            break;
        }
    }
    return lags;
}

//! The weights that go with these innovations, for unit gain on signals of these powers.
matrix unbiased_weights(const cholesky& factor, matrix innovations, const estimate& state)
{
    for (int k = 0; k < state.size(); ++k) {
        // The MMSE filter shrinks its signal by the share that it explains.
        const double power = state.transmitters[k].autocorrelation(0).real();
        innovations.row(k) *= power / (innovations.row(k).squaredNorm() + 1e-6 * power + 1e-300);
    }
    return factor.weights(std::move(innovations));
}

//! The case that a moving channel needs many times a block: one tap, and a model for every signal.
filter design_flat(const estimate& state, double time)
{
    const matrix channels = flat_channels(state, time);
    matrix targets = times_adjoint(state.correlation, channels);
    const cholesky factor(loaded(times(channels, targets) + state.noise[0], loading));
    filter result{
        {}, unbiased_weights(factor, factor.innovations(std::move(targets)), state), {}, time
    };
    result.offsets = -times(result.weights, state.dc.at(time));
    return result;
}

//! In radians: the furthest that any transmitter's direction turns during a window.
double largest_turn(const estimate& state, const window& samples)
{
    double turn = 0;
    for (const transmitter& source : state.transmitters) {
        const bool is_turned = !source.is_modelled() && state.noise_motion.degree() > 0;
        const auto at = [&](double time) -> column_vector {
            return is_turned ? times(state.noise_motion.at(time), source.signature(time))
                             : matrix(source.signature(time));
        };
        const column_vector middle = at(samples.middle());
        turn = std::max(turn, ((at(static_cast<double>(samples.start)) - middle).norm() +
                               (at(static_cast<double>(samples.end())) - middle).norm()) /
                                  (middle.norm() + 1e-30));
    }
    if (const channel& leaks = state.crosstalk.paths; leaks.degree() > 0) {
        turn = std::max(turn, (leaks.at(static_cast<double>(samples.end())) -
                               leaks.at(static_cast<double>(samples.start)))
                                  .rowwise()
                                  .norm()
                                  .maxCoeff());
    }
    return turn;
}

//! The outputs of a moving channel. The filter moves in straight lines between a few designs.
void write_moving(const estimate& state, const window& samples, lag_range limits, sample* const* to)
{
    constexpr Index shortest_interval = 16;
    const auto length = static_cast<double>(samples.length());
    // A chord of this many radians stays within -55 dB of its arc, unless the array is nearly
    // singular.
    const double longest_chord = state.reach() == 0 ? 0.07 : 0.15;
    const double chords = largest_turn(state, samples) / longest_chord;
    const Index intervals = 1 + static_cast<Index>(std::min(chords, length / shortest_interval));
    const auto design = [&](Index at) {
        const auto time = static_cast<double>(samples.start + at);
        // Over a fiftieth of a chord, the filter turns by less than a chord misses.
        const bool is_at_hand = state.filter.weights.rows() == state.size() &&
                                50 * std::abs(time - state.filter.time) * chords < length;
        return is_at_hand ? state.filter : design_filter(state, time, limits);
    };
    filter earlier = design(0);
    short_list<sample*> parts(to, to + state.size());
    for (Index k = 0; k < intervals; ++k) {
        const Index begin = k * samples.length() / intervals;
        const Index end = (k + 1) * samples.length() / intervals;
        filter later = design(end);
        const signal_set part = samples.antennas.part(begin, end - begin);
        combine(earlier.weights, part.delays(earlier.lags.first, earlier.lags.last),
                earlier.offsets, parts.data());
        const waveforms last = apply(later, part);
        for (int j = 0; j < state.size(); ++j) {
            kernels::blend(parts[j], last.col(j).data(), part.length, 0,
                           1 / static_cast<float>(part.length));
            parts[j] += part.length;
        }
        earlier = std::move(later);
    }
}

} // namespace

lag_range filter_lags(const estimate& state, lag_range limits)
{
    if (state.reach() == 0) {
        return {};
    }
    // With few spare antennas the filter has to invert the echoes, which takes far more taps.
    const int spare = static_cast<int>(state.antennas()) - state.size();
    const int wanted = std::max(3 - spare, 1) * state.reach() + 4;
    return { std::max(limits.first, -wanted), std::min(limits.last, wanted) };
}

filter design_filter(const estimate& state, double time, lag_range limits)
{
    if (state.reach() == 0 && state.count_modelled() == state.size()) {
        return design_flat(state, time);
    }
    const Index antennas = state.antennas();
    const lag_range longest = filter_lags(state, limits);
    const second_moments moments(state, time, longest);
    const std::vector<int> order = outward_lags(longest);
    const auto count = static_cast<Index>(order.size());
    matrix stacked = matrix::Zero(count * antennas, count * antennas);
    matrix targets(state.size(), count * antennas);
    for (Index i = 0; i < count; ++i) {
        targets.middleCols(i * antennas, antennas) = moments.targets(order[i]).adjoint();
        for (Index j = 0; j <= i; ++j) {
            stacked.block(i * antennas, j * antennas, antennas, antennas) =
                moments.autocovariance(order[j] - order[i]);
        }
    }
    Eigen::ArrayXd powers(state.size());
    for (int k = 0; k < state.size(); ++k) {
        powers(k) = state.transmitters[k].autocorrelation(0).real();
    }

    const cholesky factor(loaded(std::move(stacked), loading));
    const matrix all = factor.innovations(std::move(targets));
    const Index lags = useful_lags(all, powers, antennas);
    const matrix weights = unbiased_weights(factor, all.leftCols(lags * antennas), state);

    const auto [first, last] = std::minmax_element(order.begin(), order.begin() + lags);
    filter result{ { *first, *last },
                   matrix(state.size(), lags * antennas),
                   column_vector::Zero(state.size()),
                   time };
    const matrix dc = state.dc.at(time);
    for (Index i = 0; i < lags; ++i) {
        const auto tap = weights.middleCols(i * antennas, antennas);
        result.weights.middleCols((order[i] - *first) * antennas, antennas) = tap;
        result.offsets -= times(tap, dc);
    }
    return state.crosstalk.exists() ? cancel_crosstalk(result, state.crosstalk) : result;
}

waveforms apply(const filter& taps, const signal_set& antennas)
{
    return combine(taps.weights, antennas.delays(taps.lags.first, taps.lags.last), taps.offsets);
}

waveforms outputs(const estimate& state, const window& samples, lag_range limits)
{
    waveforms result(samples.length(), state.size());
    write_outputs(state, samples, limits, columns_of(result).data());
    return result;
}

void write_outputs(const estimate& state,
                   const window& samples,
                   lag_range limits,
                   sample* const* to)
{
    if (state.is_moving() && state.size() > 0) {
        write_moving(state, samples, limits, to);
    } else {
        const lag_range lags = state.filter.lags;
        combine(state.filter.weights, samples.antennas.delays(lags.first, lags.last),
                state.filter.offsets, to);
    }
}

matrix covariance(const estimate& state, double time)
{
    return second_moments(state, time, {}).autocovariance(0);
}

} // namespace gr::bca
