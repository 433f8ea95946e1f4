// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

namespace gr::bca {

/*!
 * \brief A signal of constant envelope, rebuilt for cancelling.
 *
 * Restoring the modulus removes only half of what else is in z. The other half lies in the phase
 * and has the same spectrum, so the ripple tells how to smooth the phase by Wiener's rule. Of a
 * keyed signal, only what its decided bits leave of the phase has to be smoothed.
 */
class rebuilt_envelope
{
public:
    explicit rebuilt_envelope(const waveform_view& z);

    //! As cleaned_signal::reference.
    const waveform& reference() const { return d_reference; }
    //! The share of another signal's disturbance of the phase that would stay in the reference.
    double absorbed(const waveform_view& other) const;

private:
    waveform d_reference;
    Eigen::ArrayXf d_passed; //!< the smoother's gain at each positive frequency
};

} // namespace gr::bca
