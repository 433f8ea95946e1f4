// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Faults that mix an antenna's samples with their own conjugates.

#include "tracking/adapter.h"

#include <optional>

namespace gr::bca {

//! y becomes direct * y + mirrored * conj(y), on each antenna.
struct iq_correction {
    Eigen::ArrayXcd direct;
    Eigen::ArrayXcd mirrored;

    //! This one, and then the other.
    iq_correction then(const iq_correction& next) const;
    column_vector operator()(const column_vector& y) const;
};

//! For an antenna whose I and Q are swapped: the others explain its conjugate, but not itself.
std::optional<iq_correction> find_swapped_rails(const waveforms& centred);

//! For an antenna that has lost I or Q: its samples lie on a line, noise and all. It is switched
//! off.
std::optional<iq_correction> find_lost_rail(const waveforms& centred);

//! For IQ imbalance, before any signal is known: the correction that makes every antenna circular,
//! if it empties some of the directions that images fill.
std::optional<iq_correction> find_imbalance(const waveforms& centred);

//! For IQ imbalance, which leaves the conjugate of the fitted signal in the residual. BPSK and AM,
//! whose conjugates are themselves, leave none and so cause no correction.
std::optional<iq_correction> find_images(const adaptation& result);

//! Of whitened directions with these descending levels, how many come before the first that holds
//! a faint image of far stronger ones.
Index count_before_images(const waveforms& whitened, const Eigen::VectorXd& levels);

} // namespace gr::bca
