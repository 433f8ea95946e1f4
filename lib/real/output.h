// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// What one block's samples prove about one output.

#include "bca/faces.h"
#include "dca/quality.h"
#include "real/moments.h"

#include <vector>

namespace gr::bca::real {

//! The 1 / SINR of an output of which nothing is known.
inline constexpr double worst_inverse_sinr = 1e3;

struct output {
    vector direction; //!< a unit vector in the whitened space
    double inverse_sinr = worst_inverse_sinr;
    double independent_samples = 0;
    double autocorrelation = 0; //!< between neighbouring samples
    face_reading faces;
    double alpha = 0;
    bool non_gaussian = false;
    bool bounded = false;  //!< its faces prove it to be one source
    bool isolated = false; //!< its contrast shows it to be free of the others
    bool unmixed = false;  //!< the same, on evidence enough to keep a lock but not to gain one

    bool locked() const { return bounded || isolated; }
};

//! Whether an output with this 1 / SINR counts as one separated source.
bool within_lock(double inverse_sinr, bool was_locked);

//! From the faces of its box alone.
output rate(const matrix& whitened, const vector& direction);
//! Adds what a contrast says of the interference in its samples, or in their increments.
output with_isolation(output rated, const dca::output_quality& quality);
//! From its faces and from the contrast whose extremum it is.
output
rate(const matrix& whitened, const vector& direction, const dca::contrast_function& contrast);

int count_locked(const std::vector<output>& outputs);
int count_non_gaussian(const std::vector<output>& outputs);
//! A row for each, of at least one.
matrix directions(const std::vector<output>& outputs);

} // namespace gr::bca::real
