// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/noise_like.h"

#include "estimation/assignment.h"
#include "estimation/carriers.h"
#include "estimation/dependence.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "models/constant_envelope.h"
#include "models/cyclic_prefix.h"
#include "tracking/cell_separator.h"
#include "tracking/noise.h"

namespace gr::bca {
namespace {

//! Independent signals' unit vectors are orthogonal once whitened. These are at least not alike.
bool are_distinct(const matrix& vectors) { return log_abs_determinant(vectors) > std::log(0.01); }

//! Over the mean power, were the signal Gaussian while it is on the air.
double power_on_the_air(const waveform& z)
{
    const Eigen::ArrayXf powers = z.abs2();
    return std::max(
        powers.square().sum() * count_samples(z) / (2 * std::pow(powers.sum() + 1e-30, 2)), 1.0);
}

//! Of a change of the DC, what the outputs z of these weights and channels bear out.
column_vector believable_part(column_vector change,
                              const estimate& state,
                              const matrix& weights,
                              const matrix& channels,
                              const waveforms& z)
{
    const column_vector added = times(weights, change);
    const column_vector before = times(weights, state.dc.terms[0]);
    for (Index k = 0; k < z.cols(); ++k) {
        // The carrier of FM comes and goes, and misleads. But DC would make its envelope ripple.
        const cleaned_signal envelope = constant_envelope()->clean(z.col(k), 0);
        const bool ripples =
            envelope.reliable && constant_envelope()->clean(z.col(k) - sample(added(k)), 0).misfit >
                                     1.26 * envelope.misfit;
        const bool takes_the_carrier =
            std::norm(before(k) + added(k)) - std::norm(before(k)) > mean_power(z.col(k)) / 2;
        if (ripples || takes_the_carrier) {
            change -= added(k) * channels.col(k);
        }
    }
    return change;
}

struct separation {
    matrix rows;
    bool anew; //!< they owe nothing to the earlier channels
};

//! Also brings the estimate's prefixes and contrast up to date, by the window's fresh share.
separation separate(estimate& state,
                    const waveforms& whitened,
                    const matrix& mixing,
                    const carrier_fit& carriers,
                    double fresh_share)
{
    const Index count = mixing.cols();
    const bool reclassifying = fresh_share == 0;
    const bool anew =
        state.contrast.rows() != count || !are_distinct(mixing.colwise().normalized());
    separation result{ anew ? nearest_unitary(mixing).adjoint() : inverse(mixing), anew };
    if (anew) {
        state.contrast.setZero(count, count);
    }
    std::vector<int> prefix_lags;
    for (const int index : state.noise_like_indices()) {
        noise_like_fit& known = state.transmitters[index].noise_like;
        if (reclassifying && !known.varying) {
            constexpr Index telling = 4096; // samples in which a prefix that is there will show
            const int lag = find_prefix_lag(
                combine(result.rows.row(static_cast<Index>(prefix_lags.size())), whitened));
            known.prefix_lag = lag > 0 || whitened.rows() >= telling ? lag : known.prefix_lag;
        }
        prefix_lags.push_back(known.prefix_lag);
    }
    if (count == 1) {
        return result;
    }

    // Steady carriers keep in step for long, and so look like leaks. Keyed ones have to stay, or
    // the pauses would fill.
    const bool steady = state.has_steady_carriers();
    const cell_separator cells(steady ? carriers.sidebands : whitened,
                               steady && carriers.amplitudes.rows() == count ? carriers.amplitudes
                                                                             : waveforms(),
                               prefix_lags);
    const double known = state.contrast(0, 0);
    if (steady && state.is_moving()) { // the carriers tell more than the past does
        state.contrast.setZero();
    }
    cell_sums sums = cells.climb(result.rows, state.contrast);
    const auto better =
        reclassifying && state.has_carriers() ? cells.restart(result.rows) : std::nullopt;
    if (better && are_distinct(*better)) {
        const std::vector<int> order =
            best_assignment(times(*better, mixing).cwiseAbs2().transpose());
        result = { (*better)(order, Eigen::seqN(0, count)), true };
        state.contrast.setZero();
        sums = cells.climb(result.rows, state.contrast);
    }
    if (state.contrast(0, 0) < known) {
        state.noise_memory = std::min(state.noise_memory, count_samples(whitened.col(0)));
    }
    state.contrast *= state.is_moving() ? 1 - std::min(fresh_share, 1.0) : 1;
    state.contrast += sums.contrast * std::min(fresh_share, 1.0);
    return result;
}

} // namespace

int count_noise_like(const channel_fit& fit, bool remove_dc)
{
    const estimate& state = fit.state;
    const subspace directions = unexplained_directions(state, fit.count);
    const subspace beside = directions_beside_models(state, fit.count);
    // Without noise, the models' own directions may be all that is left, and those are nulled.
    constexpr double nulled_level = 0.01;
    const int most =
        std::min({ static_cast<int>(state.antennas()) - state.size(), directions.size(),
                   static_cast<int>((beside.levels.array() > nulled_level).count()) });
    if (most <= 0) {
        return 0;
    }
    const auto signal_in = [&](const subspace& space, int index) {
        return waveform(combine(space.whitener(index + 1).row(index), fit.residual));
    };
    // Echoes and motion reach the other directions too, with whatever their model gets wrong.
    const bool is_flat = state.reach() == 0 && !state.is_moving();
    const auto holds_echoes = [&](int index) {
        const matrix beam = beside.whitener(index + 1).row(index);
        double share = 0;
        for (const transmitter& one : state.transmitters) {
            share += one.fit.misfit * times(beam, one.channel.terms[0]).squaredNorm();
        }
        return !is_flat && !(share < 0.1);
    };
    // Signals that fill the array leave no noise to stand out from. But noise has no structure,
    // and one spectrum in all directions, which fills half the band unless they all agree on less.
    const int last = directions.size() - 1;
    const double chance = gaussian_quantile(harmful_alarm) / std::sqrt(fit.count);
    const double weakest = coherence(signal_in(directions, last), 1);
    const bool agree =
        last > 0 && state.size() + directions.rank > 0 &&
        std::abs(coherence(signal_in(directions, last - 1), 1) - weakest) < chance / 2;
    const double noise_colour = agree || weakest < M_2_PI ? weakest : 0;

    int count = std::min(std::max(directions.rank, is_flat ? beside.rank : 0), most);
    for (; count < most && !holds_echoes(count); ++count) {
        const waveform z = signal_in(beside, count);
        // The last direction has no noise to be compared with, and gets the benefit of the doubt.
        const double least_colour = 0.1 + chance + (count == last && count > 0 ? 0 : noise_colour);
        if (coherence(z, 1) < least_colour && !has_varying_power(z) && find_prefix_lag(z) == 0) {
            break;
        }
    }
    // The regression is catching up with that.
    return count == 1 && remove_dc && is_drifting_dc(signal_in(directions, 0)) ? 0 : count;
}

estimate follow_noise_like(const channel_fit& fit, double fresh, bool remove_dc)
{
    estimate state = fit.state;
    const std::vector<int> indices = state.noise_like_indices();
    const auto count = static_cast<int>(indices.size());
    const subspace directions = count > 0 ? strongest_directions(state, fit.count) : subspace{};
    if (count == 0 || directions.size() < count) {
        return state;
    }
    const matrix beams = directions.whitener(count);
    const waveforms whitened = combine(beams, fit.residual);
    matrix mixing(count, count);
    for (int k = 0; k < count; ++k) {
        mixing.col(k) = times(beams, state.transmitters[indices[k]].channel.terms[0]);
    }

    const bool reclassifying = fresh == 0;
    // Keyed carriers are not taken out, so once they are known only a reclassification looks again.
    const bool is_keyed = state.carrier_share > 0.1 && !state.has_steady_carriers() &&
                          state.noise_memory > 4 * fit.count;
    const bool measures = reclassifying || (state.has_carriers() && !is_keyed);
    const carrier_fit carriers = measures ? fit_carriers(whitened) : carrier_fit{};
    state.carrier_frequencies = carriers.frequencies;
    if (!carriers.frequencies.empty()) { // they may cancel each other for a while
        state.carrier_share = std::max(state.carrier_share, 1 - energy(carriers.sidebands.col(0)) /
                                                                    energy(whitened.col(0)));
    } else if (measures) {
        state.carrier_share = 0;
    }

    auto [rows, anew] = separate(state, whitened, mixing, carriers, fresh / fit.count);
    for (int k = 0; k < count; ++k) {
        transmitter& source = state.transmitters[indices[k]];
        const complex gain = times(rows.row(k), mixing.col(k))(0, 0);
        rows.row(k) /= anew ? std::polar(1.0, std::arg(gain)) : gain;
        // A gain that moved with the power would undo the signal's own changes of level.
        constexpr double furthest_off = 16;
        if (anew || source.id == 0 || !(rows.row(k).squaredNorm() < furthest_off)) {
            rows.row(k).normalize();
            rows.row(k) /= std::sqrt(power_on_the_air(combine(rows.row(k), whitened)));
            source.noise_like.pauses = {};
        }
    }

    const matrix channels = times(times_adjoint(state.noise[0], beams), inverse(rows));
    const waveforms z = combine(rows, whitened);
    for (int k = 0; k < count; ++k) {
        transmitter& source = state.transmitters[indices[k]];
        source.channel.terms = { channels.col(k) };
        source.autocorrelation = column_vector::Constant(1, rows.row(k).squaredNorm());
        source.fit.correlation_length = correlation_length(z.col(k), z.col(k));
    }
    // Only a reclassification's window is long enough to tell a slow carrier from DC. Where the DC
    // is well known, what would add to it is rather a carrier that has no line of its own.
    const bool may_be_a_carrier =
        state.dc_memory >= longest_memory && static_cast<int>(carriers.frequencies.size()) < count;
    if (state.has_carriers() && remove_dc && reclassifying && !may_be_a_carrier) {
        state.dc.terms[0] += believable_part(dc_beside_carriers(fit.residual, carriers.frequencies),
                                             state, times(rows, beams), channels, z);
    }
    return state;
}

noise_like_fit
describe_noise_like(const estimate& state, int index, const waveforms& outputs, double fresh)
{
    const waveform z = outputs.col(index);
    noise_like_fit fit = state.transmitters[index].noise_like;
    // A carrier that has no constant envelope is modulated, if not now then soon.
    fit.varying = fit.varying || (state.has_carriers() && is_carrier(z)) || has_varying_power(z);
    if (fit.prefix_lag > 0 && z.size() > 2 * Index{ fit.prefix_lag }) {
        // Three fit the shortest prefix in use, which is a fourteenth of the symbol.
        const Index cell = std::max(fit.prefix_lag / 42, 2);
        const waveform differences = prefix_differences(z, 0, fit.prefix_lag).col(0);
        // Part by part, or a leak that changes would be read where it is least.
        const Index parts =
            std::clamp<Index>(differences.size() / (6 * Index{ fit.prefix_lag }), 1, 4);
        double sum = 0;
        for (Index k = 0; k < parts; ++k) {
            sum += power_between_quiet_cells(
                differences.segment(k * (differences.size() / parts), differences.size() / parts),
                cell);
        }
        fit.unwanted = std::min(sum / static_cast<double>(parts), mean_power(z));
    } else if (fit.varying) {
        if (const std::vector<int> indices = state.noise_like_indices();
            indices.size() > 1 && !state.has_steady_carriers()) {
            const waveforms alike = outputs(Eigen::seqN(0, outputs.rows()), indices);
            const leak_reading reading = read_leak(
                alike, std::find(indices.begin(), indices.end(), index) - indices.begin());
            fit.leak = reading.found > 0 ? reading.found : std::min(fit.leak, reading.at_most);
        }
        const double noise_gain = state.filter.weights.row(index).squaredNorm();
        fit.pauses = fit.pauses.after(power_in_pauses(z) / noise_gain, fresh);
        const bool has_carrier = state.has_carriers() && (coherence(z, z.size() / 8) > 0.25 ||
                                                          !fit_carriers(z).frequencies.empty());
        fit.unwanted = has_carrier ? power_in_quadrature(z) : 0;
        // FM beside AM has no model either, since its pauses are carriers too.
        if (const cleaned_signal envelope = constant_envelope()->clean(z, 0); envelope.reliable) {
            const double ripple = envelope.inverse_sinr * mean_power(z);
            fit.unwanted = has_carrier ? std::min(fit.unwanted, ripple) : ripple;
        }
    }
    return fit;
}

bool has_noise_like_echo(const estimate& state, const waveforms& outputs)
{
    constexpr int reach = 16;
    // Keeps the filter from lifting a faint leak out of an empty band.
    constexpr double loading = 0.1; // of the density within its band
    constexpr double telling_share = 0.15;
    if (state.has_carriers()) { // which resemble each other at any lag
        return false;
    }
    const std::vector<int> indices = state.noise_like_indices();
    for (const int j : indices) {
        const waveforms storage = padded(outputs.col(j), reach);
        const signal_set delays =
            signal_set(storage).part(reach, outputs.rows()).delays(-reach, reach);
        const cholesky factor(
            loaded(gram(delays), loading * correlation_length(outputs.col(j), outputs.col(j))));
        for (const int i : indices) {
            const auto z = outputs.col(i);
            const double chance = chance_gain(static_cast<double>(delays.size()), costly_alarm) *
                                  correlation_length(z, z) / static_cast<double>(z.size());
            if (i != j &&
                factor.innovations(cross_sum(signal_set(waveform_view(z)), delays)).squaredNorm() >
                    (telling_share + chance) * energy(z)) {
                return true;
            }
        }
    }
    return false;
}

double leak_among_noise_like(const estimate& state, int index)
{
    const std::vector<int> indices = state.noise_like_indices();
    const Index own = std::find(indices.begin(), indices.end(), index) - indices.begin();
    if (state.crosstalk.exists() && state.crosstalk.errors(index) > 0) {
        return state.crosstalk.errors(index);
    }
    double sum = 0;
    for (Index j = 0; j < static_cast<Index>(indices.size()); ++j) {
        if (j != own) {
            const bool known = state.contrast.rows() == static_cast<Index>(indices.size());
            // They turn toward each other as fast as away from them all.
            const channel& motion = state.noise_motion;
            const matrix& direction = state.transmitters[indices[j]].channel.terms[0];
            const double turned =
                motion.degree() > 0 && !state.has_steady_carriers()
                    ? times(motion.terms[1], direction).squaredNorm() / direction.squaredNorm()
                    : 0;
            sum += ((known ? leak_variance(state.contrast, own, j) : 1) + turned) *
                   state.transmitters[indices[j]].autocorrelation(0).real();
        }
    }
    return sum;
}

} // namespace gr::bca
