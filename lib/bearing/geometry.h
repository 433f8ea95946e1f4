// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

#include <array>
#include <optional>

//! Direction finding. Lengths are in metres, and angles in degrees anticlockwise from the x axis.
namespace gr::bca::bearing {

using point = std::array<double, 2>;
//! Where each antenna stands.
using geometry = std::vector<point>;

//! Antenna k of n lies at 360 k / n degrees.
geometry circle(int antennas, double radius);
//! Along the x axis.
geometry line(int antennas, double spacing);

double wavelength_at(double frequency);
//! The largest distance between two antennas.
double aperture(const geometry& array);

//! Throws std::invalid_argument, with the reason, unless it can take bearings at that frequency.
void validate(const geometry& array, double frequency);

//! Whether one is the other moved elsewhere, as far as waves of that frequency can tell.
bool are_alike(const geometry& a, const geometry& b, double frequency);

//! If the antennas stand in one line: its direction, from 0 up to 180.
std::optional<double> axis_of(const geometry& array, double frequency);

//! The phases, as unit phasors, with which a plane wave from that bearing reaches the antennas.
column_vector steering_vector(const geometry& array, double frequency, double bearing);

//! The same from a source nearby, at x, y and z.
column_vector
spherical_wave(const geometry& array, double frequency, const std::array<double, 3>& source);

} // namespace gr::bca::bearing
