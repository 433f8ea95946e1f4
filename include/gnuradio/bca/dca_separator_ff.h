// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/separator_block.h>
#include <gnuradio/bca/settings.h>

namespace gr::bca {

//! Separates real sources, which may be dependent and unbounded, by dependent component analysis.
class BCA_API dca_separator_ff : public basic_separator_block<float>
{
public:
    using sptr = std::shared_ptr<dca_separator_ff>;

    //! See separator_settings. Throws std::invalid_argument, naming the parameter and its range.
    static sptr make(int num_inputs,
                     int num_outputs,
                     int block_length = default_block_length,
                     bca::contrast contrast = bca::contrast::NON_GAUSSIANITY,
                     double beta = default_beta);
};

} // namespace gr::bca
