// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bearing/paths.h"

#include <map>
#include <string>

namespace gr::bca::survey {

//! In seconds.
struct interval {
    double start;
    double end;
};

//! What was heard of one signal: in one transmission, or in all. Means are over locked samples.
struct emission {
    std::size_t channel = 0;
    double channel_width = 0;       //!< in Hz
    std::vector<std::size_t> parts; //!< the caller's names for its transmissions
    std::vector<interval> times;    //!< in order

    double samples = 0; //!< that were locked
    double sinr_db = 0;
    double power_db = 0;  //!< at the antennas; in decibels, so that one wild block cannot set it
    double frequency = 0; //!< in Hz
    double bandwidth = 0;
    bearing::paths paths;
    std::map<std::string, double> models; //!< the samples for which it had each

    double power() const { return std::pow(10, power_db / 10); }
    void add(const emission& other);
    //! The commonest.
    std::string model() const;
};

/*!
 * \brief Joins transmissions into transmitters.
 *
 * A separator's port may serve several transmitters in turn, and a transmitter may change ports, so
 * they are known by their paths and their frequency. One that also shows in another channel, whole
 * or by its skirts, is listed once.
 */
std::vector<emission> find_transmitters(std::vector<emission> transmissions);

} // namespace gr::bca::survey
