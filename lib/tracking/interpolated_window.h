// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/window.h"

namespace gr::bca {

/*!
 * \brief A copy of a window, in which lone samples that are left out are predicted from their
 * neighbours, and count again.
 *
 * Otherwise each impulse would cost as many outputs as the filter has taps. Signals that fill the
 * band cannot be predicted, and keep their gaps.
 */
class interpolated_window
{
public:
    interpolated_window(const window& original, const column_vector& dc);

    window samples() const;

private:
    window d_original;
    waveforms d_antennas;
    Eigen::ArrayXf d_flags;
};

} // namespace gr::bca
