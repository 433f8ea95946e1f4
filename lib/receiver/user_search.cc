// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/user_search.h"

#include "estimation/change_point.h"
#include "estimation/significance.h"
#include "models/recognition.h"
#include "receiver/resemblance.h"
#include "tracking/candidates.h"
#include "tracking/identity.h"
#include <utility>

namespace gr::bca {
namespace {

// In samples. Fewer show no clock in a mixture.
constexpr Index shortest_search = 256;
// Users that may be added in a row while none becomes reliable.
constexpr int most_guesses = 3;

int count_reliable(const joint_detector& detector)
{
    return static_cast<int>(std::count_if(detector.users().begin(), detector.users().end(),
                                          [](const detection& one) { return one.fit.reliable; }));
}

//! Whether subtracting the reference takes more out of the samples than it puts in.
bool can_be_rebuilt(const model_fit& fit)
{
    // Noise that is 6 dB down turns an envelope's phase by a whole cycle once in 100 samples.
    constexpr double noisiest_envelope = 0.25;
    return fit.evidence > chance_gain(4, harmful_alarm) &&
           (modem_of(fit.model) != nullptr ||
            (fit.model->name() == "constant envelope" && fit.inverse_sinr < noisiest_envelope));
}

//! Whether a signal is what cancelling has left of a user: its echo, or its image.
bool is_copy(const waveform& reference, const joint_detector& detector)
{
    return std::any_of(detector.users().begin(), detector.users().end(), [&](const auto& one) {
        return std::max(explained_energy(reference, one.reference),
                        explained_energy(reference.conjugate(), one.reference)) >
               energy(reference) / 2;
    });
}

//! Of the stretches over which the residual's covariance holds, the one with the most energy.
stretch loudest_stretch(const joint_detector& detector)
{
    double slowest = 1;
    for (const detection& one : detector.users()) {
        slowest = std::max(slowest, period_of(one.fit.model));
    }
    stretch best;
    double highest = 0;
    for (stretch rest = detector.inside(); rest.length() >= shortest_search;) {
        const change_point change =
            first_change(signal_set(detector.residual()).part(rest.begin, rest.length()),
                         rest.of(detector.kept()), slowest);
        const stretch part{ rest.begin, rest.begin + change.earliest };
        const double level = part.of(detector.residual()).abs2().sum();
        if (level > highest && part.length() >= shortest_search) {
            highest = level;
            best = part;
        }
        rest.begin += std::max<Index>(change.latest, 1);
    }
    return best.length() > 0 ? best : detector.inside();
}

//! What the tracker's search finds in the residual, as if that were all the antennas hear.
std::vector<candidate>
search_residual(const joint_detector& detector, stretch where, tracking_settings settings)
{
    const waveforms storage = padded(where.of(detector.residual()), longest_reach);
    Eigen::ArrayXf flags = Eigen::ArrayXf::Zero(storage.rows());
    flags.segment(longest_reach, where.length()) = where.of(detector.kept());
    const window rest{ signal_set(storage).part(longest_reach, where.length()),
                       flags.data() + longest_reach, detector.start() + where.begin };
    settings.expected_transmitters = static_cast<int>(storage.cols());
    return find_new(adapt(empty_estimate(rest, settings), rest, {}, settings), settings);
}

//! Whether the residual is as strong in all of an array's directions, as its own noise is.
bool is_noise(const joint_detector& detector, stretch where)
{
    // What 64 samples a symbol add to their direction at an Es/N0 of 8 dB.
    constexpr double tolerance = 1.1;
    const signal_set rest = signal_set(detector.residual()).part(where.begin, where.length());
    const subspace directions =
        split_subspace(gram(rest), static_cast<double>(where.length()), tolerance);
    return detector.size() > 0 && directions.size() > 1 && directions.rank == 0;
}

//! Adds the reliable candidates, or else the clearest. Returns whether there was any.
bool add_users(joint_detector& detector,
               const std::vector<candidate>& found,
               stretch where,
               const tracking_settings& settings)
{
    const int before = detector.size();
    for (const candidate& one : found) {
        waveform z = waveform::Zero(detector.length());
        where.of(z) = one.cleaned.reference;
        if (detector.size() < settings.expected_transmitters && can_be_rebuilt(one.cleaned) &&
            (one.cleaned.reliable || detector.size() == before) && !is_copy(z, detector)) {
            where.of(z) = one.output * static_cast<float>(1 / one.cleaned.gain);
            detector.add(one.cleaned.model, std::move(z));
        }
    }
    return detector.size() > before;
}

bool find_users(joint_detector& detector, const tracking_settings& settings)
{
    const stretch where = loudest_stretch(detector);
    if (is_noise(detector, where)) {
        return false;
    }
    // An equaliser would leave a delay that the channel has to undo, so it is the last resort.
    tracking_settings flat = settings;
    flat.filter_limits = {};
    const std::vector<candidate> found = search_residual(detector, where, flat);
    return !found.empty() &&
           (add_users(detector, found, where, settings) ||
            add_users(detector, search_residual(detector, where, settings), where, settings));
}

/*!
 * The pulse and the carrier's alias that leave least of the antennas' samples. A strong user has to
 * be rebuilt far more exactly than its own decisions need, and its output would hide either fault
 * behind the filter's taps.
 */
void refit_waveform(joint_detector& detector, int index)
{
    model_ptr best = detector.users()[index].fit.model;
    if (modem_of(best) == nullptr || !modem_of(best)->pulse) {
        return;
    }
    const double chance = chance_gain(0.5, harmless_alarm) / static_cast<double>(detector.length());
    double least = detector.level_with(index, *best);
    const auto takes = [&](const model_ptr& model) {
        const double level = model ? detector.level_with(index, *model) : least;
        if (!(level < least - chance)) {
            return false;
        }
        least = level;
        best = model;
        return true;
    };
    for (const int direction : { 1, -1 }) {
        while (!modem_of(best)->staggered &&
               takes(std::make_shared<linear_modulation>(alias(*modem_of(best), direction)))) {
        }
    }
    for (const double factor : { 1.15, 1 / 1.15, 1.04, 1 / 1.04, 1.01, 1 / 1.01 }) {
        while (takes(best->with_other_pulse(factor))) {
        }
    }
    if (best != detector.users()[index].fit.model) {
        detector.remodel(index, best);
    }
}

//! What was recognised under interference may look otherwise without it.
void improve_models(joint_detector& detector)
{
    for (int k = 0; k < detector.size(); ++k) {
        detection& one = detector.users()[k];
        if (one.is_lost()) {
            detector.restart(k);
        }
        if (one.on_air.length() == 0) {
            continue;
        }
        if (!std::exchange(one.recognised, is_errorless(one.fit)) || !is_errorless(one.fit)) {
            const cleaned_signal other =
                recognise(one.on_air.of(one.output), detector.start() + one.on_air.begin);
            if (is_better(other, one.fit) && can_be_rebuilt(other)) {
                detector.remodel(k, other.model);
            }
        }
        refit_waveform(detector, k);
    }
    detector.choose_shapes();
    detector.settle();
}

//! Whether two users' symbols stay within half a period of each other.
bool share_a_clock(const detection& a, const detection& b)
{
    const modem_state* first = modem_of(a.fit.model);
    const modem_state* second = modem_of(b.fit.model);
    const Index length = a.on_air.within(b.on_air).length();
    return &a != &b && first != nullptr && second != nullptr && length >= shortest_search &&
           std::abs(first->clock.rate - second->clock.rate) * static_cast<double>(length) < 0.5;
}

//! The denser constellation of which two users are the terms, as 16-QAM is of two QPSK signals.
model_ptr find_sum(const detection& strong, const detection& weak, const joint_detector& detector)
{
    if (!share_a_clock(strong, weak) || weak.signature.norm() > strong.signature.norm()) {
        return nullptr;
    }
    const modem_state* first = modem_of(strong.fit.model);
    const stretch both = strong.on_air.within(weak.on_air);
    const complex ratio = strong.signature.dot(weak.signature) / strong.signature.squaredNorm();
    const double beside =
        (weak.signature - ratio * strong.signature).squaredNorm() / strong.signature.squaredNorm();
    const waveform sum = both.of(strong.reference) + sample(ratio) * both.of(weak.reference);
    const cleaned_signal dense = fit_linear_modulation(
        sum, detector.start() + both.begin,
        first->pulse ? std::optional<symbol_clock>({ first->clock.rate, first->carrier.rate })
                     : std::nullopt);
    // The sum holds no noise. An amplifier may have bent it, but not so far as to cause errors.
    const modem_state* modem = modem_of(dense.model);
    return modem != nullptr && modem->points->points().size() > first->points->points().size() &&
                   dense.inverse_sinr + beside <
                       std::max(strong.fit.inverse_sinr, modem->points->errorless_variance())
               ? dense.model
               : nullptr;
}

//! Where one transmitter explains the samples as well as two, it is one.
void merge_terms(joint_detector& detector)
{
    for (int a = 0; a < detector.size(); ++a) {
        for (int b = 0; b < detector.size(); ++b) {
            if (const model_ptr sum =
                    find_sum(detector.users()[a], detector.users()[b], detector)) {
                detector.remove(b);
                detector.refilter(b < a ? a - 1 : a, sum);
                detector.settle();
                return merge_terms(detector);
            }
        }
    }
}

void search(joint_detector& detector, const tracking_settings& settings)
{
    for (int guesses = 0;
         guesses < most_guesses && detector.size() < settings.expected_transmitters;) {
        const int reliable = count_reliable(detector);
        if (!find_users(detector, settings)) {
            return;
        }
        detector.settle();
        improve_models(detector);
        merge_terms(detector);
        guesses = count_reliable(detector) > reliable ? 0 : guesses + 1;
    }
}

//! Tries each dense constellation that fits poorly as the sum of simpler ones.
void split_sums(joint_detector& detector, const tracking_settings& settings, int first = 0)
{
    for (int k = first; k < detector.size(); ++k) {
        const detection& one = detector.users()[k];
        const modem_state* dense = modem_of(one.fit.model);
        constexpr std::size_t points_of_a_sum = 16;
        if (dense == nullptr || dense->points->points().size() < points_of_a_sum ||
            one.on_air.length() == 0 || is_errorless(one.fit)) {
            continue;
        }
        modem_state term = *dense;
        term.points = &qpsk();
        term.variance = 0.25; // as in 16-QAM
        term.likelihood = 0;
        term = synchronise(one.on_air.of(one.output), detector.start() + one.on_air.begin, term);
        joint_detector split = detector;
        split.remodel(k, std::make_shared<linear_modulation>(term));
        search(split, settings);
        if (split.size() > detector.size() && count_reliable(split) == split.size()) {
            detector = std::move(split);
        }
    }
}

//! Unreliable symbols on another user's clock may be nothing but that one's distortion.
bool is_false(const detection& one, const joint_detector& detector)
{
    const auto is_host = [&](const detection& other) {
        return share_a_clock(one, other) && other.signature.norm() > one.signature.norm() &&
               likeness(one.signature, other.signature) > 0.9;
    };
    return !can_be_rebuilt(one.fit) || (!one.confirmed && detector.is_ambiguous(one)) ||
           (!one.fit.reliable &&
            (modem_of(one.fit.model) == nullptr ||
             std::any_of(detector.users().begin(), detector.users().end(), is_host)));
}

} // namespace

void search_users(joint_detector& detector, const tracking_settings& settings)
{
    detector.choose_shapes();
    detector.settle();
    // Clear outputs of the tracker need nothing more, unless someone is found beneath them.
    if (std::any_of(detector.users().begin(), detector.users().end(), [](const detection& one) {
            return one.first.model || !is_errorless(one.fit);
        })) {
        improve_models(detector);
    }
    split_sums(detector, settings);
    const int known = detector.size();
    search(detector, settings);
    split_sums(detector, settings, known);
    const int before = detector.size();
    for (int k = before; k-- > 0;) {
        if (is_false(detector.users()[k], detector)) {
            detector.remove(k);
        }
    }
    if (detector.size() < before) {
        detector.settle();
    }
}

} // namespace gr::bca
