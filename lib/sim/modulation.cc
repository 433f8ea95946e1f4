// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/numbers.h"

#include <gnuradio/bca/scene.h>

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <stdexcept>
#include <strings.h>

namespace gr::bca::sim {
namespace {

//! A grid, column by column, less a square of corner by corner points at each corner.
std::vector<sample> grid(int side, int corner = 0)
{
    const auto outer = [=](int level) { return level < corner || level >= side - corner; };
    std::vector<sample> points;
    for (int i = 0; i < side; ++i)
        for (int q = 0; q < side; ++q)
            if (!outer(i) || !outer(q))
                points.emplace_back(2 * i + 1 - side, 2 * q + 1 - side);
    return points;
}

struct ring {
    int size;
    double radius;
    double first_angle;
};

std::vector<sample> rings(std::initializer_list<ring> all)
{
    std::vector<sample> points;
    for (const ring& one : all)
        for (int k = 0; k < one.size; ++k)
            points.emplace_back(std::polar(one.radius, one.first_angle + two_pi * k / one.size));
    return points;
}

std::vector<sample> unscaled_points(modulation kind)
{
    switch (kind) {
    case modulation::BPSK:
        return { -1, 1 };
    case modulation::QPSK:
    case modulation::OQPSK:
        return grid(2);
    case modulation::PSK8:
    case modulation::PI4QPSK:
        return rings({ { 8, 1, 0 } });
    case modulation::QAM16:
        return grid(4);
    case modulation::QAM32:
        return grid(6, 1);
    case modulation::QAM64:
        return grid(8);
    case modulation::QAM128:
        return grid(12, 2);
    case modulation::QAM256:
        return grid(16);
    // The radii are DVB-S2's for code rate 3/4.
    case modulation::APSK16:
        return rings({ { 4, 1, M_PI / 4 }, { 12, 2.85, M_PI / 12 } });
    case modulation::APSK32:
        return rings({ { 4, 1, M_PI / 4 }, { 12, 2.84, M_PI / 12 }, { 16, 5.27, 0 } });
    case modulation::OOK:
        return { 0, 1 };
    default:
        return {};
    }
}

} // namespace

std::vector<sample> constellation(modulation kind)
{
    std::vector<sample> points = unscaled_points(kind);
    double power = 0;
    for (const sample point : points)
        power += std::norm(point) / static_cast<double>(points.size());
    for (sample& point : points)
        point /= static_cast<float>(std::sqrt(power));
    return points;
}

const std::vector<std::string>& modulation_names()
{
    static const std::vector<std::string> names{ "bpsk",    "qpsk",   "8psk",    "16qam",  "32qam",
                                                 "64qam",   "128qam", "256qam",  "16apsk", "32apsk",
                                                 "gmsk",    "fsk",    "tone",    "fm",     "noise",
                                                 "uniform", "oqpsk",  "pi4qpsk", "am",     "ssb",
                                                 "ook",     "ofdm" };
    return names;
}

modulation modulation_from_name(const std::string& name)
{
    const auto& names = modulation_names();
    const auto found = std::find_if(names.begin(), names.end(), [&](const std::string& known) {
        return strcasecmp(known.c_str(), name.c_str()) == 0;
    });
    if (found == names.end())
        throw std::invalid_argument("modulation must be one of " + boost::join(names, ", ") +
                                    ", not '" + name + "'");
    return static_cast<modulation>(found - names.begin());
}

} // namespace gr::bca::sim
