// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/channel_fit.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "tracking/regression.h"
#include "tracking/tuning.h"

namespace gr::bca {
namespace {

//! By power of the time. The power above the plan's is tried on the main taps alone.
std::vector<term> list_terms(const std::vector<cleaned_signal>& references,
                             const fit_plan& plan,
                             Index length,
                             bool remove_dc)
{
    std::vector<term> terms;
    for (int power = 0; power <= std::clamp(plan.degree + 1, 0, highest_degree); ++power) {
        const std::size_t before = terms.size();
        if (remove_dc && power == 0) {
            terms.push_back({ term::dc, 0, power });
        }
        for (int k = 0; k < static_cast<int>(references.size()); ++k) {
            const lag_range lags = power > std::max(plan.degree, 0) ? lag_range{} : plan.lags[k];
            for (int lag = lags.first; lag <= lags.last && references[k].model; ++lag) {
                terms.push_back({ k, lag, power });
            }
        }
        if (power > 0 && static_cast<Index>(terms.size()) * tuning::samples_a_parameter > length) {
            terms.resize(before);
            break;
        }
    }
    return terms;
}

class channel_fitter
{
public:
    channel_fitter(const estimate& prior,
                   const regression& sums,
                   const std::vector<cleaned_signal>& references)
        : d_prior(prior), d_sums(sums), d_references(references), d_factor(sums.gram()),
          d_innovations(d_factor.innovations(sums.cross())),
          d_precision(sums.precision(times_adjoint(d_innovations, d_innovations)))
    {
    }

    //! The highest power of the time whose terms pay for themselves for some transmitter.
    int choose_degree()
    {
        int degree = d_sums.terms().empty() ? 0 : d_sums.terms().back().power;
        for (; degree > 0; --degree) {
            for (int k = 0; k < d_prior.size(); ++k) {
                // Beside AM, what FM has of a carrier passes for motion.
                const model_ptr& model = d_references[k].model;
                if (model && (model->has_symbols() || !d_prior.has_steady_carriers()) &&
                    moves(k, degree) && (d_prior.is_moving() || may_start_moving(k))) {
                    return degree;
                }
            }
        }
        return 0;
    }

    matrix least_squares(int degree) const
    {
        return d_factor.weights(d_innovations.leftCols(count_terms(degree)));
    }

    //! Cuts each memory to what the window bears out, and uses that.
    matrix with_memory(estimate& state, const column_vector& offsets, int degree)
    {
        const matrix free = least_squares(degree);
        matrix gram = d_sums.gram().topLeftCorner(free.cols(), free.cols());
        matrix cross = d_sums.cross().leftCols(free.cols());
        const auto antennas = Eigen::seqN(0, free.rows());
        for (int k = term::dc; k < state.size(); ++k) {
            double& memory = k == term::dc ? state.dc_memory : state.transmitters[k].memory;
            const std::vector<int> own = d_sums.terms_of(k);
            if (own.empty() || memory == 0) {
                continue;
            }
            const matrix known = k == term::dc ? d_prior.dc.terms[0] - offsets : known_taps(k, own);
            if (k == term::dc && dc_share() == 0) {
                gram(0, 0) *= longest_memory;
                continue;
            }
            const matrix information = d_sums.gram()(own, own);
            const double count = d_sums.count() * telling_share(k);
            double innovation =
                likelihood_gain(free(antennas, own) - known, information, d_precision);
            const auto parameters = static_cast<double>(known.size());
            const double chance =
                chance_gain(parameters, costly_alarm) * (1 + count / memory) / telling_share(k);
            constexpr double least_share = 0.1;
            if (innovation > chance &&
                (k == term::dc ? shows_dc() : telling_share(k) > least_share)) {
                // Terms that resemble each other, as DC and a slow carrier do, share what they
                // know.
                const matrix apart =
                    cholesky(cholesky(d_sums.gram().topLeftCorner(free.cols(), free.cols()))
                                 .inverse()(own, own))
                        .inverse();
                innovation = likelihood_gain(free(antennas, own) - known, apart, d_precision) /
                             correlation_length_of(k);
                memory = innovation > chance
                             ? count / (innovation * telling_share(k) / parameters - 1)
                             : memory;
            }
            gram(own, own) += information * (memory / count);
            cross(antennas, own) += times(known, information) * (memory / count);
        }
        return cholesky(gram).divide(cross);
    }

    //! The share of the samples' information about DC that no transmitter's terms could take for
    //! theirs; 0 if that is too little to go by.
    double dc_share() const
    {
        // Beside a carrier, what stands still for a short while is more likely another carrier.
        constexpr double telling_window = 960;
        const auto is_line = [](const cleaned_signal& one) {
            return one.model && is_carrier(one.reference);
        };
        if (d_sums.terms_of(term::dc).empty() ||
            (d_sums.count() < telling_window &&
             std::any_of(d_references.begin(), d_references.end(), is_line))) {
            return 0;
        }
        const Index size = d_sums.gram().rows();
        const double share =
            1 / (d_sums.count() * d_factor.innovations(matrix::Identity(1, size)).squaredNorm());
        // A slow carrier's reference follows any error of the DC across it, and hides that.
        constexpr double least_share = 0.8;
        return share > least_share - 4 / std::sqrt(d_sums.count()) ? share : 0;
    }

    //! The share of the samples' worth that is left for one channel. Noisy references that keep in
    //! step, as the carriers of two pausing voices do, bias each other's.
    double telling_share(int k) const
    {
        if (k == term::dc || !d_references[k].reliable || d_references[k].model->has_symbols()) {
            return 1;
        }
        const matrix& gram = d_sums.gram();
        // With the carriers of those that have no model, which the sums leave out.
        double shared = 0;
        if (!d_prior.carrier_frequencies.empty()) {
            const double apart = gram(main_term(k), main_term(k)).real();
            shared = std::clamp(1 - apart / energy(d_references[k].reference), 0.0, 1.0);
        }
        for (int j = 0, own = main_term(k); j < d_prior.size(); ++j) {
            if (j != k && d_references[j].model) {
                const int other = main_term(j);
                shared = std::max(shared, std::norm(gram(own, other)) /
                                              (gram(own, own) * gram(other, other)).real());
            }
        }
        // The squared bias over the variance.
        return 1 / (1 + d_sums.count() * d_references[k].misfit * shared /
                            std::pow(1 - shared + 1e-3, 2));
    }

private:
    int main_term(int k) const
    {
        const std::vector<int> own = d_sums.terms_of(k);
        return own[-d_sums.terms()[own[0]].lag];
    }

    //! Two signals that stand still look like one that moves, if they are carriers or if the window
    //! is too short for them to differ.
    bool may_start_moving(int k) const
    {
        constexpr double telling_window = 768;
        return !is_carrier(d_references[k].reference) &&
               d_sums.count() * telling_share(k) >=
                   std::min(d_prior.transmitters[k].memory / 2, telling_window);
    }

    bool moves(int k, int power)
    {
        const matrix terms =
            d_innovations(Eigen::seqN(0, d_prior.antennas()), d_sums.terms_of(k, power));
        const matrix weighted = times(d_precision, terms);
        double gain = weighted.cwiseProduct(terms.conjugate()).sum().real();
        // A poor fit cannot tell a fade from a change of the signal's own level.
        if (!d_references[k].reliable) {
            const auto main = d_innovations.col(main_term(k));
            gain -= (main.adjoint() * weighted).squaredNorm() / main.dot(d_precision * main).real();
        }
        const auto parameters = static_cast<double>(terms.size());
        const double chance = chance_gain(parameters, costly_alarm);
        // No residual resembles a reference for twice as long as that does itself.
        return gain > chance && gain > parameters + tuning::worthwhile_gain * d_sums.count() &&
               (gain > 2 * chance *
                           std::max(d_references[k].correlation_length,
                                    correlation_length(d_references[k].reference,
                                                       d_references[k].reference)) ||
                gain > chance * correlation_length_of(k));
    }

    //! A carrier near the centre passes for DC in one window, unless a model accounts for it.
    bool shows_dc() const
    {
        return std::all_of(d_references.begin(), d_references.end(),
                           [](const cleaned_signal& one) { return one.reliable; }) &&
               (d_prior.noise_memory > 0 ||
                (!d_references.empty() && d_prior.dc_memory < longest_memory));
    }

    //! Of the residual times a reference: by this much, chance gains more than in white noise.
    double correlation_length_of(int k)
    {
        if (d_residual.size() == 0) {
            d_residual = d_sums.residual(d_factor.weights(d_innovations));
        }
        const waveform ones = k == term::dc ? waveform::Ones(d_residual.rows()) : waveform();
        double longest = k == term::dc ? 1 : d_references[k].correlation_length;
        for (Index a = 0; a < d_residual.cols(); ++a) {
            longest = std::max(
                longest, correlation_length(d_residual.col(a),
                                            k == term::dc ? ones : d_references[k].reference));
        }
        return longest;
    }

    Index count_terms(int degree) const
    {
        return std::count_if(d_sums.terms().begin(), d_sums.terms().end(),
                             [=](const term& one) { return one.power <= degree; });
    }

    matrix known_taps(int k, const std::vector<int>& own) const
    {
        const channel& known = d_prior.transmitters[k].channel;
        matrix taps = matrix::Zero(d_prior.antennas(), static_cast<Index>(own.size()));
        for (Index j = 0; j < taps.cols(); ++j) {
            if (const int lag = d_sums.terms()[own[j]].lag; known.lags.holds(lag)) {
                taps.col(j) = known.terms[0].col(lag - known.lags.first);
            }
        }
        return taps;
    }

    const estimate& d_prior;
    const regression& d_sums;
    const std::vector<cleaned_signal>& d_references;
    cholesky d_factor;
    matrix d_innovations;
    matrix d_precision;
    waveforms d_residual; //!< of the fit with all terms, once it is needed
};

void store_channels(estimate& state,
                    const regression& sums,
                    const matrix& coefficients,
                    const fit_plan& plan,
                    int degree)
{
    const auto zeros = [&](lag_range lags) {
        return channel{
            lags, std::vector<matrix>(degree + 1, matrix::Zero(coefficients.rows(), lags.size())),
            sums.axis()
        };
    };
    state.dc = zeros({});
    for (int k = 0; k < state.size(); ++k) {
        if (state.transmitters[k].is_modelled()) {
            state.transmitters[k].channel = zeros(plan.lags[k]);
        }
    }
    for (Index j = 0; j < coefficients.cols(); ++j) {
        const auto [k, lag, power] = sums.terms()[j];
        channel& path = k == term::dc ? state.dc : state.transmitters[k].channel;
        path.terms[power].col(lag - path.lags.first) = coefficients.col(j);
    }
}

//! A turn of all antennas alike may be the channel's or the carrier's. Left to chance, it would
//! grow in both.
void slow_rotation(transmitter& source)
{
    std::vector<matrix>& terms = source.channel.terms;
    const Index main = -source.channel.lags.first;
    const bool has_spectrum = terms[0].cols() > 1 && source.autocorrelation.size() > 1;
    const column_vector value =
        has_spectrum ? source.response(terms[0], 0) : matrix(terms[0].col(main));
    const column_vector slope =
        has_spectrum ? source.response(terms[1], 0) : matrix(terms[1].col(main));
    // The product is cut off at the same degree, which holds only for a small angle.
    constexpr double largest_angle = 0.05;
    const double rotation =
        value.dot(slope).imag() / (value.squaredNorm() + slope.squaredNorm() + 1e-30);
    const complex step(
        0, -std::clamp(tuning::carrier_handover * rotation, -largest_angle, largest_angle));
    for (std::size_t power = terms.size(); --power > 0;) {
        terms[power] += step * terms[power - 1];
        if (power > 1) {
            terms[power] += step * step / 2.0 * terms[power - 2];
        }
    }
}

//! The references' correlations at lag 0, with zeros for transmitters that have none.
matrix correlate_references(const regression& sums, const std::vector<cleaned_signal>& references)
{
    const auto transmitters = static_cast<Index>(references.size());
    // Narrow signals resemble each other for a while by chance, and that must not be relied on.
    std::vector<bool> white;
    white.reserve(references.size());
    for (const cleaned_signal& one : references) {
        white.push_back(correlation_length(one.reference, one.reference) < 1.3);
    }
    matrix correlation = matrix::Zero(transmitters, transmitters);
    const std::vector<term>& terms = sums.terms();
    const auto is_main = [&](Index j) {
        return terms[j].transmitter != term::dc && terms[j].lag == 0 && terms[j].power == 0;
    };
    for (Index i = 0; i < sums.gram().rows(); ++i) {
        for (Index j = 0; j < sums.gram().rows() && is_main(i); ++j) {
            if (is_main(j) &&
                (i == j || (white[terms[i].transmitter] && white[terms[j].transmitter]))) {
                correlation(terms[i].transmitter, terms[j].transmitter) =
                    sums.gram()(i, j) / sums.count();
            }
        }
    }
    return correlation;
}

} // namespace

channel_fit fit_channels(const estimate& prior,
                         const window& samples,
                         const std::vector<cleaned_signal>& references,
                         const fit_plan& plan,
                         const tracking_settings& settings)
{
    const column_vector offsets = prior.dc.at(samples.middle());
    // Before any signal is known, a window's mean may as well be theirs.
    const bool fits_dc =
        settings.remove_dc && !prior.has_carriers() && (prior.size() > 0 || prior.noise_memory > 0);
    regression sums(samples, offsets, references,
                    list_terms(references, plan, samples.length() + plan.remembered, fits_dc),
                    plan.remembered);
    estimate state = prior;
    if (sums.count() <= static_cast<double>(sums.terms().size())) {
        return { state, waveforms::Zero(samples.length(), prior.antennas()), 0 };
    }
    if (plan.remembered > 0) {
        sums.remember(prior);
    }
    sums.disregard_carriers(prior.carrier_frequencies);
    channel_fitter fitter(prior, sums, references);
    const int degree = fitter.choose_degree();
    for (int k = 0; k < state.size(); ++k) {
        state.transmitters[k].fit = references[k];
    }
    if (degree > 0 || prior.is_moving()) {
        for (transmitter& one : state.transmitters) {
            one.memory = 0;
        }
    }
    const matrix coefficients = fitter.with_memory(state, offsets, degree);
    store_channels(state, sums, coefficients, plan, degree);
    state.dc.terms[0] += offsets;

    // The rest is averaged over the shortest memory, so that it belongs to the same channels.
    state.noise_memory = std::min(state.noise_memory, degree > 0 ? 0 : longest_memory);
    for (int k = 0; k < state.size(); ++k) {
        transmitter& one = state.transmitters[k];
        state.noise_memory =
            one.is_modelled() ? std::min(state.noise_memory, one.memory) : state.noise_memory;
        one.memory = std::min(one.memory + plan.fresh * fitter.telling_share(k), longest_memory);
        if (one.channel.degree() > 0) {
            slow_rotation(one);
        }
    }
    state.noise_memory = state.dc_memory < prior.dc_memory
                             ? std::min(state.noise_memory, state.dc_memory)
                             : state.noise_memory;
    state.dc_memory = std::min(state.dc_memory + plan.fresh * fitter.dc_share(), longest_memory);
    const double share = sums.count() / (sums.count() + state.noise_memory);
    state.correlation += share * (correlate_references(sums, references) - state.correlation);
    return { std::move(state), sums.residual(coefficients), sums.count() };
}

} // namespace gr::bca
