// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

namespace gr::bca::frontend {

//! Two USB transfers of an RTL-SDR or a HackRF.
inline constexpr int largest_max_offset = 1 << 18;
//! Enough to find a signal 10 dB below the noise.
inline constexpr std::size_t least_stretch_length = 1 << 14;

//! How many samples of each antenna to search first.
std::size_t first_length(int max_offset);
//! How many to search after that length has left strays; no more, if more would not help.
std::size_t next_length(std::size_t length, int max_offset, int num_antennas);

//! The same offsets, with 0 for the earliest antenna.
std::vector<int> from_earliest(std::vector<int> offsets);

struct alignment {
    //! By how many whole samples each antenna is later than the earliest.
    std::vector<int> offsets;
    //! The antennas that share no signal with the rest: silent, or further off than was searched.
    std::vector<int> strays;
    //! The correlation alone shows the offsets: they are beyond a pulse's width and near echoes.
    bool far = false;
    //! Every peak is so near the floor that a path 15 dB weaker would not show.
    bool faint = false;
};

/*!
 * \brief Searches for offsets of up to max_offset, or a quarter of the stretch.
 *
 * All zeros unless the signal shows beyond doubt that they are apart: noise, tones, periodic
 * signals and echoes do not. An antenna that hears nothing keeps step with the first.
 */
alignment find_offsets(const stretch& antennas, int max_offset);

//! The longest delay spread that is told apart from longer ones.
inline constexpr int max_delay_spread = 16;

/*!
 * \brief Over how many samples echoes and late antennas spread a signal, once offsets are removed.
 *
 * 0 where one matrix describes the channel. It is an upper bound: it reads long by up to the width
 * of a pulse, and transmitters with unlike spectra can pass for echoes if they are weak or
 * outnumber the antennas.
 */
int find_delay_spread(const stretch& antennas, const std::vector<int>& offsets);

} // namespace gr::bca::frontend
