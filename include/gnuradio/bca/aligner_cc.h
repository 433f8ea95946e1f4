// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/block.h>

#include <functional>
#include <string>
#include <vector>

namespace gr::bca {

/*!
 * \brief Finds by how many whole samples each antenna is late, and removes that.
 *
 * It measures at the start, and again when an antenna seems to have lost samples, and shifts
 * nothing unless it is sure. At the start a late antenna loses its first samples, which the others
 * did not hear; their tags move to its first output sample. Later, zeros stand in for lost samples.
 * The `offsets` message port gives each result, as a dictionary with that key.
 */
class BCA_API aligner_cc : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<aligner_cc>;

    //! Covers two lost USB transfers of an RTL-SDR or a HackRF.
    static constexpr int default_max_offset = 1 << 18;

    /*!
     * \param num_inputs antennas, 1 to 64
     * \param max_offset the largest offset to look for, 1 to 262144
     * \param offsets one for each antenna, if they are known; empty: measure them
     *
     * Throws std::invalid_argument, naming the parameter and its range.
     */
    static sptr
    make(int num_inputs, int max_offset = default_max_offset, const std::vector<int>& offsets = {});

    //! By how many samples each input is now later than the earliest; empty until measured.
    virtual std::vector<int> offsets() const = 0;

    //! Gets the log's line for each shift, in the block's thread. Set it before the flowgraph runs.
    virtual void set_shift_handler(std::function<void(const std::string&)> handler) = 0;

    //! Why the streams ended early, as when memory ran out; empty if they did not.
    virtual std::string error() const = 0;
};

} // namespace gr::bca
