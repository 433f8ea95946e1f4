// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/output_selector.h"

#include "receiver/resemblance.h"

#include <cmath>

namespace gr::bca {
namespace {

// So many make a chance resemblance of one half rarer than once in 10^30.
constexpr double compared_symbols = 128;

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
double advantage(const detection& one, const linear_transmission* linear)
{
    const modem_state& own = *modem_of(one.fit.model);
    const modem_state* other = linear != nullptr ? modem_of(linear->fit.model) : nullptr;
    // A mixture lies near the points of any dense constellation.
    return other != nullptr && (other->points == own.points || linear->fit.reliable)
               ? other->variance / own.variance
               : std::numeric_limits<double>::infinity();
}

} // namespace

output_selector::pairing output_selector::pair(const joint_detector& detector,
                                               const linear_history& linear)
{
    pairing pairs{ std::vector<const linear_transmission*>(detector.size()), {} };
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
            pairs.of_user[k] = &one;
        }
    }
    return pairs;
}

bool output_selector::helps(const joint_detector& detector, const pairing& pairs, bool goes_on)
{
    for (int k = 0; k < detector.size() && (goes_on || detector.size() > 1); ++k) {
        const detection& one = detector.users()[k];
        const linear_transmission* linear = pairs.of_user[k];
        const double wanted = linear != nullptr ? worthwhile_ratio(linear->fit) : 1;
        if (one.has_symbols() && advantage(one, linear) > (goes_on ? std::sqrt(wanted) : wanted)) {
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
        const int tracker_id = pairs.of_user[k] != nullptr ? pairs.of_user[k]->id : 0;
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
    for (int k = 0; k < detector.size(); ++k) {
        const detection& one = detector.users()[k];
        const linear_transmission* linear = pairs.of_user[k];
        if (!one.has_symbols()) {
            continue;
        }
        // The tracker's has to reach back over the symbols that are still due.
        const bool covers = linear != nullptr && linear->start <= start + one.on_air.begin;
        if (linear != nullptr && (!cancels || (covers && advantage(one, linear) < 1))) {
            pass_on(*linear);
        } else {
            const stretch given = one.on_air.within({ 0, end - start });
            result.push_back({ one.id, given.of(one.output), start + given.begin, one.fit.model,
                               one.fit.reliable, one.on_air.end < detector.length() });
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
