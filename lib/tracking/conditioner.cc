// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/conditioner.h"

#include "estimation/clipping.h"
#include "estimation/impulses.h"

#include <algorithm>
#include <utility>

namespace gr::bca {
namespace {

// This many zeros in a row on all antennas are a dropout. Fewer can be a weak quantised signal.
constexpr Index shortest_dropout = 8;
// Beyond this a sum of squares overflows a float.
constexpr float largest_amplitude = 1e17F;
// For each antenna. It bounds the work.
constexpr std::size_t most_spurs = 6;
// Impulses are judged against at least this many samples.
constexpr Index impulse_context = 256;

void remove_non_numbers(Eigen::Ref<waveforms> samples, Eigen::Ref<Eigen::ArrayXf> flags)
{
    for (Index a = 0; a < samples.cols(); ++a) {
        auto antenna = samples.col(a);
        if (energy(antenna) < double{ largest_amplitude } * largest_amplitude) {
            continue;
        }
        const Eigen::ArrayX<bool> good =
            antenna.real().abs() < largest_amplitude && antenna.imag().abs() < largest_amplitude;
        if (samples.cols() > 1 && 2 * good.count() < good.size()) { // the others do without it
            antenna.setZero();
        } else {
            antenna = good.select(antenna, sample());
            flags *= good.cast<float>();
        }
    }
}

void leave_out_dropouts(const Eigen::Ref<const waveforms>& samples,
                        Eigen::Ref<Eigen::ArrayXf> flags)
{
    const Index length = samples.rows();
    const auto silent = [&](Index n) { return (samples.row(n) == sample()).all(); };
    for (Index n = 0; n < length; n += shortest_dropout) {
        if (!silent(n)) {
            continue;
        }
        Index begin = n;
        while (begin > 0 && silent(begin - 1)) {
            --begin;
        }
        while (n + 1 < length && silent(n + 1)) {
            ++n;
        }
        if (n + 1 - begin >= std::min(shortest_dropout, length)) {
            flags.segment(begin, n + 1 - begin).setZero();
        }
    }
}

void correct(Eigen::Ref<waveforms> samples, const iq_correction& correction)
{
    for (Index a = 0; a < samples.cols(); ++a) {
        if (correction.mirrored(a) != 0.0 || correction.direct(a) != 1.0) {
            samples.col(a) = sample(correction.direct(a)) * samples.col(a) +
                             sample(correction.mirrored(a)) * samples.col(a).conjugate();
        }
    }
}

//! A dropout stays one.
void subtract(Eigen::Ref<waveforms> antennas, const spur& line, instant from)
{
    waveform tone = line.over(from, antennas.rows());
    keep_known(tone, antennas.col(line.antenna));
    antennas.col(line.antenna) -= tone;
}

//! As far as a window of this length can tell.
bool are_one_line(double first, double second, Index length)
{
    constexpr double bins = 4;
    return std::abs(std::remainder(first - second, two_pi)) * static_cast<double>(length) <
           bins * two_pi;
}

} // namespace

void conditioner::restore(history& samples, instant from)
{
    d_may_clip = restore_clipped(samples.samples(from, samples.end()));
    if (d_may_clip) {
        samples.note_clipping();
    }
}

void conditioner::take(history& samples, instant from)
{
    d_screened = std::min(d_screened, from);
    // Clipping that sets in disturbs the outputs, and so leads to screen(). But a correction would
    // hide it by then.
    d_restored = std::exchange(d_may_clip, false) || d_correction || has_spurs();
    if (d_restored) {
        restore(samples, from);
    }
    if (d_correction) {
        correct(samples.samples(from, samples.end()), *d_correction);
    }
    for (const spur& one : d_spurs) {
        subtract(samples.samples(from, samples.end()), one, from);
    }
}

void conditioner::follow_spurs(history& samples, waveforms& signals, instant start)
{
    constexpr double fewest = 256;
    if (count_samples(signals.col(0)) < fewest) {
        return;
    }
    for (spur& one : d_spurs) {
        const spur better = one.corrected(signals.col(one.antenna), start);
        for (const spur& change : { one.negated(), better }) {
            subtract(samples.samples(samples.begin(), samples.end()), change, samples.begin());
            subtract(signals, change, start);
        }
        one = better;
    }
}

void conditioner::note_carriers(const waveforms& signals, const std::vector<double>& frequencies)
{
    for (const double frequency : frequencies) {
        const spur line{ 0, 0, { 0, 0, frequency } };
        if (!is_carrier_at(frequency, signals.rows()) &&
            std::any_of(signals.colwise().begin(), signals.colwise().end(),
                        [&](const auto& z) { return line.is_modulated(z); })) {
            d_carriers.push_back(frequency);
        }
    }
}

bool conditioner::is_carrier_at(double frequency, Index length) const
{
    return std::any_of(d_carriers.begin(), d_carriers.end(),
                       [&](double known) { return are_one_line(known, frequency, length); });
}

bool conditioner::notch(history& samples, waveforms signals, instant start, bool is_full)
{
    const std::size_t most = most_spurs * signals.cols();
    // The wrong decisions that a spur causes in a full array mirror each other about it too.
    const signal_set heard =
        is_full ? samples.view(start, start + signals.rows()).antennas : signal_set(signals);
    const auto is_bare = [&](const spur& one) { return !one.is_modulated(heard[one.antenna]); };
    const auto released = std::stable_partition(d_spurs.begin(), d_spurs.end(), is_bare);
    if (released != d_spurs.end()) {
        std::for_each(released, d_spurs.end(), [&](const spur& one) {
            subtract(samples.samples(samples.begin(), samples.end()), one.negated(),
                     samples.begin());
        });
        d_spurs.erase(released, d_spurs.end());
        return true;
    }
    std::size_t added = 0;
    const auto is_known = [&](const spur& one) {
        return is_carrier_at(one.tone.rate, signals.rows()) ||
               std::any_of(d_spurs.begin(), d_spurs.end(), [&](const spur& known) {
                   return known.antenna == one.antenna &&
                          are_one_line(known.tone.rate, one.tone.rate, signals.rows());
               });
    };
    while (added < most) {
        std::vector<spur> found = find_spurs(signals, start, is_full);
        found.erase(std::remove_if(found.begin(), found.end(),
                                   [&](const spur& one) { return is_known(one) || !is_bare(one); }),
                    found.end());
        if (found.empty()) {
            break;
        }
        for (const spur& one : found) {
            subtract(samples.samples(samples.begin(), samples.end()), one, samples.begin());
            subtract(signals, one, start);
            d_spurs.push_back(one);
        }
        added += found.size();
    }
    std::stable_sort(d_spurs.begin(), d_spurs.end(),
                     [](const spur& a, const spur& b) { return a.amplitude > b.amplitude; });
    d_spurs.resize(std::min(d_spurs.size(), most));
    return added > 0;
}

void conditioner::amend(history& samples, const iq_correction& more)
{
    correct(samples.samples(samples.begin(), samples.end()), more);
    d_correction = d_correction ? d_correction->then(more) : more;
}

instant conditioner::screen(history& samples)
{
    const instant end = samples.end();
    const instant begin = std::max(d_screened, samples.begin());
    if (begin >= end) {
        return end;
    }
    remove_non_numbers(samples.samples(begin, end), samples.flags(begin, end));
    leave_out_dropouts(samples.samples(begin, end), samples.flags(begin, end));

    if (!d_restored) {
        restore(samples, begin);
    }

    // The largest impulses shift the mean, and so hide the others until they are gone.
    const window recent = samples.view(
        std::max(std::min(end - impulse_context, std::max(begin, d_judged) - longest_reach),
                 samples.begin()),
        end);
    instant certain = end;
    // What passes for impulses may prove to be a transmission, once more of that has come.
    instant first_impulse = end;
    constexpr int most_rounds = 5;
    for (int round = 0; round < most_rounds; ++round) {
        const std::vector<Index> impulses = find_impulses(recent.centred(recent.mean()));
        for (const Index n : impulses) {
            const instant time = recent.start + n;
            samples.flags(recent.start, end)(n) *= time < d_judged ? 1 : 0;
            first_impulse = time < d_judged ? first_impulse : std::min(first_impulse, time);
            certain = time + longest_reach > end ? std::min(certain, time) : certain;
        }
        if (impulses.empty() || recent.start + impulses.back() < d_judged) {
            break;
        }
    }
    d_screened = end;
    d_judged = std::max(std::min(end - longest_reach, first_impulse), begin);
    return certain;
}

} // namespace gr::bca
