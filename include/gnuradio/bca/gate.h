// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/block.h>

namespace gr::bca {

//! About where QPSK starts to be decoded: one bit in a thousand is wrong.
inline constexpr double default_gate_threshold_db = 10;

//! Passes a separator's output only while it is `locked` and its `sinr` reaches a threshold.
template <typename Sample>
class BCA_API gate : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<gate<Sample>>;

    /*!
     * \param threshold_db the lowest SINR that passes
     * \param drop while closed, give nothing instead of zeros. The tags of dropped samples go with
     *        them, but `rx_rate`, `rx_freq`, `rx_time` and `new_source` are brought up to date
     *        where the gate opens.
     */
    static sptr make(double threshold_db = default_gate_threshold_db, bool drop = false);

    virtual double threshold_db() const = 0;
    //! Throws std::invalid_argument for NaN.
    virtual void set_threshold_db(double threshold_db) = 0;
};

using gate_cc = gate<gr_complex>;
using gate_ff = gate<float>;

} // namespace gr::bca
