// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/output_selector.h"

#include "receiver/resemblance.h"

#include <cmath>
#include <numeric>

namespace gr::bca {
namespace {

// So many make a chance resemblance of one half rarer than once in 10^30.
constexpr double compared_symbols = 128;

// Half a dB: less is within the scatter of two measurements.
constexpr double least_ratio = 1.12;

//! The share of an output's signal that is this user's. The output has unit gain, and any power
//! beyond that is noise.
double share_of(const detection& one, const linear_transmission& linear, instant start)
{
    stretch both = linear.in_window(start, one.output.size()).within(one.on_air);
    if (!one.confirmed || modem_of(one.fit.model) == nullptr || both.length() == 0) {
        return 0;
    }
    const auto enough = static_cast<Index>(
        compared_symbols * std::max(period_of(one.fit.model), period_of(linear.fit.model)));
    both.begin = std::max(both.begin, both.end - enough);
    const auto z = linear.between(start + both.begin, start + both.end);
    return explained_energy(z, both.of(one.reference)) /
           (std::min(energy(z), static_cast<double>(z.size())) + 1e-30);
}

//! The noise on the tracker's symbols over that on the user's.
double measure_advantage(const detection& one, const linear_transmission& linear, instant start)
{
    const modem_state& own = *modem_of(one.fit.model);
    const modem_state* other = modem_of(linear.fit.model);
    // A mixture lies near the points of any dense constellation.
    if (other == nullptr || (other->points != own.points && !linear.fit.reliable)) {
        return std::numeric_limits<double>::infinity();
    }
    if (other->variance > worthwhile_ratio(linear.fit) * own.variance) {
        return other->variance / own.variance;
    }
    // Its model tells only of the latest samples, and the ports would need the whole window.
    const stretch both = linear.in_window(start, one.output.size()).within(one.on_air);
    modem_state state = *other;
    state.upright = false;
    return linear_modulation(state)
               .receive(linear.between(start + both.begin, start + both.end), start + both.begin)
               .state.variance /
           own.variance;
}

//! Whether a filter from one window would leave the next with an error of -12 dB or more.
bool moves_fast(const detection& one)
{
    const double windows = static_cast<double>(one.output.size()) / default_block_length;
    const matrix change =
        weights_at(one.taps, one.channel, 1) - weights_at(one.taps, one.channel, 0);
    return change.norm() > 0.25 * windows * weights_at(one.taps, one.channel, 0.5).norm();
}

bool is_outdone(const joint_detector& detector,
                const output_selector::pairing& pairs,
                const linear_history& linear)
{
    const std::vector<detection>& users = detector.users();
    if (detector.size() <= detector.residual().cols() &&
        std::any_of(users.begin(), users.end(),
                    [](const detection& one) { return one.has_symbols() && moves_fast(one); })) {
        return true;
    }
    const auto is_clearer = [&](const linear_transmission& one) {
        const auto carries = std::find_if(pairs.of_user.begin(), pairs.of_user.end(),
                                          [&](const auto& other) { return other.linear == &one; });
        return carries != pairs.of_user.end()
                   ? carries->advantage < 0.5
                   : one.on_air && is_errorless(one.fit) &&
                         std::count(pairs.others.begin(), pairs.others.end(), &one) == 0;
    };
    const auto errs = [](const detection& one) {
        return one.has_symbols() && !is_errorless(one.fit);
    };
    return std::any_of(users.begin(), users.end(), errs) &&
           std::any_of(linear.transmissions().begin(), linear.transmissions().end(), is_clearer);
}

std::vector<int> clearest_first(const std::vector<detection>& users)
{
    std::vector<int> order(users.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
        return users[a].fit.inverse_sinr < users[b].fit.inverse_sinr;
    });
    return order;
}

} // namespace

output_selector::pairing output_selector::pair(const joint_detector& detector,
                                               const linear_history& linear)
{
    pairing pairs{ std::vector<rival>(detector.size()), {} };
    std::vector<double> clearest(detector.size(), 0.5);
    for (const linear_transmission& one : linear.transmissions()) {
        if (one.end() <= detector.start()) {
            continue;
        }
        Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(detector.size() + 1);
        for (int k = 0; k < detector.size(); ++k) {
            shares(k) = share_of(detector.users()[k], one, detector.start());
        }
        Index k = 0;
        const double share = shares.maxCoeff(&k) / std::max(shares.sum(), 1.0);
        if (shares.sum() < 0.5) {
            pairs.others.push_back(&one);
        } else if (one.on_air && share > clearest[k]) {
            clearest[k] = share;
            pairs.of_user[k].linear = &one;
        }
    }
    for (int k = 0; k < detector.size(); ++k) {
        const detection& one = detector.users()[k];
        if (rival& other = pairs.of_user[k]; other.linear != nullptr) {
            other.advantage = measure_advantage(one, *other.linear, detector.start());
            other.covers = other.linear->start <= detector.start() + one.on_air.begin + one.margin;
        }
    }
    pairs.tracker_wins = is_outdone(detector, pairs, linear);
    return pairs;
}

bool output_selector::helps(const joint_detector& detector, const pairing& pairs, bool goes_on)
{
    if (pairs.tracker_wins || (!goes_on && detector.size() < 2)) {
        return false;
    }
    for (int k = 0; k < detector.size(); ++k) {
        const detection& one = detector.users()[k];
        const auto [linear, advantage, covers] = pairs.of_user[k];
        const double wanted = linear != nullptr ? worthwhile_ratio(linear->fit) : 1;
        if (one.has_symbols() &&
            (goes_on ? !covers || advantage > std::sqrt(wanted) : advantage > wanted)) {
            return true;
        }
    }
    return false;
}

std::vector<symbol_ports::output> output_selector::pass(const std::vector<linear_output>& outputs,
                                                        instant start)
{
    std::vector<symbol_ports::output> result;
    d_passed.clear();
    for (const auto& [source, samples, locked] : outputs) {
        d_end = start + samples.size();
        d_passed.push_back({ source.id, d_names.of_linear(source.id), d_end });
        if (const modem_state* modem = modem_of(source.fit.model); modem && source.fit.reliable) {
            d_names.remember(d_passed.back().name, *modem,
                             source.signature(static_cast<double>(d_end)));
        }
        result.push_back({ d_passed.back().name, samples, start, source.fit.model, locked });
    }
    return result;
}

void output_selector::name_users(joint_detector& detector, const pairing& pairs)
{
    std::vector<int> taken;
    for (const detection& one : detector.users()) {
        taken.push_back(one.has_symbols() ? one.id : 0);
    }
    for (int k = 0; k < detector.size(); ++k) {
        if (detection& one = detector.users()[k]; one.has_symbols() && one.id == 0) {
            one.id = taken[k] = d_names.recall(one, taken);
        }
    }
    for (int k = 0; k < detector.size(); ++k) {
        detection& one = detector.users()[k];
        const int tracker_id = pairs.of_user[k].linear != nullptr ? pairs.of_user[k].linear->id : 0;
        if (one.has_symbols()) {
            one.id = taken[k] = one.id != 0 ? one.id : d_names.assign(one, tracker_id, taken);
            d_names.give(one.id, tracker_id);
            d_names.remember(one.id, *modem_of(one.fit.model), one.signature);
        }
    }
}

std::vector<symbol_ports::output>
output_selector::select(joint_detector& detector, const pairing& pairs, instant end, bool cancels)
{
    name_users(detector, pairs);
    const instant start = detector.start();
    std::vector<symbol_ports::output> result;
    std::vector<progress> passed;
    const auto pass_on = [&](const linear_transmission& one) {
        const int name = d_names.of_linear(one.id);
        instant from = std::max(one.start, start);
        for (const progress& old : d_passed) {
            const bool goes_on = old.tracker_id == one.id && old.name == name;
            from = goes_on ? std::clamp(old.end, one.start, one.end()) : from;
        }
        if (one.end() > d_end) {
            result.push_back({ name, one.between(from, one.end()), from, one.fit.model, one.locked,
                               !one.on_air });
            passed.push_back({ one.id, name, one.end() });
        }
    };
    for (const int k : clearest_first(detector.users())) {
        const detection& one = detector.users()[k];
        const auto [linear, advantage, covers] = pairs.of_user[k];
        if (!one.has_symbols()) {
            continue;
        }
        if (covers && (!cancels || advantage < 1 / least_ratio)) {
            pass_on(*linear);
        } else {
            const stretch given = one.on_air.within({ 0, end - start });
            result.push_back({ one.id, given.of(one.output), start + given.begin, one.fit.model,
                               one.fit.reliable, one.on_air.end < detector.length(), one.leak });
        }
    }
    for (const linear_transmission* one : pairs.others) {
        pass_on(*one);
    }
    d_passed = std::move(passed);
    d_end = start + detector.length();
    return result;
}

} // namespace gr::bca
