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
// In nats. A repair takes one decision in fifty to be wrong; an estimate of the errors is told
// less.
constexpr double repair_penalty = 4;
constexpr double sampling_penalty = 0.25;
// In a window, for that estimate.
constexpr Index sampled_searches = 8;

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

//! The users' symbols in the order of their times, and what they leave of the whitened samples.
class symbol_sequence
{
public:
    symbol_sequence(std::vector<hard_decisions>& users,
                    const waveforms& residual,
                    const matrix& whitener,
                    stretch where)
        : span(
              std::min(searched_symbols * static_cast<Index>(users.size()), most_searched_symbols)),
          d_whitener(whitener), d_residual(combine(whitener, residual))
    {
        for (hard_decisions& user : users) {
            for (Index k = 0; k < user.size(); ++k) {
                if (where.holds(user.time(k))) {
                    places.push_back({ user.time(k), &user, k });
                }
            }
        }
        std::stable_sort(places.begin(), places.end(),
                         [](const auto& a, const auto& b) { return a.time < b.time; });
    }

    struct searched {
        stretch symbols;
        stretch samples;
        waveforms responses;
        std::vector<alternative> found;
    };

    Index size() const { return static_cast<Index>(places.size()); }

    //! Over `span` symbols that end before this one.
    searched search(Index end, double penalty) const
    {
        const stretch part = stretch{ end - span, end }.within({ 0, size() });
        Index reach = 0;
        for (Index k = part.begin; k < part.end; ++k) {
            reach = std::max(reach, places[k].user->reach());
        }
        const stretch where = stretch{ static_cast<Index>(places[part.begin].time) - reach,
                                       static_cast<Index>(places[part.end - 1].time) + reach + 1 }
                                  .within({ 0, d_residual.rows() });
        waveforms responses(where.length() * d_residual.cols(), part.length());
        std::vector<decided_symbol> symbols;
        for (Index k = 0; k < part.length(); ++k) {
            const auto& [time, user, index] = places[part.begin + k];
            responses.col(k) = combine(d_whitener, user->response(index, where)).reshaped();
            symbols.push_back({ &user->points(), user->value(index) });
        }
        auto found = search_sequence(responses, where.of(d_residual).reshaped(), symbols, penalty);
        return { part, where, std::move(responses), std::move(found) };
    }

    //! Takes the best alternative, if it is better. Returns whether it was.
    bool improve(const searched& result)
    {
        const auto& [changes, gain] = result.found.front();
        if (!(gain > 0) || changes.isZero()) {
            return false;
        }
        for (Index k = 0; k < changes.size(); ++k) {
            const symbol_place& place = places[result.symbols.begin + k];
            place.user->change(place.index, changes(k));
        }
        result.samples.of(d_residual) -= combine(changes.transpose(), result.responses)
                                             .reshaped(result.samples.length(), d_residual.cols());
        return true;
    }

    const Index span;
    std::vector<symbol_place> places;

private:
    const matrix& d_whitener;
    waveforms d_residual;
};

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
    symbol_sequence sequence(users, residual, whitener, where);
    bool changed = false;
    // From the last to the first, as the search itself goes, so that it starts among good symbols.
    for (Index k = sequence.size() - 1, idle = 0; k >= 0 && idle < most_idle_searches; --k) {
        if (sequence.places[k].user->is_doubtful(sequence.places[k].index)) {
            const bool found =
                sequence.improve(sequence.search(k + sequence.span / 3, repair_penalty));
            changed = changed || found;
            idle = found ? 0 : idle + 1;
            k -= sequence.span / 3;
        }
    }
    return changed;
}

Eigen::ArrayXd expected_leaks(std::vector<hard_decisions>& users,
                              const waveforms& residual,
                              const matrix& whitener,
                              stretch where)
{
    const symbol_sequence sequence(users, residual, whitener, where);
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(static_cast<Index>(users.size()));
    Eigen::ArrayXd counts = sums;
    const Index step = std::max(sequence.size() / sampled_searches, sequence.span);
    for (Index end = sequence.size(); end >= sequence.span; end -= step) {
        const symbol_sequence::searched result = sequence.search(end, sampling_penalty);
        const auto user_of = [&](Index k) {
            return sequence.places[result.symbols.begin + k].user;
        };
        // What each symbol's matched filter takes of the other users' symbols.
        matrix coupling = gram(result.responses).conjugate();
        for (Index k = 0; k < coupling.rows(); ++k) {
            coupling.row(k) /= coupling(k, k).real() + 1e-30;
            for (Index other = 0; other < coupling.cols(); ++other) {
                coupling(k, other) *= user_of(k) != user_of(other) ? 1 : 0;
            }
        }
        const double highest =
            std::max_element(result.found.begin(), result.found.end(), [](auto& a, auto& b) {
                return a.gain < b.gain;
            })->gain;
        Eigen::VectorXd leaks = Eigen::VectorXd::Zero(coupling.rows());
        double total = 0;
        for (const auto& [changes, gain] : result.found) {
            leaks += std::exp(gain - highest) * times(coupling, changes).cwiseAbs2();
            total += std::exp(gain - highest);
        }
        // Those at the ends lack the neighbours with which they would err.
        for (Index k = leaks.size() / 4; k < leaks.size() - leaks.size() / 4; ++k) {
            sums(user_of(k) - users.data()) += leaks(k) / total;
            ++counts(user_of(k) - users.data());
        }
    }
    return sums / counts.max(1);
}

} // namespace gr::bca
