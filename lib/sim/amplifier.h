// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/numbers.h"

#include <gnuradio/bca/scene.h>

namespace gr::bca::sim {

//! Rapp's solid-state amplifier with a smoothness of 2, and a gain that keeps unit power.
class amplifier
{
public:
    amplifier(const scene& description, int index);
    void amplify(sample* samples, std::size_t length) const;

private:
    double d_drive; // the input's mean power over the power at saturation; 0 if it is linear
    double d_gain = 1;
};

} // namespace gr::bca::sim
