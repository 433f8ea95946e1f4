// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/classifier.h"

#include "estimation/significance.h"
#include "estimation/spectrum.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// The densest constellations need this many symbols to show their carrier.
constexpr Index most_symbols = 1365;
// Above this correlation of neighbours, samples are not symbols: twice the rate gives 0.5 and more.
constexpr double most_correlation = 0.4;

//! The states that the carrier's harmonic leaves open; none if it does not show.
std::vector<modem_state>
starting_states(const constellation& points, const waveform& symbols, std::int64_t start)
{
    const auto count = static_cast<double>(symbols.size());
    const double kurtosis = symbols.abs2().square().mean() - 2;
    // Noise only raises the kurtosis, so symbols with less leave some of the points unused.
    if (kurtosis < points.kurtosis() - gaussian_quantile(costly_alarm) / std::sqrt(count)) {
        return {};
    }
    const waveform harmonic = points.carrier_harmonic(symbols);
    const spectral_line strongest = strongest_line(harmonic);
    const spectral_line still{ 0, complex(harmonic.mean()) };
    const double noise =
        std::max(energy(harmonic) / count - std::norm(strongest.amplitude), 1e-9) / count;
    const auto score = [&](const spectral_line& line) { return std::norm(line.amplitude) / noise; };
    // The best of all frequencies has that many chances to be high.
    const double search = std::log(count);
    const bool upright =
        score(still) > score(strongest) - search - chance_gain(0.5, harmless_alarm);
    const spectral_line line = upright ? still : strongest;
    // Among few symbols, even a true line may be faint.
    if (score(line) < (upright ? std::min(1 + count / 200, 4.0) : search + 2)) {
        return {};
    }

    // The noise that lowers the constellation's kurtosis to that of the symbols.
    const double from_kurtosis = std::sqrt(points.kurtosis() / std::min(kurtosis, -0.01)) - 1;
    const double distinct = points.least_distance() * points.least_distance() / 12;
    modem_state state;
    state.points = &points;
    state.upright = upright;
    state.wanders = !upright;
    state.variance = std::max(from_kurtosis - 2 / std::sqrt(count), distinct);
    std::vector<modem_state> states;
    for (int turn = 0; turn < points.harmonic() / points.symmetry(); ++turn) {
        state.carrier = { static_cast<double>(start),
                          (std::arg(line.amplitude) + two_pi * turn) / points.harmonic(),
                          line.frequency / points.harmonic() };
        states.push_back(state);
    }
    return states;
}

} // namespace

bool may_be_symbols(const waveform_view& symbols)
{
    const double count = count_samples(symbols);
    return count >= 8 && coherence(symbols, 1) < most_correlation + 1 / std::sqrt(count);
}

modem_state classify_symbols(const waveform_view& symbols, std::int64_t start)
{
    const Index length = std::min(symbols.size(), most_symbols);
    const Index skipped = (symbols.size() - length) / 2;
    const auto some = symbols.segment(skipped, length);
    const double count = count_samples(some);
    if (!may_be_symbols(some)) {
        return {};
    }
    const waveform unit = some * static_cast<float>(std::sqrt(count / energy(some)));
    modem_state best;
    // Symbols are independent, so they have to beat noise that is as coloured as they are.
    double best_evidence = -count * std::log1p(-std::pow(coherence(some, 1), 2));
    for (const constellation& points : constellations()) {
        // With fewer symbols than that, some gain and phase fit any of them to its points.
        if (points.points().size() > 16 &&
            count < 2 * static_cast<double>(points.points().size())) {
            break;
        }
        for (const modem_state& state : starting_states(points, unit, start + skipped)) {
            const demodulation result = demodulate(unit, start + skipped, state);
            // A denser constellation has to earn its place, and so has a carrier.
            const double evidence = result.cleaned.evidence -
                                    std::log(static_cast<double>(points.points().size())) -
                                    (result.state.upright ? 0 : std::log(count));
            if (evidence > best_evidence) {
                best = result.state;
                best.provisional = !result.cleaned.reliable;
                best_evidence = evidence;
            }
        }
        // Errors are too rare for any denser one to explain the symbols better.
        if (best.points != nullptr && best.variance < best.points->errorless_variance()) {
            break;
        }
    }
    return best;
}

} // namespace gr::bca
