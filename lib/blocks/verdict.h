// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/stream_keys.h"
#include "blocks/tag_values.h"

#include <gnuradio/bca/separator.h>
#include <gnuradio/tags.h>

namespace gr::bca {

//! What a separator's tags last said of a stream.
struct verdict {
    double sinr_db = lowest_sinr_db;
    bool locked = false;

    void heed(const tag_t& tag)
    {
        const stream_keys& keys = stream_keys::get();
        if (tag.key == keys.sinr)
            sinr_db = finite_value(tag.value).value_or(lowest_sinr_db);
        else if (tag.key == keys.locked)
            locked = pmt::is_bool(tag.value) && pmt::to_bool(tag.value);
    }
};

} // namespace gr::bca
