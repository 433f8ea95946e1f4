// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

namespace gr::bca::frontend {

/*!
 * Measures how far an array's signals are from being a mixture by one matrix.
 *
 * Whitening makes such a mixture unitary, so its covariance at any lag is U D U^H with D diagonal,
 * whatever the transmitters' spectra: a normal matrix, one that commutes with its adjoint. Echoes
 * and late antennas spoil that. The dispersion at a lag is the squared norm of the commutator.
 */
class dispersion_meter
{
public:
    //! How far an offset may be from the one given to the constructor.
    static constexpr int leeway = 3;

    //! Takes finite, centred rows of equal length, and by how much each is late.
    dispersion_meter(const stretch& antennas, std::vector<int> offsets, int max_lag);

    //! The dispersion with these offsets removed, at each lag from 1 to max_lag.
    std::vector<double> profile(const std::vector<int>& offsets) const;
    double total(const std::vector<int>& offsets) const;
    //! The dispersion at one lag that estimation errors alone would hardly reach.
    double chance_level() const;

private:
    sample correlation(int row, int column, int lag, const std::vector<int>& offsets) const;

    std::vector<int> d_offsets;
    int d_max_lag;
    int d_reach;
    int d_length = 0; // of each sum
    stretch d_pairs;  // for each row and each column up to it, the lags from -d_reach to d_reach
};

} // namespace gr::bca::frontend
