// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/plain_iteration.h"

#include "estimation/subspace.h"
#include "models/recognition.h"
#include "tracking/box_search.h"
#include "tracking/candidates.h"
#include "tracking/combiner.h"
#include "tracking/identity.h"

namespace gr::bca {

adaptation assess(const estimate& state, const window& samples, const tracking_settings& settings)
{
    waveforms z = apply(state.filter, samples.antennas);
    weigh(z, samples.kept(state.filter.lags.reach()));
    estimate prior = state;
    prior.noise_memory = 0;
    std::vector<cleaned_signal> references(state.size());
    for (int k = 0; k < state.size(); ++k) {
        const model_fit& known = state.transmitters[k].fit;
        if (known.model) {
            references[k] = clean(*known.model, z.col(k), samples.start);
        }
        if (!references[k].reliable) {
            // A leak makes a constellation look like a denser one, though not reliably.
            cleaned_signal other = recognise_usable(z.col(k), samples.start);
            if (other.reliable || !references[k].model || !references[k].model->has_symbols()) {
                references[k] = std::move(other);
            }
        }
        prior.transmitters[k].memory = 0;
    }
    adaptation result =
        learn(prior, samples, std::move(references), { channel_lags(state), -1, 0 }, settings);
    result.state.filter = state.filter;
    result.filter_is_given = true;
    result.cleaned_outputs = std::move(z);
    return result;
}

plain_result
iterate_plainly(const estimate& before, const window& samples, const tracking_settings& settings)
{
    estimate state = empty_estimate(samples, settings);
    const column_vector mean = state.dc.terms[0];
    const waveforms centred = samples.centred(mean);
    const double count = samples.kept().sum();
    const matrix covariance = precise_gram(centred) / std::max(count, 1.0);
    // Room for noise that differs a little from antenna to antenna.
    constexpr double tolerance = 1.2;
    const subspace directions = split_subspace(covariance, count, tolerance);
    // Where transmitters may fill the array, no level need be noise.
    const bool full = directions.rank + 1 == directions.size() || directions.rank == 0;
    const int rank = full && directions.size() <= settings.expected_transmitters ? directions.size()
                                                                                 : directions.rank;
    if (rank == 0 || count <= rank) {
        return { assess(state, samples, settings) };
    }

    const matrix whitener = directions.whitener(rank);
    const bool warm = before.size() == rank && before.filter.lags.size() == 1;
    const box_solution box = iterate_box(
        combine(whitener, centred),
        warm ? matrix(times_adjoint(times(before.filter.weights, covariance), whitener)) : matrix(),
        settings);
    const Eigen::VectorXd gains = box.weights.rowwise().norm().cwiseInverse();
    state.filter.weights = times(gains.asDiagonal() * box.weights, whitener);
    // The box's centre is a far better guess of DC than the mean of a few symbols.
    state.filter.offsets = -times(state.filter.weights, mean);
    if (settings.remove_dc) {
        state.filter.offsets -= gains.asDiagonal() * box.centres;
    }
    state.correlation.setZero(rank, rank);
    state.transmitters.resize(rank);
    for (int k = 0; k < rank; ++k) {
        transmitter& source = state.transmitters[k];
        source.channel.terms = { matrix::Zero(state.antennas(), 1) };
        source.fit = warm ? before.transmitters[k].fit : model_fit{};
        source.id = warm ? before.transmitters[k].id : 0;
        source.alpha = box.alphas(2 * Index{ k });
    }

    plain_result result{ assess(state, samples, settings), box.objective_value };
    estimate& found = result.assessed.state;
    const std::vector<int> matches = match_directions(found, before.transmitters, samples.middle());
    for (int k = 0; k < rank; ++k) {
        found.transmitters[k].id = matches[k] >= 0 ? before.transmitters[matches[k]].id : 0;
    }
    return result;
}

} // namespace gr::bca
