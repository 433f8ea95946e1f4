// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/receiver.h>
#include <gnuradio/bca/separator_block.h>

namespace gr::bca {

/*!
 * \brief Gives the soft symbols of each QAM, PSK or APSK transmitter that the antennas hear.
 *
 * Each port runs at its transmitter's symbol rate; see docs/receiver.md.
 */
class BCA_API receiver_cc : public basic_separator_block<gr_complex>
{
public:
    using sptr = std::shared_ptr<receiver_cc>;

    //! Throws std::invalid_argument, naming the parameter and its range.
    static sptr make(int num_inputs,
                     int num_outputs,
                     int block_length = default_block_length,
                     const preamble_list& preambles = {});
};

} // namespace gr::bca
