// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/upright.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace gr::bca {
namespace {

// A turn of this many noise deviations in a block goes unnoticed. A carrier that turns faster
// stays on the output.
constexpr double unnoticed_turn = 0.7;
// A constellation found tilted by more than this against its last phase is turned back slowly.
constexpr double largest_snap = 0.25;
// Square QAM too noisy to be recognised still has a mean fourth power above this, and above this
// over the root of the samples, which chance does not reach.
constexpr double least_corners = 0.25;
constexpr double chance_corners = 9;

bool shows_corners(const track& source)
{
    return source.white && source.evident &&
           std::abs(source.corners) >
               std::max(least_corners, chance_corners / std::sqrt(source.kurtosis_count));
}

//! At the block's middle.
std::optional<double> tilt_of(const track& source, double length, double unnoticed)
{
    const grid_model* grid = source.model.grid();
    if (grid == nullptr) {
        return shows_corners(source) ? std::optional(std::arg(-source.corners) / 4) : std::nullopt;
    }
    if (!source.reading.holds || std::abs(grid->frequency) * length >= unnoticed) {
        return std::nullopt;
    }
    return std::remainder(grid->phase + grid->frequency * (length - 1) / 2, grid->symmetry());
}

} // namespace

void stand_upright(ensemble& state, std::size_t length, bool fresh)
{
    for (int i = 0; i < state.size(); ++i) {
        const track& source = state.tracks[i];
        const double unnoticed =
            unnoticed_turn * std::sqrt(std::min(source.disturbance, source.noise));
        if (const auto tilt = tilt_of(source, static_cast<double>(length), unnoticed)) {
            state.scale(
                i, std::polar(1.0, -(fresh ? *tilt : std::clamp(*tilt, -unnoticed, unnoticed))));
        }
    }
}

void align(ensemble& state, int index, complex response, bool continuing)
{
    const track& source = state.tracks[index];
    const grid_model* grid = source.model.grid();
    double turn = -std::arg(response);
    if (grid != nullptr || shows_corners(source)) {
        const double tilt = std::remainder(turn, grid != nullptr ? grid->symmetry() : M_PI_2);
        const bool upright = grid == nullptr || grid->phase == 0;
        turn -= !continuing || (upright && std::abs(tilt) < largest_snap) ? tilt : 0;
    }
    // Real rows have to stay exactly real.
    const bool real = state.rows.row(index).imag().isZero(0);
    state.scale(index, real ? complex(std::cos(turn) < 0 ? -1 : 1) : std::polar(1.0, turn));
}

} // namespace gr::bca
