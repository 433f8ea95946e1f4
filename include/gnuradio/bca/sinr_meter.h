// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/block.h>

namespace gr::bca {

/*!
 * \brief Turns a separator's tags into float streams, for number and time sinks.
 *
 * The first output holds the latest `sinr`, in dB. The second, which is optional, is 1 while the
 * stream is `locked` and otherwise 0. Output m belongs to input m * decimation.
 */
template <typename Sample>
class BCA_API sinr_meter : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<sinr_meter<Sample>>;

    //! Throws std::invalid_argument unless decimation is at least 1.
    static sptr make(int decimation = 1);
};

using sinr_meter_cf = sinr_meter<gr_complex>;
using sinr_meter_ff = sinr_meter<float>;

} // namespace gr::bca
