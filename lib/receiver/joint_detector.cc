// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/joint_detector.h"

#include "estimation/linear_algebra.h"
#include "receiver/envelope_reference.h"
#include "tracking/channel_fit.h"
#include "tracking/identity.h"
#include "tracking/tuning.h"

#include <cmath>
#include <utility>

namespace gr::bca {
namespace {

// Near its threshold, cancelling gains a few tenths of a dB in each round.
constexpr int most_rounds = 12;
constexpr int most_repairs = 4;
// In samples: the latest echo that the tracker equalises.
constexpr int longest_echo = 20;
// The work of a filter's fit grows with the square of its weights.
constexpr Index most_weights = 100;
// Fewer tell no phase, timing and gain.
constexpr double fewest_symbols = 16;

signal_set set_of(const waveform& z) { return signal_set(waveform_view(z)); }

//! The stretch in which an output at unit gain is furthest above the level of a pause, in sum.
stretch find_on_air(const waveform& z, const Eigen::ArrayXf& kept, const model_fit& fit)
{
    // 6 dB down, over the noise. Dense QAM falls short of that by four symbols' energy once in
    // 10^7.
    constexpr double pause_level = 0.25;
    constexpr double clear_shortfall = 4;
    const double threshold = pause_level + std::min(fit.inverse_sinr, pause_level);
    const double period = period_of(fit.model);
    stretch best;
    Index begin = 0;
    double sum = 0;
    double lowest = 0;
    double before = 0;
    double highest = 0;
    for (Index n = 0; n < z.size(); ++n) {
        sum += z(n).real() * z(n).real() + z(n).imag() * z(n).imag() - threshold * kept(n);
        if (sum < lowest) {
            lowest = sum;
            begin = n + 1;
        } else if (sum - lowest > highest) {
            highest = sum - lowest;
            before = lowest;
            best = { begin, n + 1 };
        }
    }
    if (!(static_cast<double>(best.length()) >= fewest_symbols * period)) {
        return {};
    }
    return { -before > clear_shortfall * period ? best.begin : 0,
             before + highest - sum > clear_shortfall * period ? best.end : z.size() };
}

//! How many groups of `size` regressors pay for themselves, at a price for each regressor.
int paying_groups(const Eigen::VectorXd& gains, Index size, double price, double least_gain)
{
    int best = 0;
    double total = 0;
    double highest = least_gain;
    for (Index group = 1; group * size <= gains.size(); ++group) {
        total += gains.segment((group - 1) * size, size).sum() - price * static_cast<double>(size);
        if (total > highest) {
            highest = total;
            best = static_cast<int>(group);
        }
    }
    return best;
}

struct trained_filter {
    matrix weights;
    waveform output;
};

//! The Wiener filter toward a reference, at unit gain.
trained_filter
train(const waveforms& signals, filter_shape shape, const waveform& reference, stretch where)
{
    const regressors terms(signals, shape);
    trained_filter result{ terms.fit(set_of(reference), where), {} };
    result.output = terms.apply(result.weights);
    const double gain = inner(where.of(result.output), where.of(reference)).real() /
                        (energy(where.of(reference)) + 1e-30);
    const double scale = gain > 1e-6 ? 1 / gain : 0;
    result.weights *= scale;
    result.output *= static_cast<float>(scale);
    return result;
}

//! The model as it should meet an output with this much noise and interference.
model_ptr expecting(const model_ptr& model, double inverse_sinr)
{
    const modem_state* modem = modem_of(model);
    if (modem == nullptr || inverse_sinr < 2 * modem->variance) {
        return model;
    }
    modem_state state = *modem;
    state.variance = std::min(inverse_sinr, 1.0);
    state.likelihood = 0;
    return std::make_shared<linear_modulation>(std::move(state));
}

} // namespace

joint_detector::joint_detector(const window& samples, const std::vector<user>& known)
    : d_start(samples.start), d_kept(samples.kept()), d_residual(samples.centred(samples.mean()))
{
    for (const user& one : known) {
        detection& added = d_users.emplace_back();
        static_cast<user&>(added) = one;
        added.share = waveforms::Zero(length(), d_residual.cols());
        restart(size() - 1);
    }
}

void joint_detector::add(model_ptr model, waveform output)
{
    detection& one = d_users.emplace_back();
    one.fit.model = std::move(model);
    one.signature = column_vector::Zero(d_residual.cols());
    one.share = waveforms::Zero(length(), d_residual.cols());
    decide(one, std::move(output), one.fit.model);
    subtract(one);
    choose_shape(one);
}

void joint_detector::remove(int index)
{
    d_residual += d_users[index].share;
    weigh(d_residual, d_kept);
    d_users.erase(d_users.begin() + index);
}

void joint_detector::remodel(int index, const model_ptr& model)
{
    detection& one = d_users[index];
    decide(one, std::move(one.output), model);
    subtract(one);
}

void joint_detector::restart(int index)
{
    detection& one = d_users[index];
    d_residual += one.share;
    decide(one, regressors(d_residual, { one.first.reach }).apply(one.first.weights),
           one.first.model);
    one.share.setZero();
    subtract(one);
}

void joint_detector::refilter(int index, const model_ptr& model)
{
    detection& one = d_users[index];
    const stretch where = fitted_part(one);
    if (where.length() > 0) {
        const filter_shape shape{ filter_reach(one.channel.reach,
                                               where.length() / (one.channel.degree + 1)),
                                  one.channel.degree };
        decide(one, train(d_residual + one.share, shape, one.reference, where).output, model);
        subtract(one);
    }
}

void joint_detector::decide(detection& one, waveform output, const model_ptr& model)
{
    one.output = std::move(output);
    weigh(one.output, d_kept);
    one.on_air = find_on_air(one.output, d_kept, one.fit);
    one.reference = waveform::Zero(length());
    one.symbols.resize(0);
    if (one.on_air.length() == 0) {
        return;
    }
    const auto z = one.on_air.of(one.output);
    const instant start = d_start + one.on_air.begin;
    demodulation result;
    if (const modem_state* modem = modem_of(model)) {
        result = linear_modulation(*modem).receive(z, start);
        one.phases = result.phases();
        one.symbols = std::move(result.symbols);
        one.peaks = result.peaks;
    } else {
        result.cleaned = model->clean(z, start);
        result.cleaned.reference = rebuilt_envelope(z).reference();
    }
    one.on_air.of(one.reference) = result.cleaned.reference;
    one.margin = result.cleaned.margin;
    one.fit = static_cast<const model_fit&>(result.cleaned);
}

//! Replaces a user's share by that of its present reference.
void joint_detector::subtract(detection& one)
{
    d_residual += one.share;
    const stretch where = fitted_part(one);
    if (where.length() > 0) {
        const regressors terms(one.reference, one.channel);
        one.taps = terms.fit(d_residual, where);
        one.share = terms.apply(one.taps);
        one.signature = cross_sum(signal_set(one.share), set_of(one.reference)) /
                        (energy(one.reference) + 1e-30);
        d_residual -= one.share;
    } else {
        one.taps.setZero(d_residual.cols(), Index{ one.channel.taps() } * (one.channel.degree + 1));
        one.share.setZero();
    }
    // DC is one more term of the same regression.
    const stretch all = inside();
    for (auto antenna : d_residual.colwise()) {
        antenna -= all.of(antenna).mean();
    }
    weigh(d_residual, d_kept);
}

void joint_detector::choose_shape(detection& one)
{
    const stretch where = fitted_part(one);
    const auto samples = static_cast<double>(where.length());
    const Index affordable = where.length() / tuning::samples_a_parameter;
    if (affordable <= highest_degree) {
        return;
    }
    // The reference's phase and timing are only as good as the output that they came from.
    const matrix whitener = cholesky(covariance(d_residual) +
                                     one.fit.misfit * times_adjoint(one.signature, one.signature))
                                .whitener();
    const waveforms alone = combine(whitener, waveforms(d_residual + one.share));
    // Interference is band-limited like the signal, and explains more by chance than noise does.
    const double price =
        tuning::tap_penalty * static_cast<double>(alone.cols()) *
            correlation_length(where.of(d_residual).col(0), where.of(one.reference)) +
        tuning::worthwhile_gain * samples / longest_echo;
    // An envelope's reference holds some of the interference, which taps can take out of it: up to
    // half. An echo gains more.
    const double least_gain = modem_of(one.fit.model) != nullptr ? tuning::worthwhile_gain : M_LN2;
    const auto choose = [&](filter_shape longest, Index given, Index group) {
        const Eigen::VectorXd gains = regressors(one.reference, longest).explained(alone, where);
        return paying_groups(gains.tail(gains.size() - given), group, price, least_gain * samples);
    };
    const auto reach = static_cast<int>(std::min<Index>(longest_echo, affordable / 2));
    one.channel.reach = choose({ reach, 0 }, 1, 2);
    const auto degree =
        static_cast<int>(std::clamp<Index>(affordable / one.channel.taps() - 1, 0, highest_degree));
    one.channel.degree =
        choose({ one.channel.reach, degree }, one.channel.taps(), one.channel.taps());
    subtract(one);
}

void joint_detector::choose_shapes()
{
    for (detection& one : d_users) {
        choose_shape(one);
    }
}

void joint_detector::settle()
{
    run_rounds();
    for (int pass = 0; pass < most_repairs && repair(); ++pass) {
    }
}

//! None unless two users or more can be searched jointly.
std::vector<hard_decisions> joint_detector::decide_hard() const
{
    std::vector<hard_decisions> decided;
    if (std::count_if(d_users.begin(), d_users.end(), hard_decisions::suit) > 1) {
        for (const detection& one : d_users) {
            if (hard_decisions::suit(one)) {
                decided.emplace_back(one);
            }
        }
    }
    return decided;
}

//! With these in place of the soft references.
joint_detector joint_detector::with(const std::vector<hard_decisions>& decided) const
{
    joint_detector result = *this;
    auto next = decided.begin();
    for (detection& one : result.d_users) {
        if (hard_decisions::suit(one)) {
            one.reference = (next++)->modulated();
            result.subtract(one);
        }
    }
    return result;
}

void joint_detector::estimate_leaks()
{
    // 10 dB above where one user errs, so that two that nearly cancel each other do not.
    const auto may_err = [](const detection& one) {
        const modem_state* modem = modem_of(one.fit.model);
        return modem != nullptr && modem->variance > modem->points->errorless_variance() / 10;
    };
    std::vector<hard_decisions> decided;
    Eigen::ArrayXd leaks = Eigen::ArrayXd::Zero(size());
    if (std::any_of(d_users.begin(), d_users.end(), may_err)) {
        decided = decide_hard();
    }
    if (!decided.empty()) {
        const waveforms rest = with(decided).d_residual;
        leaks = expected_leaks(decided, rest, cholesky(covariance(rest)).whitener(), inside());
    }
    // One window's sample holds few errors.
    constexpr double memory = 0.75;
    Index next = 0;
    for (detection& one : d_users) {
        if (hard_decisions::suit(one)) {
            one.leak += (one.id != 0 ? 1 - memory : 1) * (leaks(next++) - one.leak);
        }
    }
}

//! Returns whether the residual has fallen.
bool joint_detector::repair()
{
    std::vector<hard_decisions> decided = decide_hard();
    const auto is_in_doubt = [&](const hard_decisions& one) { return one.any_doubtful(inside()); };
    if (std::none_of(decided.begin(), decided.end(), is_in_doubt)) {
        return false;
    }
    const waveforms rest = with(decided).d_residual;
    if (!repair_bursts(decided, rest, cholesky(covariance(rest)).whitener(), inside())) {
        return false;
    }
    joint_detector repaired = with(decided);
    repaired.run_rounds();
    if (!(repaired.residual_level() < residual_level())) {
        return false;
    }
    *this = std::move(repaired);
    return true;
}

void joint_detector::run_rounds()
{
    double level = residual_level();
    for (int round = 1; round < most_rounds; ++round) {
        for (int k = 0; k < size(); ++k) {
            refilter(k, d_users[k].fit.model);
        }
        const double before = std::exchange(level, residual_level());
        if (!(before - level > tuning::worthwhile_gain)) {
            return;
        }
    }
}

void joint_detector::confirm()
{
    for (detection& one : d_users) {
        one.confirmed = one.confirmed || (one.fit.reliable && !is_ambiguous(one));
    }
}

bool joint_detector::is_ambiguous(const detection& one) const
{
    const modem_state* modem = modem_of(one.fit.model);
    const matrix whitener = cholesky(covariance(d_residual)).whitener();
    double apart = 1;
    double absorbed = 0;
    for (const detection& other : d_users) {
        if (modem != nullptr && modem_of(other.fit.model) == nullptr && other.on_air.length() > 0) {
            const double along =
                likeness(times(whitener, one.signature), times(whitener, other.signature));
            apart -= along;
            absorbed += along * rebuilt_envelope(other.on_air.of(other.output))
                                    .absorbed(other.on_air.of(one.reference));
        }
    }
    // Only so much of a wrong symbol shows, unless the antennas hear it beside the envelopes.
    const double shown = std::max(apart, (1 - absorbed) * (1 - absorbed));
    return absorbed > 0.5 && modem->variance > shown * modem->points->errorless_variance();
}

std::vector<user> joint_detector::handed_on(bool reorder) const
{
    std::vector<const detection*> waiting;
    waveforms rest = d_residual;
    int longest = 0;
    for (const detection& one : d_users) {
        if (fitted_part(one).length() > 0) {
            waiting.push_back(&one);
            rest += one.share;
            longest = std::max(longest, one.channel.reach);
        }
    }
    const auto train_first_stage = [&](const detection& one) {
        stretch where = fitted_part(one);
        // Of a moving channel, the latest part says most about the next window.
        where.begin += where.length() * one.channel.degree / (one.channel.degree + 1);
        const int reach = filter_reach(longest, where.length());
        trained_filter filter = train(rest, { reach }, one.reference, where);
        const double error = energy(where.of(filter.output) - where.of(one.reference)) /
                             (energy(where.of(one.reference)) + 1e-30);
        user next = static_cast<const user&>(one);
        next.first = { expecting(one.fit.model, error), reach, std::move(filter.weights),
                       one.fit.reliable };
        next.has_left = one.has_left || one.on_air.end < length();
        const modem_state* modem = modem_of(one.fit.model);
        // An envelope is about as easy to follow as QPSK.
        const constellation& points = modem != nullptr ? *modem->points : qpsk();
        return std::pair(std::move(next), error / points.errorless_variance());
    };
    std::vector<user> users;
    while (!waiting.empty()) {
        auto chosen = waiting.begin();
        auto best = train_first_stage(**chosen);
        for (auto other = chosen + 1; reorder && other != waiting.end(); ++other) {
            if (auto tried = train_first_stage(**other); tried.second < best.second) {
                best = std::move(tried);
                chosen = other;
            }
        }
        users.push_back(std::move(best.first));
        rest -= (*chosen)->share;
        waiting.erase(chosen);
    }
    return users;
}

stretch joint_detector::inside() const
{
    Index margin = 0;
    for (const detection& one : d_users) {
        margin = std::max(margin, one.margin + one.channel.reach);
    }
    margin = std::min(margin, length() / 4);
    return { margin, length() - margin };
}

stretch joint_detector::fitted_part(const detection& one) const
{
    const Index margin = std::min(one.margin + one.channel.reach, one.on_air.length() / 4);
    return inside().within({ one.on_air.begin + margin, one.on_air.end - margin });
}

matrix joint_detector::covariance(const waveforms& residual) const
{
    const stretch all = inside();
    return loaded(gram(signal_set(residual).part(all.begin, all.length())), 1e-5) /
           std::max<double>(all.of(d_kept).sum(), 1);
}

double joint_detector::residual_level() const
{
    return cholesky(covariance(d_residual)).log_determinant();
}

double joint_detector::level_with(int index, const signal_model& model) const
{
    const detection& one = d_users[index];
    waveform reference = waveform::Zero(length());
    one.on_air.of(reference) =
        model.clean(one.on_air.of(one.output), d_start + one.on_air.begin).reference;
    const regressors terms(reference, one.channel);
    waveforms rest = d_residual + one.share;
    rest -= terms.apply(terms.fit(rest, fitted_part(one)));
    weigh(rest, d_kept);
    return cholesky(covariance(rest)).log_determinant();
}

//! One antenna has to invert the echoes, which takes far more taps than combining them.
int joint_detector::filter_reach(int channel_reach, Index samples) const
{
    const Index antennas = d_residual.cols();
    const Index weights = std::min(most_weights, samples / tuning::samples_a_parameter);
    const int wanted = channel_reach == 0 ? 0 : (antennas > 1 ? 2 : 3) * channel_reach + 2;
    return std::clamp(static_cast<int>((weights / antennas - 1) / 2), 0, wanted);
}

} // namespace gr::bca
