// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/block.h>

namespace gr::bca {

//! What the three separator blocks share.
class BCA_API separator_block : virtual public gr::block
{
public:
    //! Samples by which the outputs lag the inputs; 0 with one tap.
    virtual int delay() const = 0;
};

} // namespace gr::bca
