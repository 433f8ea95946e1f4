// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/sync_block.h>

#include <string>
#include <vector>

namespace gr::bca {

/*!
 * \brief Replays an array capture, one port for each channel; see docs/formats.md.
 *
 * Every port has `rx_rate`, `rx_freq` and `rx_time` tags, as far as they are known, at the start
 * and at each gap or retune. `rx_gap` gives the seconds that are missing there. Calibration
 * stretches come out as zeros, between two `calibration` tags.
 */
template <typename Sample>
class BCA_API capture_source : virtual public gr::sync_block
{
public:
    using sptr = std::shared_ptr<capture_source>;

    /*!
     * \param paths files, stems, folders or shell patterns; "-" is the standard input
     * \param num_channels of the capture; 0 for as many as it says
     * \param format of headerless samples: a SigMF datatype, or an alias such as sc16
     * \param sample_rate in Hz; 0 for the capture's own
     * \param repeat starts again at the end
     *
     * Throws std::invalid_argument for a bad or missing parameter, and std::runtime_error for a
     * file that cannot be read.
     */
    static sptr make(const std::vector<std::string>& paths,
                     int num_channels = 0,
                     const std::string& format = "",
                     double sample_rate = 0,
                     bool repeat = false);

    virtual int num_channels() const = 0;
    //! In Hz; 0 if unknown.
    virtual double sample_rate() const = 0;
    //! Of the first sample, in Hz; 0 if unknown.
    virtual double frequency() const = 0;
    //! Samples in each channel; 0 for a pipe.
    virtual std::uint64_t length() const = 0;

    //! Why the stream ended early; empty if it did not.
    virtual std::string error() const = 0;
};

using capture_source_c = capture_source<gr_complex>;
using capture_source_f = capture_source<float>;

} // namespace gr::bca
