// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/signal_model.h"

namespace gr::bca {

/*!
 * FM, FSK, GMSK, chirps and tones, whose modulus is constant.
 *
 * Its reference is that of the constant modulus algorithm, which serves any other sub-Gaussian
 * signal too, if less well.
 */
model_ptr constant_envelope();

} // namespace gr::bca
