// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/impulses.h"
#include "tracking/ensemble.h"

namespace gr::bca {

//! Ends each block where a transmission starts or ends.
class burst_cutter
{
public:
    //! It loads what it looks at into `block`, which must outlive it.
    explicit burst_cutter(observation& block) : d_block(block) {}

    //! The length of the next block. `more` tells that the stream goes on after these samples.
    std::size_t
    cut(const sample* const* inputs, std::size_t length, bool more, const ensemble& state);

private:
    std::size_t first_change(const sample* const* inputs, std::size_t begin, std::size_t end);
    double power() const;

    observation& d_block;
    impulse_screen d_screen;
};

} // namespace gr::bca
