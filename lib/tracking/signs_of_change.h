// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/observation.h"
#include "tracking/ensemble.h"

namespace gr::bca {

//! What a block says of the tracks. Worse compares greater.
enum class verdict {
    calm,
    strained, //!< they held, but something disturbed them
    lost,     //!< they no longer describe what is on the air
};

//! Watches the strongest direction that no track explains, where a newcomer shows.
class spare_level_watch
{
public:
    bool has_changed(const ensemble& state, const observation& block);

private:
    matrix d_covariance;
    Eigen::VectorXd d_levels;
};

//! Whether an output, read before its step, is no longer the transmitter that it was. `surprise`
//! is the step's squared length beyond chance, and `moved` tells that the moments have moved.
bool is_estranged(const track& now, const track& before, double count, double surprise, bool moved);

//! Compares the tracks after their steps with what they were.
verdict compare_tracks(const std::vector<track>& now, const std::vector<track>& before);

} // namespace gr::bca
