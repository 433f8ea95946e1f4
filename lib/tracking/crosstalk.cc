// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/crosstalk.h"

#include "estimation/leak_regression.h"
#include "estimation/significance.h"
#include "models/cyclic_prefix.h"
#include "models/varying_power.h"
#include "tracking/tuning.h"

#include <array>
#include <utility>

namespace gr::bca {
namespace {

// Lags to each side, tried in this order. Undoing an echo takes about twice its delay.
constexpr std::array<int, 3> reaches{ 0, 4, 12 };
// A line lags behind at the window's end, and pauses are too far apart to pin down a cubic.
constexpr int moving_degree = 2;
// Of each coefficient, before anything is known: a leak of -5 dB.
constexpr double prior_variance = 0.3;
// The time at the window's end. With that variance, it expects a turn of 0.2 rad.
constexpr double latest_time = 0.3;

//! Which terms there are: each other output at each lag and each power of the time.
struct shape {
    int reach = 0;
    int degree = 0;

    //! Flat and still leaks are the cell separator's.
    bool is_trivial() const { return reach == 0 && degree == 0; }
};

//! One output, and the others times each power of the time.
class leak_terms
{
public:
    leak_terms(const waveforms& signals, Index others)
        : d_storage(padded(signals, reaches.back())), d_length(signals.rows()), d_others(others)
    {
    }

    waveform_view own() const { return d_storage.col(0).segment(reaches.back(), d_length); }

    //! By power of the time, then by lag.
    signal_set of(shape form) const
    {
        signal_set all(nullptr, 0, d_length);
        for (int power = 0; power <= form.degree; ++power) {
            for (int lag = -form.reach; lag <= form.reach; ++lag) {
                for (Index j = 0; j < d_others; ++j) {
                    all.rows.push_back(&d_storage(reaches.back() - lag, 1 + power * d_others + j));
                }
            }
        }
        return all;
    }

private:
    waveforms d_storage;
    Index d_length;
    Index d_others;
};

struct quiet_cells {
    Index length;
    double share; //!< of the samples, at most
    //! Otherwise what a filter leaves of the echoes differs from pause to pause, as motion does.
    bool are_frequent;
};

constexpr quiet_cells in_prefixes{ 4, 0.2, true };
constexpr quiet_cells between_symbols{ 4, 1, true };
constexpr quiet_cells between_syllables{ 32, 1, false };

struct leak_fit {
    shape form;
    matrix coefficients;
    matrix covariance;
};

//! Grows the shape while that pays.
leak_fit fit_leaks(const leak_terms& terms, quiet_cells cells, shape form, int longest)
{
    const waveform_view own = terms.own();

    leak_regression fit(own, terms.of({}), cells.length, prior_variance);
    for (;;) {
        const signal_set present = terms.of(form);
        if (!form.is_trivial()) {
            fit.refit(present);
            fit.refit(present);
        }
        const double gained = fit.gain(present);
        const auto excess = [&](shape larger) {
            const signal_set more = terms.of(larger);
            const auto added = static_cast<double>(more.size() - present.size());
            if (added <= 0 || more.size() * tuning::samples_a_parameter > own.size()) {
                return 0.0;
            }
            return fit.gain(more) - gained -
                   std::max(fit.spread() * chance_gain(added, costly_alarm),
                            added + tuning::worthwhile_gain * cells.share *
                                        static_cast<double>(own.size()));
        };
        const auto* const next = std::upper_bound(reaches.begin(), reaches.end() - 1, form.reach);
        const shape longer{ std::min(*next, longest), form.degree };
        const shape moving{ form.reach, moving_degree };
        const double by_lags = excess(longer);
        const double by_time = form.reach == 0 || cells.are_frequent ? excess(moving) : 0;
        if (!(by_lags > 0 || by_time > 0)) {
            return { form, fit.coefficients(), fit.covariance() };
        }
        form = by_lags > by_time ? longer : moving;
    }
}

waveforms with_powers_of_time(const waveforms& outputs,
                              int own,
                              const std::vector<int>& others,
                              const Eigen::ArrayXf& time)
{
    const auto count = static_cast<Index>(others.size());
    waveforms signals(outputs.rows(), 1 + (moving_degree + 1) * count);
    signals.col(0) = outputs.col(own);
    for (Index j = 0; j < count; ++j) {
        signals.col(1 + j) = outputs.col(others[j]);
    }
    for (Index first = 1 + count; first < signals.cols(); first += count) {
        signals.middleCols(first, count) = signals.middleCols(first - count, count);
        weigh(signals.middleCols(first, count), time);
    }
    return signals;
}

//! Widens the paths to hold one output's.
void insert(
    channel& paths, Index outputs, int own, const std::vector<int>& others, const leak_fit& fit)
{
    const auto [reach, degree] = fit.form;
    const int wider = std::max(reach - paths.lags.last, 0);
    paths.lags = { paths.lags.first - wider, paths.lags.last + wider };
    const matrix zeros = matrix::Zero(outputs, outputs * paths.lags.size());
    for (matrix& term : paths.terms) {
        const matrix narrow = std::exchange(term, zeros);
        term.middleCols(wider * outputs, narrow.cols()) = narrow;
    }
    paths.terms.resize(std::max(paths.degree(), degree) + 1, zeros);

    const complex* coefficient = fit.coefficients.data();
    for (int power = 0; power <= degree; ++power) {
        for (int lag = -reach; lag <= reach; ++lag) {
            for (const int j : others) {
                paths.terms[power](own, (lag - paths.lags.first) * outputs + j) = *coefficient++;
            }
        }
    }
}

} // namespace

crosstalk measure_crosstalk(const estimate& state,
                            const waveforms& outputs,
                            instant start,
                            lag_range filter_limits)
{
    const std::vector<int> indices = state.noise_like_indices();
    const Index length = outputs.rows();
    constexpr Index shortest = 512;
    // AM is never quiet.
    if (indices.size() < 2 || length < shortest || state.has_steady_carriers()) {
        return {};
    }
    const int longest = std::min(state.filter.lags.first - filter_limits.first,
                                 filter_limits.last - state.filter.lags.last);
    crosstalk result{ {}, Eigen::ArrayXd::Zero(state.size()) };
    result.paths.axis = { static_cast<double>(start) + static_cast<double>(length - 1) / 2,
                          static_cast<double>(length) / (2 * latest_time) };
    const Eigen::ArrayXf time = result.paths.axis.over(start, length);
    for (const int k : indices) {
        const int prefix_lag = state.transmitters[k].noise_like.prefix_lag;
        if (prefix_lag > 0 ? 2 * Index{ prefix_lag } > length : !has_pauses(outputs.col(k))) {
            continue;
        }
        std::vector<int> others = indices;
        others.erase(std::find(others.begin(), others.end(), k));
        const auto count = static_cast<Index>(others.size());
        const waveforms signals = with_powers_of_time(outputs, k, others, time);
        const quiet_cells keyed_or_spoken =
            state.has_carriers() ? between_symbols : between_syllables;
        const leak_fit fit = fit_leaks(
            { prefix_lag > 0 ? prefix_differences(signals, 0, prefix_lag) : signals, count },
            prefix_lag > 0 ? in_prefixes : keyed_or_spoken,
            { 0, state.is_moving() ? moving_degree : 0 }, longest);
        if (fit.form.is_trivial()) {
            continue;
        }
        insert(result.paths, state.size(), k, others, fit);

        const leak_terms terms(signals, count);
        const signal_set all = terms.of(fit.form);
        const double left = energy(outputs.col(k) - combine(fit.coefficients, all).col(0));
        result.largest_share =
            std::max(result.largest_share, 1 - left / (energy(outputs.col(k)) + 1e-30));
        // The filter serves the window's end.
        const signal_set last = all.part(length - length / 3, length / 3);
        result.errors(k) =
            times(fit.covariance, gram(last)).trace().real() / static_cast<double>(last.length);
    }
    return result;
}

filter cancel_crosstalk(const filter& plain, const crosstalk& leaks)
{
    const Index outputs = plain.weights.rows();
    const Index antennas = plain.weights.cols() / plain.lags.size();
    const lag_range lags = leaks.paths.lags;
    matrix taps = -leaks.paths.at(plain.time);
    taps.middleCols(-lags.first * outputs, outputs).diagonal().setOnes();

    filter result{ { plain.lags.first + lags.first, plain.lags.last + lags.last },
                   matrix::Zero(outputs, plain.weights.cols() + (lags.size() - 1) * antennas),
                   column_vector::Zero(outputs),
                   plain.time };
    for (Index lag = 0; lag < lags.size(); ++lag) {
        const auto tap = taps.middleCols(lag * outputs, outputs);
        result.weights.middleCols(lag * antennas, plain.weights.cols()) +=
            times(tap, plain.weights);
        result.offsets += times(tap, plain.offsets);
    }
    return result;
}

} // namespace gr::bca
