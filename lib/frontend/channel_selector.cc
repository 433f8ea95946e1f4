// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/channel_selector.h"

#include <volk/volk.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace gr::bca::frontend {
namespace {

//! VOLK's widest dot product takes 32 complex samples a step, and the rest one by one.
constexpr std::size_t tap_multiple = 32;

} // namespace

channel_selector::channel_selector(
    int num_inputs, double sample_rate, double offset, double bandwidth, bool remove_dc)
    : d_filter(design_channel_filter(sample_rate, bandwidth)), d_sample_rate(sample_rate),
      d_remove_dc(remove_dc), d_antennas(num_inputs)
{
    const std::size_t padded = (d_filter.taps.size() / tap_multiple + 1) * tap_multiple;
    d_real_taps.resize(2 * padded);
    d_imag_taps.resize(2 * padded);
    for (antenna& one : d_antennas)
        one.input.resize(padded - 1 - d_filter.taps.size() / 2);
    set_offset(offset);
}

std::uint64_t channel_selector::set_offset(double offset)
{
    const double frequency = offset / d_sample_rate;
    if (std::isnan(frequency) || std::abs(frequency) > 0.5) {
        std::ostringstream message;
        message << "offset must be within half the sample rate, " << d_sample_rate / 2
                << " Hz, either side of 0, not " << offset;
        throw std::invalid_argument(message.str());
    }
    release(unfinished());

    const std::size_t padding = num_taps() - d_filter.taps.size();
    const double centre = static_cast<double>(d_filter.taps.size() - 1) / 2;
    for (std::size_t k = 0; k < d_filter.taps.size(); ++k) {
        const double angle = -2 * M_PI * frequency * (static_cast<double>(k) - centre);
        const sample tap = d_filter.taps[k] * sample(std::polar(1.0, angle));
        const std::size_t place = 2 * (padding + k);
        d_real_taps[place] = d_imag_taps[place + 1] = tap.real();
        d_real_taps[place + 1] = -tap.imag();
        d_imag_taps[place] = tap.imag();
    }
    d_oscillator_step = std::polar(1.0, -2 * M_PI * frequency * decimation());
    // Before the shift, DC is still at 0 Hz. If the filter has stopped it, a signal may be there.
    d_dc_passes = std::abs(frequency) < d_filter.stop_edge;
    for (antenna& one : d_antennas)
        one.dc = {};
    return d_filtered;
}

void channel_selector::push(const sample* const* inputs, std::size_t length)
{
    for (std::size_t k = 0; k < d_antennas.size(); ++k) {
        std::vector<sample>& input = d_antennas[k].input;
        input.resize(input.size() + length);
        copy_finite(inputs[k], length, input.data() + input.size() - length);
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
    if (held < num_taps())
        return;
    const std::size_t count = (held - num_taps()) / decimation() + 1;
    const auto rails = static_cast<unsigned>(d_real_taps.size());
    for (antenna& one : d_antennas) {
        for (std::size_t m = 0; m < count; ++m) {
            // Two real products run faster than VOLK's complex one. Always the unaligned kernel:
            // the aligned one may round otherwise.
            const auto* window = reinterpret_cast<const float*>(&one.input[m * decimation()]);
            float real = 0;
            float imag = 0;
            volk_32f_x2_dot_prod_32f_u(&real, window, d_real_taps.data(), rails);
            volk_32f_x2_dot_prod_32f_u(&imag, window, d_imag_taps.data(), rails);
            one.output.emplace_back(real, imag);
        }
        one.input.erase(one.input.begin(),
                        one.input.begin() + static_cast<std::ptrdiff_t>(count * decimation()));
    }
    d_filtered += count;

    if (!d_remove_dc || !d_dc_passes)
        release(unfinished());
    while (unfinished() >= dc_remover::piece_length)
        release(dc_remover::piece_length);
}

void channel_selector::release(std::size_t length)
{
    if (d_remove_dc && d_dc_passes && length > 0)
        for (antenna& one : d_antennas)
            one.dc.remove(&one.output[d_ready], length);
    for (const std::size_t end = d_ready + length; d_ready < end; ++d_ready) {
        for (antenna& one : d_antennas)
            one.output[d_ready] *= sample(d_oscillator);
        d_oscillator *= d_oscillator_step;
    }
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
