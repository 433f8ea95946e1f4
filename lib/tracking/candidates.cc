// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/candidates.h"

#include "estimation/carriers.h"
#include "estimation/parallel.h"
#include "estimation/significance.h"
#include "estimation/work.h"
#include "models/constant_envelope.h"
#include "models/cyclic_prefix.h"
#include "models/linear_modulation.h"
#include "models/recognition.h"
#include "models/varying_power.h"
#include "tracking/box_search.h"
#include "tracking/combiner.h"
#include "tracking/equaliser.h"
#include "tracking/noise.h"
#include "tracking/radio_faults.h"

namespace gr::bca {
namespace {

bool fits_better(const candidate& a, const candidate& b)
{
    return std::pair(!a.cleaned.reliable, a.cleaned.misfit) <
           std::pair(!b.cleaned.reliable, b.cleaned.misfit);
}

//! Equalises toward a constant envelope: at the symbols' peaks if a clock shows, or else
//! throughout.
void equalise(candidate& start, const blind_equaliser& equaliser, instant time)
{
    constexpr int blind_rounds = 20;
    constexpr int decided_rounds = 6;
    const waveform flat = start.output;
    std::vector<model_ptr> models;
    for (const symbol_clock clock : clock_search(flat).clocks()) {
        models.push_back(fit_clock(flat, time, clock));
    }
    models.push_back(constant_envelope());
    for (const model_ptr& model : models) {
        waveform z = equaliser.converge(flat, model, blind_rounds);
        cleaned_signal cleaned = recognise_usable(z, time);
        if (!cleaned.reliable && is_better(cleaned, start.cleaned)) {
            z = equaliser.converge(z, cleaned.model, decided_rounds);
            cleaned = recognise_usable(z, time);
        }
        if (is_better(cleaned, start.cleaned) &&
            is_significant(cleaned, static_cast<double>(equaliser.parameters()))) {
            start.output = std::move(z);
            start.cleaned = std::move(cleaned);
        }
        if (start.cleaned.reliable || is_overworked()) {
            return;
        }
    }
}

//! BCA's rows. Narrow signals under wide noise are smoothed for it, or they would fill no box.
matrix find_beams(const waveforms& whitened, const tracking_settings& settings)
{
    constexpr int longest = 8;
    constexpr double clean = 0.85; // of the power in the first lag: an SNR of 8 dB
    const waveforms storage = padded(whitened, 2 * Index{ longest });
    const signal_set all = signal_set(storage).part(2 * Index{ longest }, whitened.rows());
    const auto correlation = [&](int lag) {
        return inner(all[0], all.delays(lag, lag)[0]) / energy(all[0]);
    };
    const complex first = correlation(1);
    const double chance =
        gaussian_quantile(costly_alarm) / std::sqrt(static_cast<double>(all.length));
    int reach = 0;
    while (reach < longest && std::abs(first) < clean &&
           std::abs(correlation(2 * reach + 2)) > std::max(0.6 * std::abs(first), chance)) {
        ++reach;
    }
    if (reach == 0) {
        return search_box(whitened, settings).weights;
    }
    waveforms smoothed = waveforms::Zero(all.length, all.size());
    for (int lag = -reach; lag <= reach; ++lag) {
        smoothed += sample(std::polar(1.0, lag * std::arg(first))) *
                    storage.middleRows(2 * longest - lag, all.length);
    }
    const matrix whitener =
        cholesky(loaded(gram(smoothed), 1e-6) / static_cast<double>(all.length)).whitener();
    return times(search_box(combine(whitener, smoothed), settings).weights, whitener);
}

//! It estimates nothing, and so serves in the shortest stretch and for signals that are alike.
std::vector<candidate>
find_by_zero_forcing(const std::vector<transmitter>& known, const waveforms& centred, instant start)
{
    matrix channels(centred.cols(), std::min(static_cast<Index>(known.size()), centred.cols()));
    for (Index k = 0; k < channels.cols(); ++k) {
        channels.col(k) = known[k].channel.terms[0];
    }
    const matrix weights =
        cholesky(loaded(times(channels.adjoint(), channels), 1e-6)).divide(channels).adjoint();
    const waveforms z = combine(weights, centred);
    std::vector<candidate> found;
    for (Index k = 0; k < z.cols(); ++k) {
        // Any stranger comes out of some rows, but seldom within 1.5 dB of the right gain.
        constexpr double tolerance = 1.41;
        const double power = mean_power(z.col(k));
        if (known[k].fit.reliable && std::abs(std::log(power)) < std::log(tolerance)) {
            cleaned_signal cleaned = clean(*known[k].fit.model, z.col(k), start);
            if (cleaned.reliable && cleaned.evidence > chance_gain(0.5, costly_alarm)) {
                found.push_back({ z.col(k), std::move(cleaned), known[k] });
            }
        }
    }
    return found;
}

} // namespace

cleaned_signal recognise_usable(const waveform_view& z, instant start)
{
    return clean_usable(z, start, recognise);
}

bool is_significant(const model_fit& fit, double parameters)
{
    return fit.model && fit.evidence > chance_gain(parameters + 1, harmful_alarm);
}

bool is_plausible(const model_fit& fit, double parameters)
{
    // A few samples prove nothing, and then a bounded signal is the better guess.
    return fit.evidence > chance_gain(parameters, costly_alarm) || !fit.is_faint();
}

bool suits(const model_fit& fit, const waveform_view& z)
{
    if (fit.reliable && fit.model->has_symbols()) {
        return true;
    }
    // The carriers of AM beat in a mixture, which then fills a disc.
    const auto is_beat = [&] {
        const carrier_fit lines = coherence(z, 1) > 0.75 ? fit_carriers(z) : carrier_fit{};
        return lines.frequencies.size() > 1 && energy(lines.sidebands) < energy(z) / 4;
    };
    if (fit.reliable) {
        return fit.misfit < 0.02 || !has_pauses(z);
    }
    // OFDM is just sub-Gaussian enough to show, but its prefix tells far more.
    return fit.inverse_sinr < unknown_inverse_sinr && !is_beat() && !has_varying_power(z) &&
           (!fit.is_faint() || find_prefix_lag(z) == 0);
}

std::vector<candidate> find_known(const std::vector<transmitter>& known,
                                  const window& samples,
                                  const column_vector& dc,
                                  const tracking_settings& settings)
{
    std::vector<transmitter> sought;
    int reach = 0;
    for (const transmitter& source : known) {
        reach = std::max(reach, source.channel.lags.reach());
        if (source.fit.reliable) {
            sought.push_back(source);
        }
    }
    const waveforms centred = samples.centred(dc);
    std::vector<candidate> found;
    if (reach == 0) {
        found = find_by_zero_forcing(known, centred, samples.start);
    }
    // Those that a newcomer drowns need a filter that nulls it.
    reach = std::min(reach > 0 ? reach + 2 : 0,
                     equaliser_reach(samples.length(), samples.antennas.size(), settings));
    const blind_equaliser equaliser(centred, std::max(reach, 0), samples.start);
    for (const transmitter& source : sought) {
        if (std::any_of(found.begin(), found.end(),
                        [&](const candidate& one) { return one.source.id == source.id; })) {
            continue;
        }
        waveform z = equaliser.steer(source);
        // It passes the transmitter at unit gain, and cancels most of any stranger.
        if (mean_power(z) < 0.3) {
            continue;
        }
        // A filter that has many weights cancels some of its own signal, until decisions guide it.
        constexpr int rounds = 4;
        z = reach > 0 ? equaliser.converge(z, source.fit.model, rounds) : z;
        cleaned_signal cleaned = clean(*source.fit.model, z, samples.start);
        if (cleaned.reliable &&
            is_significant(cleaned, static_cast<double>(equaliser.parameters()))) {
            found.push_back({ std::move(z), std::move(cleaned), source });
        }
    }
    // A dense constellation also fits a stranger who sends only some of its points.
    const auto is_stranger = [&](const candidate& one) {
        return one.cleaned.model->fits_simpler_signals(one.output, samples.start);
    };
    found.erase(std::remove_if(found.begin(), found.end(), is_stranger), found.end());
    return found;
}

std::optional<cleaned_signal>
find_strongest_term(const adaptation& present, int index, const tracking_settings& settings)
{
    const model_ptr model = present.references[index].model->strongest_term();
    if (!model) {
        return std::nullopt;
    }
    const window& samples = present.samples;
    const waveform z = present.cleaned_outputs.col(index);
    const int reach =
        std::clamp(equaliser_reach(samples.length(), samples.antennas.size(), settings), 0,
                   std::min(present.state.reach(), 3));
    const blind_equaliser equaliser(samples.centred(present.state.dc.terms[0]), reach,
                                    samples.start);
    const cleaned_signal before = clean(*model, z, samples.start);
    const cleaned_signal after =
        clean(*model, equaliser.converge(z, before.model, 1), samples.start);
    const double symbols = present.count / (before.correlation_length * correlation_length(z, z));
    constexpr double least_gain = 0.1; // nats
    if (std::log(before.misfit / after.misfit) <
        least_gain +
            chance_gain(static_cast<double>(equaliser.parameters()), costly_alarm) * 2 / symbols) {
        return std::nullopt;
    }
    constexpr int rounds = 8;
    const waveform term = equaliser.converge(z, before.model, rounds);
    // So poor a fit also gains by a luckier carrier. The other terms must have left the output.
    constexpr double least_share = 0.02;
    if (std::norm(inner(term, z)) > (1 - least_share) * energy(term) * energy(z)) {
        return std::nullopt;
    }
    return clean(*model, term, samples.start);
}

std::vector<candidate> find_new(const adaptation& present, const tracking_settings& settings)
{
    const instant start = present.samples.start;
    const subspace directions = unexplained_directions(present.state, present.count);
    // Transmitters that fill the array leave no noise to stand out from, so look further.
    const int expected =
        std::min(settings.expected_transmitters - present.state.size(), 2 * directions.rank + 4);
    const int most = std::min({ std::max(directions.rank, expected), directions.size(),
                                static_cast<int>(present.state.antennas()) - present.state.size(),
                                static_cast<int>(present.count / 4) });
    if (most <= 0) {
        return {};
    }
    waveforms whitened = combine(directions.whitener(most), present.residual);
    // Given a signal and its image, BCA would part its two rails.
    const auto rank = static_cast<int>(count_before_images(whitened, directions.levels));
    whitened.conservativeResize(Eigen::NoChange, rank);
    const waveforms z = combine(find_beams(whitened, settings).rowwise().normalized(), whitened);
    std::vector<candidate> found(rank);
    const auto examine = [&](Index k) {
        // In a pause, AM has a constant envelope.
        if ((present.state.has_carriers() && !present.state.is_moving() && is_carrier(z.col(k))) ||
            (settings.remove_dc && is_drifting_dc(z.col(k)))) {
            return;
        }
        cleaned_signal cleaned = recognise_usable(z.col(k), start);
        if ((directions.rank > 0 ? is_plausible(cleaned, rank) : is_significant(cleaned, rank)) &&
            suits(cleaned, z.col(k))) {
            found[k] = { z.col(k), std::move(cleaned), {} };
        }
    };
    constexpr int many = 6; // outputs, which only a large array has
    if (rank >= many) {
        in_parallel(rank, examine);
    } else {
        for (int k = 0; k < rank; ++k) {
            examine(k);
        }
    }
    found.erase(std::remove_if(found.begin(), found.end(),
                               [](const candidate& one) { return !one.cleaned.model; }),
                found.end());
    std::sort(found.begin(), found.end(), fits_better);
    // A direction that stands out surely holds a signal, but a faint fit may be chance.
    while (!found.empty() &&
           (static_cast<int>(found.size()) > directions.rank || found.back().cleaned.is_faint()) &&
           !is_significant(found.back().cleaned, rank)) {
        found.pop_back();
    }

    const int signals = std::min(directions.size(), 2 * rank + 2);
    const int reach = equaliser_reach(present.samples.length(), signals, settings);
    if (!found.empty() && !found[0].cleaned.reliable && reach > 0) {
        const blind_equaliser equaliser(combine(directions.whitener(signals), present.residual),
                                        reach, start);
        constexpr std::size_t most_tries = 2;
        for (std::size_t k = 0; k < std::min(found.size(), most_tries) && !is_overworked(); ++k) {
            equalise(found[k], equaliser, start);
            if (found[k].cleaned.reliable) {
                break;
            }
        }
        std::sort(found.begin(), found.end(), fits_better);
    }
    return found;
}

} // namespace gr::bca
