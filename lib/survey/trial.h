// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "survey/levels.h"

#include <gnuradio/bca/separator.h>

namespace gr::bca::survey {

//! What a separator made of a stretch.
struct trial {
    int usual_sources = 0; //!< the commonest count among samples that held any
    int most_sources = 0;  //!< the highest count that more than one block reached
    bca::obstacle obstacle = bca::obstacle::NONE; //!< the commonest while there was a signal
};

//! Sample is what the separator takes: float for the real parts alone.
template <typename Sample>
trial try_separator(const stretch& channels, const separator_settings& settings);

//! The channels as channel_selector_cc would give them.
stretch select_channel(
    const stretch& channels, double sample_rate, double offset, double bandwidth, bool remove_dc);

} // namespace gr::bca::survey
