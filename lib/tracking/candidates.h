// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Signals in a window that may be transmitters.

#include "estimation/subspace.h"
#include "tracking/adapter.h"

#include <optional>

namespace gr::bca {

struct candidate {
    waveform output;
    cleaned_signal cleaned;
    transmitter source; //!< as it was known before, if it was
};

//! The model that suits an output, with its reference on the same samples.
cleaned_signal recognise_usable(const waveform_view& z, instant start);

//! Whether an output of a filter with this many free weights is no accident of noise.
bool is_significant(const model_fit& fit, double parameters);

//! The same for an output that surely holds a signal, so that only its model is in doubt.
bool is_plausible(const model_fit& fit, double parameters);

//! Whether a model is right for an output. A signal whose power varies is better off with none.
bool suits(const model_fit& fit, const waveform_view& z);

//! Those of the known transmitters that are still, or again, where they were.
std::vector<candidate> find_known(const std::vector<transmitter>& known,
                                  const window& samples,
                                  const column_vector& dc,
                                  const tracking_settings& settings);

//! A filter can add transmitters, or echoes, up to a denser constellation. If this output is such a
//! sum, the antennas know more of its strongest term than it does: that term's reference.
std::optional<cleaned_signal>
find_strongest_term(const adaptation& present, int index, const tracking_settings& settings);

//! What BCA finds in the residual's unexplained directions, with blind equalisers where flat
//! weights are not enough. The best fit comes first.
std::vector<candidate> find_new(const adaptation& present, const tracking_settings& settings);

} // namespace gr::bca
