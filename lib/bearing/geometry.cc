// SPDX-License-Identifier: GPL-3.0-or-later
#include "bearing/geometry.h"

#include <gnuradio/bca/settings.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace gr::bca::bearing {
namespace {

constexpr double speed_of_light = 299792458;
constexpr double degree = M_PI / 180;

// In wavelengths.
//! An error of position that turns a phase by 7 degrees, less than cables and coupling do.
constexpr double negligible = 0.02;
//! A wider array has lobes less than a degree apart. More likely, its figures are not metres.
constexpr double widest = 50;

complex place(const point& antenna) { return { antenna[0], antenna[1] }; }

//! From one of the two antennas that are furthest apart to the other.
complex longest_baseline(const geometry& array)
{
    complex longest = 0;
    for (const point& a : array) {
        for (const point& b : array) {
            const complex baseline = place(a) - place(b);
            longest = std::abs(baseline) > std::abs(longest) ? baseline : longest;
        }
    }
    return longest;
}

template <typename... Parts>
void require(bool holds, const Parts&... reason)
{
    if (!holds) {
        std::ostringstream text;
        text.precision(4);
        (text << ... << reason);
        throw std::invalid_argument(text.str());
    }
}

} // namespace

geometry circle(int antennas, double radius)
{
    geometry array;
    for (int k = 0; k < antennas; ++k) {
        const double angle = two_pi * k / antennas;
        array.push_back({ radius * std::cos(angle), radius * std::sin(angle) });
    }
    return array;
}

geometry line(int antennas, double spacing)
{
    geometry array;
    for (int k = 0; k < antennas; ++k) {
        array.push_back({ k * spacing, 0 });
    }
    return array;
}

double wavelength_at(double frequency) { return speed_of_light / frequency; }

double aperture(const geometry& array) { return std::abs(longest_baseline(array)); }

void validate(const geometry& array, double frequency)
{
    require(array.size() >= 2 && array.size() <= max_inputs, "bearings take from 2 to ", max_inputs,
            " antennas, not ", array.size());
    require(std::isfinite(frequency) && frequency > 0, "the frequency must be above 0 Hz, not ",
            frequency);
    for (std::size_t k = 0; k < array.size(); ++k) {
        require(std::isfinite(std::abs(place(array[k]))), "the position of antenna ", k,
                " is not finite");
        const auto first = std::find(array.begin(), array.end(), array[k]) - array.begin();
        require(first == static_cast<std::ptrdiff_t>(k), "antennas ", first, " and ", k,
                " stand in one place");
    }
    const double width = aperture(array) / wavelength_at(frequency);
    require(width >= negligible && width <= widest, "the array is ", aperture(array), " m, or ",
            width, " wavelengths, across at ", frequency / 1e6, " MHz, but bearings take from ",
            negligible, " to ", widest, " wavelengths; positions are in metres");
}

bool are_alike(const geometry& a, const geometry& b, double frequency)
{
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](const point& p, const point& q) {
        return std::abs(place(p) - place(a[0]) - place(q) + place(b[0])) <
               negligible * wavelength_at(frequency);
    });
}

std::optional<double> axis_of(const geometry& array, double frequency)
{
    const complex baseline = longest_baseline(array);
    // A small array may be within a negligible distance of a line, and still be a circle.
    const double tolerance = negligible * std::min(wavelength_at(frequency), std::abs(baseline));
    const bool straight = std::all_of(array.begin(), array.end(), [&](const point& antenna) {
        const complex turned = (place(antenna) - place(array[0])) * std::conj(baseline);
        return std::abs(turned.imag()) < tolerance * std::abs(baseline);
    });
    return straight ? std::optional(std::fmod(std::arg(baseline) / degree + 180, 180))
                    : std::nullopt;
}

column_vector steering_vector(const geometry& array, double frequency, double bearing)
{
    const complex wave = std::polar(two_pi / wavelength_at(frequency), -bearing * degree);
    column_vector phasors(static_cast<Index>(array.size()));
    for (Index k = 0; k < phasors.size(); ++k) {
        phasors(k) = std::polar(1.0, (wave * place(array[k])).real());
    }
    return phasors;
}

column_vector
spherical_wave(const geometry& array, double frequency, const std::array<double, 3>& source)
{
    column_vector wave(static_cast<Index>(array.size()));
    for (Index k = 0; k < wave.size(); ++k) {
        const double way = std::hypot(source[0] - array[k][0], source[1] - array[k][1], source[2]);
        wave(k) = std::polar(1.0, -two_pi * way / wavelength_at(frequency));
    }
    return wave;
}

} // namespace gr::bca::bearing
