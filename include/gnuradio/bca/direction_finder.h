// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/block.h>

#include <array>
#include <vector>

namespace gr::bca {

/*!
 * \brief Turns a separator's `status` messages into a bearing for each port.
 *
 * The message ports are `status` (in) and `bearings` (out); see docs/blocks.md. Any thread may call
 * these methods during a run.
 */
class BCA_API direction_finder : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<direction_finder>;

    /*!
     * \param positions x and y of each antenna, in metres
     * \param frequency of the channel, in Hz
     * \param gains of the receivers, which are taken out; empty if they are alike
     *
     * Throws std::invalid_argument, with the reason.
     */
    static sptr make(const std::vector<std::array<double, 2>>& positions,
                     double frequency,
                     const std::vector<gr_complex>& gains = {});

    virtual void set_frequency(double frequency) = 0;
    virtual void set_gains(const std::vector<gr_complex>& gains) = 0;

    //! From the last status, in degrees anticlockwise from the x axis; NaN where there is none.
    virtual std::vector<double> bearings() const = 0;
};

} // namespace gr::bca
