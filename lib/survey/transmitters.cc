// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/transmitters.h"

#include "estimation/significance.h"

#include <algorithm>

namespace gr::bca::survey {
namespace {

//! What a still transmitter's paths change by between transmissions: 5 degrees on a small circle.
constexpr double path_drift = 0.02;
//! What they change by between its band and its skirts.
constexpr double path_dispersion = 0.1;
//! Of its bandwidth: how far a transmitter's centre is found from one transmission to the next.
constexpr double frequency_drift = 0.25;
//! Two channels that both hold all of a signal give its power within 3 dB.
constexpr double same_power = 2;
//! Below this, a short stretch of Gaussian noise may fit any model.
constexpr double telling_sinr_db = 10;

double duration(const emission& heard)
{
    double sum = 0;
    for (const interval& each : heard.times) {
        sum += each.end - each.start;
    }
    return sum;
}

//! The share of the time of `part` for which `whole` is on the air too.
double shared_time(const emission& whole, const emission& part)
{
    double sum = 0;
    for (const interval& own : part.times) {
        for (auto other = std::partition_point(whole.times.begin(), whole.times.end(),
                                               [&](auto& one) { return one.end <= own.start; });
             other != whole.times.end() && other->start < own.end; ++other) {
            sum += std::max(std::min(own.end, other->end) - std::max(own.start, other->start), 0.0);
        }
    }
    return sum / duration(part);
}

//! The mismatch that noise may leave in the estimate of its paths.
double chance_mismatch(const emission& heard)
{
    const double independent = heard.samples * std::min(heard.bandwidth / heard.channel_width, 1.0);
    return chance_gain(static_cast<double>(heard.paths.power.rows() - 1), costly_alarm) /
           (independent * std::pow(10, heard.sinr_db / 10));
}

bool share_frequency(const emission& a, const emission& b)
{
    return std::abs(a.frequency - b.frequency) <
           frequency_drift * std::max(a.bandwidth, b.bandwidth);
}

//! Whether it has a shape that the skirt or a slice of another signal would not.
bool is_recognised(const emission& heard)
{
    const std::string model = heard.model();
    return model != "noise-like" && model != "bounded" && heard.sinr_db > telling_sinr_db;
}

bool are_one_signal(const emission& a, const emission& b)
{
    return share_frequency(a, b) &&
           std::max(a.power(), b.power()) < same_power * std::min(a.power(), b.power());
}

//! Even after hard keying, skirts fall with the distance squared.
bool may_be_part(const emission& part, const emission& whole)
{
    const double distance = 2 * (part.frequency - whole.frequency);
    return !is_recognised(part) &&
           part.power() * distance * distance < whole.power() * whole.bandwidth * part.bandwidth;
}

bool is_copy(const emission& copy, const emission& original)
{
    return (are_one_signal(copy, original) || may_be_part(copy, original)) &&
           shared_time(original, copy) > 0.5 &&
           bearing::mismatch(original.paths.subspace(), copy.paths.subspace()) <
               path_dispersion + chance_mismatch(copy);
}

std::vector<emission> without_copies(std::vector<emission> all)
{
    std::stable_sort(all.begin(), all.end(), [](const emission& a, const emission& b) {
        return a.power() * duration(a) > b.power() * duration(b);
    });
    std::vector<emission> kept;
    for (const emission& next : all) {
        const auto original = std::find_if(kept.begin(), kept.end(),
                                           [&](const emission& one) { return is_copy(next, one); });
        if (original == kept.end()) {
            kept.push_back(next);
        } else if (are_one_signal(next, *original) &&
                   next.channel_width < original->channel_width &&
                   shared_time(next, *original) > 0.5) {
            *original = next; // it holds less noise
        }
    }
    return kept;
}

} // namespace

void emission::add(const emission& other)
{
    samples += other.samples;
    const auto average = [&](double emission::*field) {
        this->*field += other.samples / samples * (other.*field - this->*field);
    };
    for (const auto field :
         { &emission::sinr_db, &emission::power_db, &emission::frequency, &emission::bandwidth }) {
        average(field);
    }
    paths.add(other.paths, 1);
    for (const auto& [name, count] : other.models) {
        models[name] += count;
    }
    parts.insert(parts.end(), other.parts.begin(), other.parts.end());
    for (const interval& added : other.times) {
        times.insert(std::partition_point(times.begin(), times.end(),
                                          [&](auto& one) { return one.start < added.start; }),
                     added);
    }
}

std::string emission::model() const
{
    return std::max_element(models.begin(), models.end(),
                            [](auto& a, auto& b) { return a.second < b.second; })
        ->first;
}

std::vector<emission> find_transmitters(std::vector<emission> transmissions)
{
    // The longest are known best, so the others are held against them.
    std::stable_sort(transmissions.begin(), transmissions.end(),
                     [](const emission& a, const emission& b) { return a.samples > b.samples; });
    std::vector<emission> all;
    std::vector<matrix> subspaces;
    for (const emission& next : transmissions) {
        const matrix own = next.paths.subspace();
        emission* best = nullptr;
        double least = path_drift + chance_mismatch(next);
        for (std::size_t k = 0; k < all.size(); ++k) {
            if (all[k].channel != next.channel || !share_frequency(all[k], next)) {
                continue;
            }
            const double apart = bearing::mismatch(subspaces[k], own);
            if (apart < least && shared_time(all[k], next) < 0.5) {
                best = &all[k];
                least = apart;
            }
        }
        if (best != nullptr) {
            best->add(next);
        } else {
            all.push_back(next);
            subspaces.push_back(own);
        }
    }
    return without_copies(std::move(all));
}

} // namespace gr::bca::survey
