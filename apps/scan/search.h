// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "input.h"
#include "survey/bands.h"

namespace gr::bca::cli {

//! A part of the band, in whole hertz.
struct channel_plan {
    double offset; //!< from the capture's centre
    double bandwidth;
};

struct band_search {
    std::vector<channel_plan> channels;
    bool stand_out = true;   //!< false: none does, and the one channel is all that was searched
    std::string spectrogram; //!< the text of its file
};

//! Reads all of a capture once, on that many threads. Throws if the user interrupts.
band_search search_band(const input& from, int threads);

} // namespace gr::bca::cli
