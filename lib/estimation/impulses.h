// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/moments.h"
#include "estimation/observation.h"

#include <cstdint>
#include <vector>

namespace gr::bca {

//! Keeps isolated outliers out of every statistic: one alone would set a range.
class impulse_screen
{
public:
    //! Leaves out the samples that lie far from the rest, in the metric of the rest, unless they
    //! come so thickly that they are a transmission. Returns whether there were any. Each of its
    //! few rounds takes only the `most` farthest.
    bool apply(observation& block, std::size_t most = SIZE_MAX);

private:
    void find_outliers(observation& block);
    void keep_isolated();

    whitener d_whitener;
    matrix d_rows;
    kernels::planar d_whitened;
    std::vector<float> d_distances;
    std::vector<float> d_probes;
    std::vector<std::size_t> d_outliers;
    std::vector<std::size_t> d_impulses;
};

} // namespace gr::bca
