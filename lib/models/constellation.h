// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"
#include "kernels/symbols.h"

#include <string>
#include <vector>

namespace gr::bca {

//! Equally likely points at unit power, standing as GNU Radio's do.
class constellation
{
public:
    //! `harmonic` is the multiple of the phase that shows the carrier best.
    constellation(std::string name, std::vector<sample> points, int symmetry, int harmonic);

    const std::string& name() const { return d_name; }
    const std::vector<sample>& points() const { return d_points; }
    //! How many turns leave it as it is.
    int symmetry() const { return d_symmetry; }
    int harmonic() const { return d_harmonic; }
    double least_distance() const { return d_least_distance; }
    //! The noise below which errors are too rare to matter: about one in 10^4.
    double errorless_variance() const { return d_least_distance * d_least_distance / 32; }
    //! The mean of |s|^4, less that of Gaussian noise.
    double kurtosis() const { return d_kurtosis; }

    kernels::point_set decision_points() const;

    //! For symbols at unit power, a signal with a line at harmonic() times their carrier: each
    //! one's phase times that, weighted by what its ring knows of it.
    waveform carrier_harmonic(const waveform_view& symbols) const;

    //! Whether symbols at unit power cluster beside the points, or on only some of them.
    bool is_missed_by(const waveform_view& symbols) const;

private:
    std::string d_name;
    std::vector<sample> d_points;
    std::vector<sample> d_levels; //!< of a square grid, on both rails
    std::vector<float> d_ring_weights;
    int d_symmetry;
    int d_harmonic;
    double d_least_distance = 2;
    double d_kurtosis = -2;
};

//! All that are recognised, sparsest first.
const std::vector<constellation>& constellations();
const constellation& qpsk();

} // namespace gr::bca
