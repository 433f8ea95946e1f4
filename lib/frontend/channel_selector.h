// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/channel_filter.h"
#include "frontend/dc_remover.h"

#include <volk/volk_alloc.hh>

#include <cstdint>

namespace gr::bca::frontend {

/*!
 * Shifts, filters and decimates the streams of an array. Output m is centred on input
 * m * decimation, and does not depend on how the streams are cut up.
 *
 * It filters with taps moved up to the channel, and shifts afterwards, at the low rate.
 */
class channel_selector
{
public:
    //! In Hz. Throws std::invalid_argument, naming the parameter and its range.
    channel_selector(
        int num_inputs, double sample_rate, double offset, double bandwidth, bool remove_dc);

    int decimation() const { return d_filter.decimation; }
    //! Returns the first output sample with the new tuning.
    std::uint64_t set_offset(double offset);

    void push(const sample* const* inputs, std::size_t length);
    //! Ends the streams: what the filter holds back becomes ready.
    void finish();

    std::size_t ready() const { return d_ready; }
    //! Takes at most ready() samples.
    void pull(sample* const* outputs, std::size_t length);

private:
    struct antenna {
        std::vector<sample> input;  // from the first tap of the next output on
        std::vector<sample> output; // d_ready finished samples, then those only filtered
        dc_remover dc;
    };

    std::size_t num_taps() const { return d_real_taps.size() / 2; }
    std::size_t unfinished() const { return d_antennas.front().output.size() - d_ready; }
    void filter();
    void release(std::size_t length);

    channel_filter d_filter;
    double d_sample_rate;
    bool d_remove_dc;
    bool d_dc_passes = false;
    // Dotted with interleaved I and Q, these give the real and the imaginary part of an output.
    volk::vector<float> d_real_taps;
    volk::vector<float> d_imag_taps;
    std::complex<double> d_oscillator = 1;
    std::complex<double> d_oscillator_step;

    std::vector<antenna> d_antennas;
    std::size_t d_ready = 0;
    std::uint64_t d_filtered = 0;
};

} // namespace gr::bca::frontend
