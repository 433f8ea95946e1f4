// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/channel_filter.h"
#include "frontend/dc_remover.h"
#include "frontend/oscillator.h"

#include <volk/volk_alloc.hh>

namespace gr::bca::frontend {

/*!
 * Shifts, filters and decimates the streams of an array. Output m is centred on input
 * m * decimation, and does not depend on how the streams are cut up.
 */
class channel_selector
{
public:
    //! In Hz. Throws std::invalid_argument, naming the parameter and its range.
    channel_selector(
        int num_inputs, double sample_rate, double offset, double bandwidth, bool remove_dc);

    int decimation() const { return d_filter.decimation; }
    //! Applies from the next sample pushed.
    void set_offset(double offset);

    void push(const sample* const* inputs, std::size_t length);
    //! Ends the streams: what the filter holds back becomes ready.
    void finish();

    std::size_t ready() const { return d_ready; }
    //! Takes at most ready() samples.
    void pull(sample* const* outputs, std::size_t length);

private:
    struct antenna {
        std::vector<sample> input;  // shifted, from the first tap of the next output on
        std::vector<sample> output; // d_ready finished samples, then those that may hold DC
        dc_remover dc;
    };

    std::size_t unfinished() const { return d_antennas.front().output.size() - d_ready; }
    void filter();
    void release(std::size_t length);

    channel_filter d_filter;
    volk::vector<float> d_taps; // the filter's, after some zeros
    double d_sample_rate;
    oscillator d_shift;

    // DC is removed last, where the rate is low and the neighbours are gone. It is a tone there.
    bool d_remove_dc;
    bool d_dc_passes = false;
    oscillator d_dc_tone;

    std::vector<antenna> d_antennas;
    std::size_t d_ready = 0;
};

} // namespace gr::bca::frontend
