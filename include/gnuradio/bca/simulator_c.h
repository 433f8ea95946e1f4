// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/bca/scene.h>
#include <gnuradio/sync_block.h>

namespace gr::bca {

/*!
 * \brief Co-channel transmitters as an antenna array hears them.
 *
 * It has an output for each antenna. After those, optional outputs give each transmitter's truth.
 */
class BCA_API simulator_c : virtual public gr::sync_block
{
public:
    using sptr = std::shared_ptr<simulator_c>;

    //! Throws std::invalid_argument, naming the field and its range.
    static sptr make(const sim::scene& description);

    virtual void set_snr_db(double snr_db) = 0;
    //! Takes one switch for each transmitter, or none to switch them all on.
    virtual void set_enabled(const std::vector<bool>& enabled) = 0;

    //! At each antenna.
    virtual double noise_power() const = 0;
    //! The direct paths now, row-major, antennas by transmitters, with their powers.
    virtual std::vector<gr_complex> channel() const = 0;
    virtual sim::scene description() const = 0;
};

} // namespace gr::bca
