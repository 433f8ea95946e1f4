// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/block.h>

#include <string>

namespace gr::bca {

/*!
 * \brief Shifts one channel to 0 Hz, filters it and decimates it, on all antennas alike.
 *
 * Output sample m belongs to input sample m * decimation(), and the stream's tail comes out too.
 * Tags stay with their samples; `rx_rate`, `rx_freq` and `rx_time` are corrected. Samples that are
 * not finite count as zeros.
 */
class BCA_API channel_selector_cc : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<channel_selector_cc>;

    /*!
     * \param num_inputs antennas, 1 to 64
     * \param sample_rate of the inputs, in Hz
     * \param offset of the channel's centre from the inputs' centre, in Hz
     * \param bandwidth of the channel, in Hz
     * \param remove_dc takes out what lies at 0 Hz before the shift: each receiver's DC
     *
     * Throws std::invalid_argument, naming the parameter and its range.
     */
    static sptr make(int num_inputs,
                     double sample_rate,
                     double offset,
                     double bandwidth,
                     bool remove_dc = false);

    virtual int decimation() const = 0;
    //! In Hz: 1.25 times the bandwidth, or as little more as a whole decimation allows.
    virtual double output_rate() const = 0;

    virtual double offset() const = 0;
    //! Retunes at the next input sample, with a new `rx_freq` tag if one has come from upstream.
    virtual void set_offset(double offset) = 0;

    //! Why the streams ended early, as when memory ran out; empty if they did not.
    virtual std::string error() const = 0;
};

} // namespace gr::bca
