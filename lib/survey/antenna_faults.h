// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "survey/levels.h"

#include <string>

namespace gr::bca::survey {

struct antenna_fault {
    enum kind_type {
        NONE,
        NOT_FINITE, //!< most samples are NaN or infinite
        CONSTANT,   //!< zeros or DC, while another antenna varies
        COPY,       //!< of an earlier antenna, sample for sample
        ONE_RAIL,   //!< I or Q is stuck, or they are the same
        SWAPPED,    //!< I and Q, against the other antennas; a negated Q is the same thing
    };

    kind_type kind = NONE;
    int original = 0; //!< of a copy

    bool operator==(const antenna_fault& other) const
    {
        return kind == other.kind && original == other.original;
    }
};

//! One for each antenna, from raw samples of equal length. What all antennas share, such as
//! silence, is no antenna's fault, unless it is NaN.
std::vector<antenna_fault> find_antenna_faults(const stretch& antennas);

//! Such as "antenna 2 is a copy of antenna 0; ...", with what follows from it.
std::string describe(const antenna_fault& fault, int antenna);

} // namespace gr::bca::survey
