// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "survey/trial.h"

namespace gr::bca::survey {

struct tap_choice {
    int taps = 1;
    double gain_db = 0; //!< for each transmitter, over one tap
};

/*!
 * Tries separators on the first part of `channels` that holds a signal. One tap is kept unless the
 * separator blames echoes, and more taps then do clearly better.
 */
tap_choice choose_taps(const stretch& channels, separator_settings settings);

} // namespace gr::bca::survey
