// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/echoes.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "tracking/regression.h"
#include "tracking/tuning.h"

namespace gr::bca {
namespace {

// 16 samples of spread, and the skirt of a fractional delay.
constexpr int longest_echo = 19;
// The work grows with the cube of this.
constexpr int most_terms = 160;

class echo_search
{
public:
    echo_search(const estimate& state, const regression& sums)
        : d_state(state), d_sums(sums), d_inverse(cholesky(sums.gram()).inverse()),
          d_coefficients(times(sums.cross(), d_inverse)),
          d_precision(sums.precision(times_adjoint(d_coefficients, sums.cross())))
    {
    }

    bool has_echoes(int k, const cleaned_signal& fit, bool symbols_wanted) const
    {
        std::vector<int> delayed = d_sums.terms_of(k);
        const auto main = delayed.begin() + static_cast<std::ptrdiff_t>(delayed.size() / 2);
        const column_vector direction = main_direction(*main);
        const double power = d_sums.gram()(*main, *main).real();
        delayed.erase(main);
        const matrix taps = d_coefficients(Eigen::seqN(0, direction.size()), delayed);
        const matrix gram = cholesky(d_inverse(delayed, delayed)).inverse();

        const matrix beam = times(d_precision, direction);
        const double strength = direction.dot(beam.col(0)).real();
        const double all = likelihood_gain(taps, gram, d_precision);
        const double common = likelihood_gain(taps, gram, times_adjoint(beam, beam) / strength);
        const auto pays = [&](double gain, Index antennas) {
            const auto parameters = static_cast<double>(antennas * taps.cols());
            const double worth = tuning::worthwhile_gain * (d_state.reach() > 0 ? 0.5 : 1);
            return gain > parameters + worth * d_sums.count() &&
                   gain > spread(fit) * chance_gain(parameters, costly_alarm);
        };
        const double tolerable = fit.model->tolerable_echo();
        const double borne = symbols_wanted && std::isfinite(tolerable) ? 0 : tolerable;
        return pays(all - common, direction.size() - 1) ||
               (pays(common, 1) && common > borne * strength * power);
    }

    //! Takes taps off the ends of the channels, the least useful first, and returns the channels
    //! with the best penalised likelihood on the way.
    std::vector<lag_range> prune(std::vector<lag_range> ranges) const
    {
        const double penalty =
            std::max(tuning::tap_penalty * static_cast<double>(d_state.antennas()),
                     tuning::worthwhile_gain / 8 * d_sums.count());
        // Each tap that goes takes one of these columns, squared, off the inverse.
        matrix removed(d_inverse.rows(), d_inverse.rows());
        Eigen::ArrayXd variances = d_inverse.diagonal().real();
        matrix whitened =
            times(cholesky(cholesky(d_precision).inverse()).whitener(), d_coefficients);
        std::vector<lag_range> best = ranges;
        double since_best = 0;
        for (Index count = 0;; ++count) {
            double least = std::numeric_limits<double>::infinity();
            int weakest = -1;
            for (int j = 0; j < d_inverse.rows(); ++j) {
                const auto [k, lag, power] = d_sums.terms()[j];
                if (lag != 0 && (lag == ranges[k].first || lag == ranges[k].last)) {
                    const double loss = whitened.col(j).squaredNorm() / variances(j);
                    weakest = loss < least ? j : weakest;
                    least = std::min(loss, least);
                }
            }
            if (weakest < 0) {
                return best;
            }
            const term& gone = d_sums.terms()[weakest];
            gone.lag < 0 ? ++ranges[gone.transmitter].first : --ranges[gone.transmitter].last;
            since_best += least - penalty;
            if (since_best < 0) {
                best = ranges;
                since_best = 0;
            }
            const auto earlier = removed.leftCols(count);
            const double scale = 1 / std::sqrt(variances(weakest));
            removed.col(count) =
                scale * (d_inverse.col(weakest) - times_adjoint(earlier, earlier.row(weakest)));
            whitened -= times_adjoint(scale * whitened.col(weakest), removed.col(count));
            variances -= removed.col(count).array().abs2();
        }
    }

private:
    //! By how much more than white noise the residual may resemble a reference by chance.
    double spread(const cleaned_signal& cleaned) const
    {
        const waveforms residual = d_sums.residual(d_coefficients);
        double longest = cleaned.correlation_length;
        for (Index a = 0; a < residual.cols(); ++a) {
            longest = std::max(longest, correlation_length(residual.col(a), cleaned.reference));
            // FM keeps a part of its carrier, which stays in step with another for far longer.
            if (!cleaned.model->has_symbols()) {
                constexpr Index parts = 16;
                const Index part = residual.rows() / parts;
                const waveform products =
                    (residual.col(a) * cleaned.reference.conjugate()).head(parts * part);
                longest = std::max<double>(
                    longest, products.reshaped(part, parts).colwise().sum().abs2().sum() /
                                 (energy(products) + 1e-30));
            }
        }
        return longest;
    }

    //! The term's coefficients in a fit without any delayed one.
    column_vector main_direction(int index) const
    {
        std::vector<int> flat;
        for (int j = 0; j < d_inverse.rows(); ++j) {
            if (d_sums.terms()[j].lag == 0) {
                flat.push_back(j);
            }
        }
        return cholesky(d_sums.gram()(flat, flat))
            .divide(d_sums.cross()(Eigen::seqN(0, d_state.antennas()), flat))
            .col(std::find(flat.begin(), flat.end(), index) - flat.begin());
    }

    const estimate& d_state;
    const regression& d_sums;
    matrix d_inverse;
    matrix d_coefficients;
    matrix d_precision;
};

//! Whether one more tap, at any lag, would explain something of what flat channels leave. It costs
//! a small part of the search with all taps at once.
bool leaves_echoes(const regression& flat, const std::vector<cleaned_signal>& references, int reach)
{
    const matrix coefficients = cholesky(flat.gram()).divide(flat.cross());
    const matrix precision = flat.precision(times_adjoint(coefficients, flat.cross()));
    const waveforms residual = flat.residual(coefficients);
    const double chance = chance_gain(static_cast<double>(residual.cols()), costly_alarm);
    for (const cleaned_signal& one : references) {
        if (!one.model) {
            continue;
        }
        const waveforms storage = padded(one.reference, reach);
        const signal_set delays =
            signal_set(storage).part(reach, residual.rows()).delays(-reach, reach);
        const matrix cross = cross_sum(residual, delays);
        const matrix alike = cross_sum(signal_set(waveform_view(one.reference)), delays);
        const double power = alike(0, reach).real();
        const double spread = correlation_length(residual.col(0), one.reference);
        for (Index lag = 0; lag < delays.size(); ++lag) {
            const double news = power - std::norm(alike(0, lag)) / power;
            if (lag != reach &&
                cross.col(lag).dot(precision * cross.col(lag)).real() >
                    news * std::max(spread * chance, tuning::worthwhile_gain * flat.count() / 8)) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

std::vector<lag_range> find_echoes(const estimate& state,
                                   const window& samples,
                                   const std::vector<cleaned_signal>& references,
                                   const tracking_settings& settings)
{
    std::vector<lag_range> ranges(state.size());
    std::vector<int> modelled;
    for (int k = 0; k < state.size(); ++k) {
        if (references[k].model) {
            modelled.push_back(k);
        }
    }
    const Index affordable =
        std::min<Index>(most_terms, samples.length() / tuning::samples_a_parameter);
    const int reach = std::min(
        longest_echo, static_cast<int>(affordable / std::max<Index>(2 * modelled.size(), 1)));
    if (modelled.empty() || reach == 0) {
        return ranges;
    }
    const auto regress = [&](int furthest) {
        std::vector<term> terms{ { term::dc, 0, 0 } };
        for (int power = 0; power <= state.degree(); ++power) {
            for (const int k : modelled) {
                for (int lag = power == 0 ? -furthest : 0; lag <= (power == 0 ? furthest : 0);
                     ++lag) {
                    terms.push_back({ k, lag, power });
                }
            }
        }
        return regression(samples, state.dc.at(samples.middle()), references, terms);
    };
    if (state.reach() == 0 && !leaves_echoes(regress(0), references, reach)) {
        return ranges;
    }
    regression sums = regress(reach);
    sums.disregard_carriers(state.carrier_frequencies);
    const echo_search search(state, sums);
    if (sums.count() > static_cast<double>(2 * sums.terms().size()) &&
        std::any_of(modelled.begin(), modelled.end(), [&](int k) {
            return (references[k].reliable || !references[k].is_faint()) &&
                   !is_carrier(references[k].reference) &&
                   search.has_echoes(k, references[k], settings.symbols_wanted);
        })) {
        for (const int k : modelled) {
            ranges[k] = { -reach, reach };
        }
        return search.prune(ranges);
    }
    return ranges;
}

} // namespace gr::bca
