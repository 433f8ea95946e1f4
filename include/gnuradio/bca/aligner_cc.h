// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/block.h>

#include <vector>

namespace gr::bca {

/*!
 * \brief Finds by how many whole samples each antenna is late, and removes that.
 *
 * It measures once, on the first 16 * max_offset samples, and shifts nothing unless it is sure. A
 * late antenna loses its first samples, which the others did not hear; their tags move to its first
 * output sample. The `offsets` message port gives the result, as a dictionary with that key.
 */
class BCA_API aligner_cc : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<aligner_cc>;

    //! Covers receivers or file sinks that start a buffer or two apart.
    static constexpr int default_max_offset = 4096;

    /*!
     * \param num_inputs antennas, 1 to 64
     * \param max_offset the largest offset to look for, 1 to 65536
     * \param offsets one for each antenna, if they are known; empty: measure them
     *
     * Throws std::invalid_argument, naming the parameter and its range.
     */
    static sptr
    make(int num_inputs, int max_offset = default_max_offset, const std::vector<int>& offsets = {});

    //! The samples dropped from the start of each antenna; empty until they are measured.
    virtual std::vector<int> offsets() const = 0;
};

} // namespace gr::bca
