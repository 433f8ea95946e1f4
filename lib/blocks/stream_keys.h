// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pmt/pmt.h>

namespace gr::bca {

//! The names of the tags and message ports that the blocks share, interned once.
struct stream_keys {
    const pmt::pmt_t sinr = pmt::intern("sinr");
    const pmt::pmt_t locked = pmt::intern("locked");
    const pmt::pmt_t new_source = pmt::intern("new_source");
    const pmt::pmt_t modulation = pmt::intern("modulation");
    const pmt::pmt_t symbol_rate = pmt::intern("symbol_rate");
    const pmt::pmt_t carrier = pmt::intern("carrier");
    const pmt::pmt_t input_offset = pmt::intern("input_offset");
    const pmt::pmt_t preamble = pmt::intern("preamble");
    const pmt::pmt_t burst = pmt::intern("burst");
    const pmt::pmt_t burst_start = pmt::intern("SOB");
    const pmt::pmt_t burst_end = pmt::intern("EOB");
    const pmt::pmt_t rx_freq = pmt::intern("rx_freq");
    const pmt::pmt_t rx_rate = pmt::intern("rx_rate");
    const pmt::pmt_t rx_time = pmt::intern("rx_time");
    //! rx_time alone cannot tell lost samples from a host clock that jitters.
    const pmt::pmt_t rx_gap = pmt::intern("rx_gap");
    const pmt::pmt_t calibration = pmt::intern("calibration");
    const pmt::pmt_t command = pmt::intern("command");
    const pmt::pmt_t status = pmt::intern("status");

    static const stream_keys& get()
    {
        static const stream_keys keys;
        return keys;
    }
};

} // namespace gr::bca
