// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/change_detector.h"

#include "estimation/dependence.h"
#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "estimation/subspace.h"
#include "kernels/streams.h"
#include "tracking/combiner.h"

namespace gr::bca {
namespace {

// Over this many independent samples, the power of noise strays by a factor of two once in 10^10.
constexpr Index steady_chunk = 128;
constexpr double power_tolerance = 2;
// One sample in this many is checked against a model, and more where no null keeps watch.
constexpr Index checked_share = 48;
constexpr Index unwatched_share = 4;

bool keeps_power(const sample* z, Index length, Index chunk, double power, double lowest)
{
    constexpr Index batch = 32;
    std::array<float, batch> energies{};
    for (Index begin = 0; begin < length; begin += batch * chunk) {
        const Index samples = std::min(length - begin, batch * chunk);
        kernels::chunk_energies(z + begin, samples, chunk, energies.data());
        for (Index k = 0; k * chunk < samples; ++k) {
            // A chunk that is cut short can only show a rise.
            const double level = energies[k] / (power * static_cast<double>(chunk));
            if (!(level < power_tolerance) || (level < lowest && (k + 1) * chunk <= samples)) {
                return false;
            }
        }
    }
    return true;
}

//! Filters that null every transmitter and DC, where there are antennas to spare.
std::vector<filter> find_nulls(const adaptation& last)
{
    const estimate& state = last.state;
    const Index antennas = state.antennas();
    // Longer ones would hardly be deeper.
    constexpr int longest = 4;
    const lag_range lags{ std::max(state.filter.lags.first, -longest),
                          std::min(state.filter.lags.last, longest) };
    matrix rows(0, antennas);
    if (lags.size() == 1) {
        const subspace all = split_subspace(covariance(state, last.samples.middle()), 1, 1);
        rows = all.whitener(all.size()).bottomRows(std::max(all.size() - state.size(), 0));
    } else if (state.size() < antennas) {
        // What the other taps cannot predict of the first antenna's middle one.
        const waveforms centred = last.samples.centred(state.dc.terms[0]);
        const Index length = centred.rows() - 2 * Index{ lags.reach() };
        signal_set delays =
            signal_set(centred).part(lags.reach(), length).delays(lags.first, lags.last);
        matrix products = loaded(gram(delays), 1e-6) / static_cast<double>(length);
        for (int lag = lags.first; lag <= lags.last;
             ++lag) { // its own past would predict anything narrow
            products((lag - lags.first) * antennas, (lag - lags.first) * antennas) *=
                lag == 0 ? 1 : 1e6;
        }
        const Index middle = -lags.first * antennas;
        rows = cholesky(products).divide(
            matrix::Identity(products.rows(), products.rows()).row(middle));
        rows /= std::sqrt(rows(0, middle).real());
    }
    std::vector<filter> nulls;
    const matrix dc = state.dc.terms[0].replicate(lags.size(), 1);
    for (const auto& row : rows.rowwise()) {
        nulls.push_back({ lags, row, -times(row, dc) });
    }
    return nulls;
}

} // namespace

change_detector::change_detector(const adaptation& last)
    : d_nulls(find_nulls(last)), d_watches_leaks(last.state.has_varying_power())
{
    const estimate& state = last.state;
    const waveforms& z = last.cleaned_outputs;
    for (int k = 0; k < state.size(); ++k) {
        const model_fit& fit = state.transmitters[k].fit;
        const bool steady = !state.transmitters[k].noise_like.varying;
        const double spread =
            std::min(correlation_length(z.col(k), z.col(k)),
                     fit.reliable ? static_cast<double>(fit.model->shortest_window()) / 64 : 1e3);
        d_outputs.push_back({ mean_power(z.col(k)),
                              steady ? static_cast<Index>(steady_chunk * spread) / 16 * 16 : 0 });
        d_context = std::max(d_context, fit.reliable ? fit.model->shortest_window() : 0);
    }
}

bool change_detector::levels_hold(const signal_set& z, const window& samples)
{
    for (Index k = 0; k < z.size(); ++k) {
        const output_watch& watch = d_outputs[k];
        if (watch.chunk > 0 &&
            !keeps_power(z.rows[k], z.length, watch.chunk, watch.power, 1 / power_tolerance)) {
            return false;
        }
    }
    // A newcomer reaches most nulls, so they take turns. The others watch the block's end, since
    // one null in forty is deaf to a transmitter 16 dB over the noise.
    d_next_null = d_nulls.empty() ? 0 : (d_next_null + 1) % d_nulls.size();
    const window last =
        samples.part(std::max(samples.start, samples.end() - steady_chunk), samples.end());
    for (std::size_t k = 0; k < d_nulls.size(); ++k) {
        const bool throughout = k == d_next_null || z.size() == 0;
        const signal_set& heard = (throughout ? samples : last).antennas;
        d_noise.resize(std::max(d_noise.size(), heard.length));
        sample* const noise = d_noise.data();
        const filter& null = d_nulls[k];
        combine(null.weights, heard.delays(null.lags.first, null.lags.last), null.offsets, &noise);
        if (!keeps_power(noise, heard.length, steady_chunk, 1, 0.1)) {
            return false;
        }
    }
    return (z.size() > 0 || !d_nulls.empty()) && !(d_watches_leaks && shared_power(z) > 0);
}

bool change_detector::models_hold(estimate& state, const history& samples, instant end, Index fresh)
{
    if (state.size() == 0) {
        return true;
    }
    const int k = d_next_output;
    model_fit& fit = state.transmitters[k].fit;
    const Index length = fit.reliable ? fit.model->shortest_window() : 0;
    d_credit = std::min(d_credit + fresh / (d_nulls.empty() ? unwatched_share : checked_share) + 1,
                        2 * d_context);
    if (d_credit < length || end - length < samples.begin() + state.filter.lags.last) {
        return true;
    }
    d_credit -= length;
    d_next_output = (k + 1) % state.size();
    if (length == 0) {
        return true;
    }
    const filter own = state.filter.row(k);
    const cleaned_signal cleaned =
        fit.model->clean(apply(own, samples.view(end - length, end).antennas).col(0), end - length);

    // Page's test, for a misfit that has risen by 1 dB.
    constexpr double rise = 1.26;
    const double ratio = cleaned.misfit / fit.misfit;
    const double count =
        static_cast<double>(length - 2 * cleaned.margin) / (2 * fit.correlation_length);
    double& alarm = d_outputs[k].alarm;
    alarm = std::max(alarm + count * (ratio * (1 - 1 / rise) - std::log(rise)), 0.0);
    if (!(alarm < -std::log(costly_alarm)) ||
        2 * ratio * count < least_chance_gain(count, costly_alarm)) {
        return false;
    }
    fit.model = cleaned.model;
    return true;
}

} // namespace gr::bca
