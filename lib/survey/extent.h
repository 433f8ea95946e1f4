// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Where a separated signal lies, in frequency and in time.

#include "estimation/waveform.h"

namespace gr::bca::survey {

//! In cycles a sample.
struct signal_band {
    double centre; //!< of its power
    double width;  //!< that holds 99 % of it
};

//! From its spectrum, of which noise fills the share `passband`.
signal_band find_signal(const Eigen::ArrayXd& spectrum, double passband, double sinr_db);

//! The samples of noise alone before a signal of unit power begins.
Index leading_pause(const waveform_view& z, double sinr_db);

} // namespace gr::bca::survey
