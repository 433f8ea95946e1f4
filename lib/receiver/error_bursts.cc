// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/error_bursts.h"

#include "estimation/significance.h"
#include "estimation/spectrum.h"
#include "receiver/sequence_search.h"

#include <cmath>

namespace gr::bca {
namespace {

// Symbols to each side of a peak that hold all but 0.3 % of the sharpest pulse's energy.
constexpr double pulse_reach = 5;
// Of each user in one search, and of all. The work for each grows with the square of their number.
constexpr Index searched_symbols = 16;
constexpr Index most_searched_symbols = 96;
// Searches in a row that change nothing: the doubts then come from noise.
constexpr int most_idle_searches = 8;

struct symbol_place {
    double time;
    hard_decisions* user;
    Index index;
};

sample nearest_point(const constellation& points, sample value)
{
    return *std::min_element(points.points().begin(), points.points().end(), [&](auto a, auto b) {
        return std::norm(a - value) < std::norm(b - value);
    });
}

//! Searches some symbols that follow each other, and keeps the whitened residual up to date.
bool search(const std::vector<symbol_place>& places, waveforms& residual, const matrix& whitener)
{
    Index reach = 0;
    for (const symbol_place& place : places) {
        reach = std::max(reach, place.user->reach());
    }
    const stretch where = stretch{ static_cast<Index>(places.front().time) - reach,
                                   static_cast<Index>(places.back().time) + reach + 1 }
                              .within({ 0, residual.rows() });
    waveforms responses(where.length() * residual.cols(), places.size());
    std::vector<decided_symbol> symbols;
    for (const auto& [time, user, index] : places) {
        responses.col(static_cast<Index>(symbols.size())) =
            combine(whitener, user->response(index, where)).reshaped();
        symbols.push_back({ &user->points(), user->value(index) });
    }
    const column_vector changes = best_changes(responses, where.of(residual).reshaped(), symbols);
    for (Index k = 0; k < changes.size(); ++k) {
        if (changes(k) != 0.0) {
            places[k].user->change(places[k].index, changes(k));
            where.of(residual) -=
                sample(changes(k)) * responses.col(k).reshaped(where.length(), residual.cols());
        }
    }
    return !changes.isZero();
}

} // namespace

bool hard_decisions::suit(const detection& one)
{
    const modem_state* modem = modem_of(one.fit.model);
    return modem != nullptr && !modem->staggered && one.symbols.size() > 0;
}

hard_decisions::hard_decisions(const detection& one)
    : d_user(one), d_modem(*modem_of(one.fit.model)), d_peaks(one.peaks),
      d_values(one.symbols.unaryExpr([this](sample u) { return nearest_point(points(), u); })),
      d_phases(one.phases)
{
    d_peaks.first += static_cast<double>(one.on_air.begin);
    const Eigen::ArrayXf errors = (one.symbols - d_values).abs2();
    const double noise = quantile(errors, 0.5) / M_LN2;
    // From a tenth of the way to the next point, which any burst exceeds, to over a third.
    const double square = points().least_distance() * points().least_distance();
    const double threshold =
        std::clamp(noise * chance_gain(1, costly_alarm), square / 100, square / 8);
    d_doubtful = errors > static_cast<float>(threshold) && one.symbols != sample();
}

bool hard_decisions::any_doubtful(stretch where) const
{
    for (Index k = 0; k < size(); ++k) {
        if (d_doubtful(k) && where.holds(time(k))) {
            return true;
        }
    }
    return false;
}

void hard_decisions::change(Index k, complex step)
{
    d_values(k) = nearest_point(points(), d_values(k) + sample(step));
}

waveform hard_decisions::modulate(const waveform& symbols, Index first, stretch where) const
{
    const kernels::symbol_times peaks{ time(first) - static_cast<double>(where.begin),
                                       d_peaks.period, symbols.size() };
    const waveform sent = symbols * d_phases.segment(first, symbols.size());
    if (!d_modem.pulse) {
        waveform z = waveform::Zero(where.length());
        z.segment(std::lround(peaks.first), sent.size()) = sent;
        return z;
    }
    // The carrier goes on turning between the peaks.
    const double rate = d_modem.carrier.rate;
    const waveform baseband =
        rotated(sent, std::polar(1.0, -rate * peaks.first), -rate * peaks.period);
    return rotated(d_modem.pulse->modulate(baseband, peaks, where.length()), 1, rate);
}

waveform hard_decisions::modulated() const
{
    waveform z = waveform::Zero(d_user.reference.size());
    d_user.on_air.of(z) = modulate(d_values, 0, d_user.on_air);
    return z;
}

Index hard_decisions::reach() const
{
    return d_user.channel.reach +
           (d_modem.pulse ? static_cast<Index>(pulse_reach * d_peaks.period) : 0);
}

waveforms hard_decisions::response(Index k, stretch where) const
{
    const filter_shape shape = d_user.channel;
    return regressors(modulate(waveform::Ones(1), k, where), { shape.reach })
        .apply(
            weights_at(d_user.taps, shape, time(k) / static_cast<double>(d_user.reference.size())));
}

bool repair_bursts(std::vector<hard_decisions>& users,
                   const waveforms& residual,
                   const matrix& whitener,
                   stretch where)
{
    std::vector<symbol_place> places;
    for (hard_decisions& user : users) {
        for (Index k = 0; k < user.size(); ++k) {
            if (where.holds(user.time(k))) {
                places.push_back({ user.time(k), &user, k });
            }
        }
    }
    std::stable_sort(places.begin(), places.end(),
                     [](const auto& a, const auto& b) { return a.time < b.time; });
    const auto count = static_cast<Index>(places.size());
    const Index length =
        std::min(searched_symbols * static_cast<Index>(users.size()), most_searched_symbols);
    waveforms whitened = combine(whitener, residual);
    bool changed = false;
    // From the last to the first, as the search itself goes, so that it starts among good symbols.
    for (Index k = count - 1, idle = 0; k >= 0 && idle < most_idle_searches; --k) {
        if (places[k].user->is_doubtful(places[k].index)) {
            const stretch part =
                stretch{ k + length / 3 - length, k + length / 3 }.within({ 0, count });
            const bool found = search({ places.begin() + part.begin, places.begin() + part.end },
                                      whitened, whitener);
            changed = changed || found;
            idle = found ? 0 : idle + 1;
            k -= length / 3;
        }
    }
    return changed;
}

} // namespace gr::bca
