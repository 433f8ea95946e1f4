// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/channel_selector.h"

#include <volk/volk.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace gr::bca::frontend {
namespace {

//! VOLK's dot products take up to 16 samples a step, and the rest one by one.
constexpr std::size_t tap_multiple = 16;

} // namespace

channel_selector::channel_selector(
    int num_inputs, double sample_rate, double offset, double bandwidth, bool remove_dc)
    : d_filter(design_channel_filter(sample_rate, bandwidth)), d_sample_rate(sample_rate),
      d_remove_dc(remove_dc), d_antennas(num_inputs)
{
    const std::size_t padded = (d_filter.taps.size() / tap_multiple + 1) * tap_multiple;
    d_taps.resize(padded - d_filter.taps.size());
    d_taps.insert(d_taps.end(), d_filter.taps.begin(), d_filter.taps.end());
    for (antenna& one : d_antennas)
        one.input.resize(padded - 1 - d_filter.taps.size() / 2);
    set_offset(offset);
}

void channel_selector::set_offset(double offset)
{
    const double frequency = offset / d_sample_rate;
    if (std::isnan(frequency) || std::abs(frequency) > 0.5) {
        std::ostringstream message;
        message << "offset must be within half the sample rate, " << d_sample_rate / 2
                << " Hz, either side of 0, not " << offset;
        throw std::invalid_argument(message.str());
    }
    release(unfinished());

    d_shift = oscillator(-frequency);
    d_dc_tone = oscillator(-frequency * decimation());
    // Once the filter has stopped DC, its alias may be where a signal is.
    d_dc_passes = std::abs(frequency) < d_filter.stop_edge;
    for (antenna& one : d_antennas)
        one.dc = {};
}

void channel_selector::push(const sample* const* inputs, std::size_t length)
{
    const sample* phasors = d_shift.next(length);
    for (std::size_t k = 0; k < d_antennas.size(); ++k) {
        std::vector<sample>& input = d_antennas[k].input;
        input.resize(input.size() + length);
        sample* newest = input.data() + input.size() - length;
        copy_finite(inputs[k], length, newest);
        mix(newest, phasors, length);
    }
    filter();
}

void channel_selector::finish()
{
    for (antenna& one : d_antennas)
        one.input.resize(one.input.size() + d_filter.taps.size() / 2);
    filter();
    release(unfinished());
}

void channel_selector::filter()
{
    const std::size_t held = d_antennas.front().input.size();
    if (held < d_taps.size())
        return;
    const std::size_t count = (held - d_taps.size()) / decimation() + 1;
    for (antenna& one : d_antennas) {
        // Always the unaligned kernel: the aligned one may round otherwise.
        for (std::size_t m = 0; m < count; ++m)
            volk_32fc_32f_dot_prod_32fc_u(&one.output.emplace_back(), &one.input[m * decimation()],
                                          d_taps.data(), d_taps.size());
        one.input.erase(one.input.begin(),
                        one.input.begin() + static_cast<std::ptrdiff_t>(count * decimation()));
    }

    if (!d_remove_dc || !d_dc_passes)
        release(unfinished());
    while (unfinished() >= dc_remover::piece_length)
        release(dc_remover::piece_length);
}

void channel_selector::release(std::size_t length)
{
    if (d_remove_dc && d_dc_passes && length > 0) {
        const sample* tone = d_dc_tone.next(length);
        for (antenna& one : d_antennas)
            one.dc.remove(&one.output[d_ready], tone, length);
    }
    d_ready += length;
}

void channel_selector::pull(sample* const* outputs, std::size_t length)
{
    for (std::size_t k = 0; k < d_antennas.size(); ++k) {
        std::vector<sample>& output = d_antennas[k].output;
        std::copy_n(output.begin(), length, outputs[k]);
        output.erase(output.begin(), output.begin() + static_cast<std::ptrdiff_t>(length));
    }
    d_ready -= length;
}

} // namespace gr::bca::frontend
