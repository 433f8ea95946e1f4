// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pmt/pmt.h>

namespace gr::bca {

//! The symbols that a separator needs in every block, interned once.
struct separator_keys {
    const pmt::pmt_t sinr = pmt::intern("sinr");
    const pmt::pmt_t locked = pmt::intern("locked");
    const pmt::pmt_t new_source = pmt::intern("new_source");
    const pmt::pmt_t burst = pmt::intern("burst");
    const pmt::pmt_t burst_start = pmt::intern("SOB");
    const pmt::pmt_t burst_end = pmt::intern("EOB");
    const pmt::pmt_t rx_freq = pmt::intern("rx_freq");
    const pmt::pmt_t rx_rate = pmt::intern("rx_rate");
    const pmt::pmt_t rx_time = pmt::intern("rx_time");
    const pmt::pmt_t command = pmt::intern("command");
    const pmt::pmt_t status = pmt::intern("status");

    static const separator_keys& get()
    {
        static const separator_keys keys;
        return keys;
    }
};

} // namespace gr::bca
