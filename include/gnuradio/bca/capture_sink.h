// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/sync_block.h>

#include <string>

namespace gr::bca {

enum class capture_contents {
    //! A separator's ports. The path is a folder, filled as `gr_bca separate` fills it.
    TRANSMITTERS,
    //! An array's channels. The path is the stem of a collection.
    ANTENNAS,
};

/*!
 * \brief Writes its inputs as a SigMF collection; see docs/formats.md.
 *
 * The first input's `rx_rate`, `rx_freq` and `rx_time` tags become the metadata, gaps and retunes
 * included. The files are complete once the flowgraph has stopped.
 */
template <typename Sample>
class BCA_API capture_sink : virtual public gr::sync_block
{
public:
    using sptr = std::shared_ptr<capture_sink>;

    /*!
     * \param path see capture_contents
     * \param num_inputs 1 to 64
     * \param contents what the inputs are
     * \param sample_rate in Hz; 0 follows the tags
     * \param frequency in Hz; 0 follows the tags
     * \param overwrite replaces earlier output under the same names when the flowgraph stops
     *
     * Throws std::invalid_argument for a bad parameter, and std::runtime_error if the files exist
     * or cannot be made.
     */
    static sptr make(const std::string& path,
                     int num_inputs,
                     capture_contents contents = capture_contents::TRANSMITTERS,
                     double sample_rate = 0,
                     double frequency = 0,
                     bool overwrite = false);

    //! Why writing failed, as on a full disk; empty if it did not. A failure ends the stream.
    virtual std::string error() const = 0;
};

using capture_sink_c = capture_sink<gr_complex>;
using capture_sink_f = capture_sink<float>;

} // namespace gr::bca
