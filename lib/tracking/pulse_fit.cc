// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/pulse_fit.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "tracking/tuning.h"

namespace gr::bca {
namespace {

//! The negative log-likelihood of some whitened signals given a reference through the channel that
//! suits them best, with the penalty for its taps.
double channel_cost(const waveforms& whitened, const waveform& reference, lag_range longest)
{
    const int reach = longest.reach();
    const waveforms storage = padded(reference, reach);
    const signal_set all = signal_set(storage).part(reach, reference.size());
    // Only the middle, where no roll-off's margin leaves the reference unknown.
    const Index margin = reference.size() / 8;
    const signal_set heard = signal_set(whitened).part(margin, reference.size() - 2 * margin);
    const signal_set taps = all.part(margin, heard.length).delays(longest.first, longest.last);
    const matrix products = loaded(gram(taps), 1e-6);
    const matrix cross = cross_sum(heard, taps);
    double least = std::numeric_limits<double>::infinity();
    for (int first = 0; first <= -longest.first; ++first) {
        const Index size = longest.size() - first;
        const Eigen::VectorXd gains = cholesky(products.bottomRightCorner(size, size))
                                          .innovations(cross.rightCols(size))
                                          .colwise()
                                          .squaredNorm();
        double cost = 0;
        for (const double gain : gains) {
            cost += tuning::tap_penalty * static_cast<double>(whitened.cols()) - gain;
            least = std::min(least, cost);
        }
    }
    return least + gram(heard).trace().real();
}

} // namespace

std::optional<cleaned_signal> refit_pulse(const adaptation& present, int k)
{
    const transmitter& source = present.state.transmitters[k];
    const lag_range lags = source.channel.lags;
    if (!present.references[k].reliable || lags.size() == 1 ||
        !source.fit.model->with_other_pulse(1)) {
        return std::nullopt;
    }
    // Some 600 symbols tell the pulse, and more would only cost time.
    const Index length =
        std::min(present.samples.length(), 8 * source.fit.model->shortest_window());
    const Index first = (present.samples.length() - length) / 2;
    // The antennas as they would be with this transmitter alone, in a channel that stands still.
    const waveforms storage = padded(present.references[k].reference, lags.reach());
    const signal_set delays =
        signal_set(storage).part(lags.reach() + first, length).delays(lags.first, lags.last);
    const waveforms alone = present.residual.middleRows(first, length) +
                            combine(source.channel.at(present.samples.middle()), delays);
    const waveforms whitened =
        combine(cholesky(loaded(present.state.noise[0], 1e-6)).whitener(), alone);

    model_ptr best;
    double least =
        channel_cost(whitened, present.references[k].reference.segment(first, length), lags) -
        chance_gain(0.5, costly_alarm);
    const auto improves = [&](const model_ptr& model) {
        if (!model) {
            return false;
        }
        const cleaned_signal other =
            clean(*model, present.cleaned_outputs.col(k).segment(first, length),
                  present.samples.start + first);
        const double cost = channel_cost(whitened, other.reference, lags);
        if (!(cost < least)) {
            return false;
        }
        least = cost;
        best = other.model;
        return true;
    };
    const auto latest = [&] { return best ? best : source.fit.model; };
    for (const int direction : { 1, -1 }) {
        while (improves(latest()->with_other_carrier(direction))) {
        }
    }
    for (const double factor : { 1.3, 1 / 1.3, 1.08, 1 / 1.08 }) {
        while (improves(latest()->with_other_pulse(factor))) {
        }
    }
    return best ? std::optional(clean(*best, present.cleaned_outputs.col(k), present.samples.start))
                : std::nullopt;
}

} // namespace gr::bca
