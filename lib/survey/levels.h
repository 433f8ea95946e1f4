// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

//! What a stretch of a capture holds. Real samples come as complex ones without an imaginary part.
namespace gr::bca::survey {

using frontend::sample;
using frontend::stretch;

//! Of one channel. Powers are relative to a full scale of 1.
struct levels {
    double power = 0; //!< without the DC; 0 for a channel that stands still
    double dc_power = 0;
    double clipped_share = 0; //!< of the values of I and Q
    double bad_share = 0;     //!< of the samples: NaN or infinite
};

levels measure_levels(const std::vector<sample>& channel);

//! Without DC, and with zeros for bad samples: what the other measurements take.
stretch centred(stretch channels);

} // namespace gr::bca::survey
