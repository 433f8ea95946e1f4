// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

namespace gr::bca::frontend {

//! Bounds the stretch at 2^20 samples.
inline constexpr int largest_max_offset = 1 << 16;

//! How many samples of each antenna the estimators can use; they ignore any more.
std::size_t stretch_length(int max_offset);

/*!
 * \brief By how many whole samples each antenna is later than the earliest.
 *
 * All zeros unless the signal shows beyond doubt that they are apart: noise, tones, periodic
 * signals and echoes do not. An antenna that hears nothing keeps step with the first.
 */
std::vector<int> find_offsets(const stretch& antennas, int max_offset);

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
