// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/separator_block.h>
#include <gnuradio/bca/settings.h>

namespace gr::bca {

//! Separates co-channel transmitters, heard by an antenna array, into a stream each.
class BCA_API separator_cc : public basic_separator_block<gr_complex>
{
public:
    using sptr = std::shared_ptr<separator_cc>;

    //! See separator_settings. Throws std::invalid_argument, naming the parameter and its range.
    static sptr make(int num_inputs,
                     int num_outputs,
                     int block_length = default_block_length,
                     bca::objective objective = bca::objective::J21,
                     double alpha = 0,
                     bool refine = true,
                     bool remove_dc = true,
                     int taps = 0,
                     bool bursts = false,
                     double live_rate = 0);
};

} // namespace gr::bca
