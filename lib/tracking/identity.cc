// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/identity.h"

#include "estimation/assignment.h"
#include "models/linear_modulation.h"

namespace gr::bca {

double likeness(const column_vector& a, const column_vector& b)
{
    return std::norm(a.normalized().dot(b.normalized()));
}

bool have_other_clocks(const model_fit& a, const model_fit& b)
{
    // Far beyond any crystal's error, and what 100 symbols tell of the rate.
    constexpr double tolerance = 0.005;
    const auto* first = dynamic_cast<const linear_modulation*>(a.model.get());
    const auto* second = dynamic_cast<const linear_modulation*>(b.model.get());
    return a.reliable && b.reliable && first != nullptr && second != nullptr &&
           std::abs(first->state().clock.rate / second->state().clock.rate - 1) > tolerance;
}

std::vector<int>
match_directions(const estimate& state, const std::vector<transmitter>& known, double time)
{
    // Two Rayleigh channels on n antennas are within 1 - x of each other with probability
    // x^(n - 1). The most that is allowed is what an echo 7 dB down does to a direction.
    constexpr double confusion = 0.02;
    const double antennas = std::max(static_cast<double>(state.antennas()), 2.0);
    const double furthest = std::min(std::pow(confusion, 1 / (antennas - 1)), 0.2);

    const auto slots = static_cast<Index>(std::max(state.transmitters.size(), known.size()));
    Eigen::MatrixXd scores = Eigen::MatrixXd::Zero(slots, slots);
    for (int k = 0; k < state.size(); ++k) {
        const transmitter& found = state.transmitters[k];
        for (std::size_t j = 0; j < known.size(); ++j) {
            const double alike = likeness(found.signature(time), known[j].signature(time));
            const bool continued = found.id != 0 && found.id == known[j].id;
            double doubt = continued ? 4 : 1;
            if (!found.fit.reliable || !known[j].fit.reliable) {
                doubt = 10;
            } else if (!continued && found.fit.model->name() != known[j].fit.model->name()) {
                doubt = 0.25; // few transmitters change their modulation
            }
            // Where a fade has brought two directions together, their clocks still tell them apart.
            const bool has_a_rival =
                have_other_clocks(found.fit, known[j].fit) &&
                std::any_of(state.transmitters.begin(), state.transmitters.end(),
                            [&](const transmitter& other) {
                                return other.fit.reliable && other.fit.model->has_pulses() &&
                                       !have_other_clocks(other.fit, known[j].fit);
                            });
            if (1 - alike < std::min(doubt * furthest, 0.3) && !has_a_rival) {
                scores(k, static_cast<Index>(j)) = alike + (continued ? 1 : 0);
            }
        }
    }
    std::vector<int> matches = best_assignment(scores);
    matches.resize(state.size());
    for (int k = 0; k < state.size(); ++k) {
        matches[k] = scores(k, matches[k]) > 0 ? matches[k] : -1;
    }
    return matches;
}

void identify(estimate& state, const std::vector<transmitter>& known, double time)
{
    const std::vector<int> matches = match_directions(state, known, time);
    for (int k = 0; k < state.size(); ++k) {
        transmitter& found = state.transmitters[k];
        const column_vector signature = found.signature(time);
        if (matches[k] < 0) {
            Index best = 0;
            signature.cwiseAbs2().maxCoeff(&best);
            state.scale(k, std::polar(1.0, std::arg(signature(best))));
            found.id = 0;
        } else if (const transmitter& before = known[matches[k]]; found.id != before.id) {
            // A model sets the gain by itself.
            const column_vector earlier = before.signature(time);
            const complex change = earlier.dot(signature) / earlier.squaredNorm();
            state.scale(k, found.is_modelled() ? change / std::abs(change) : change);
            found.id = before.id;
        }
    }
}

} // namespace gr::bca
