// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/radio_link.h"

#include <algorithm>

namespace gr::bca::sim {
namespace {

//! Of the windowed sinc for fractional delays, which is true over the inner 80 % of the band.
constexpr int sinc_half_length = 12;
//! A fading gain is held while it turns by this many radians, an error more than 60 dB down.
constexpr double fade_step = 1e-3;
//! Keeps the hold of a nearly still channel within an integer.
constexpr double longest_hold = 1e9;

std::vector<float> fractional_delay_kernel(double fraction)
{
    std::vector<float> kernel;
    for (int lag = 1 - sinc_half_length; lag <= sinc_half_length; ++lag) {
        const double angle = M_PI * (lag - fraction);
        const double hann = (1 + std::cos(angle / sinc_half_length)) / 2;
        kernel.push_back(static_cast<float>(hann * std::sin(angle) / angle));
    }
    return kernel;
}

void add_scaled(sample* sum, const sample* input, sample gain, std::size_t length)
{
    for (std::size_t n = 0; n < length; ++n)
        sum[n] += times(gain, input[n]);
}

} // namespace

radio_link::radio_link(const scene& description, int index)
    : d_emitter(description, index), d_schedule(description, index),
      d_random(description.seed, purpose::LINK, index), d_index(index),
      d_num_antennas(description.num_antennas),
      d_roams(description.transmitters[index].bursts.length > 0 &&
              !description.transmitters[index].bursts.keep_channel),
      d_doppler(description.doppler)
{
    add_paths(description, { 0, 0 });
    for (const echo& route : description.echoes)
        add_paths(description, route);
    // Twice the memory, so that moving it to the front costs less than a copy of each sample.
    d_line.resize(2 * static_cast<std::size_t>(d_memory + d_lookahead) + max_length);
    d_now = d_memory;
    d_emitter.generate(&d_line[d_now], d_lookahead);
}

void radio_link::add_paths(const scene& description, const echo& route)
{
    const auto amplitude = static_cast<float>(
        amplitude_from_db(description.transmitters[d_index].power_db + route.power_db));
    for (int antenna = 0; antenna < d_num_antennas; ++antenna) {
        const auto& late = description.antenna_delays;
        const double delay = route.delay + (late.empty() ? 0 : late[antenna]);
        path added{ antenna, amplitude, static_cast<int>(delay), { 1 }, 0, route.start };
        if (const double fraction = delay - added.first_lag; fraction > 0) {
            added.kernel = fractional_delay_kernel(fraction);
            added.first_lag += 1 - sinc_half_length;
        }
        d_lookahead = std::max(d_lookahead, -added.first_lag);
        d_memory = std::max(d_memory, added.first_lag + static_cast<int>(added.kernel.size()) - 1);
        d_paths.push_back(std::move(added));
    }
}

void radio_link::redirect(const std::vector<sample>& channel, std::uint64_t position)
{
    const std::size_t columns = channel.size() / d_num_antennas;
    std::vector<sample> direct(d_num_antennas);
    for (std::size_t antenna = 0; antenna < direct.size(); ++antenna)
        direct[antenna] = channel[antenna * columns + d_index];
    draw_gains(direct, position);
}

void radio_link::draw_gains(const std::vector<sample>& direct, std::uint64_t position)
{
    d_fading.clear();
    for (std::size_t k = 0; k < d_paths.size(); ++k) {
        const sample gain = k < direct.size() ? direct[k] : sample(d_random.complex_normal());
        d_fading.emplace_back(gain, d_doppler, d_random);
    }
    d_drawn_at = d_next_fade = position;
}

std::uint64_t radio_link::advance_to(std::uint64_t position)
{
    if (d_schedule.advance_to(position) && d_roams)
        draw_gains({}, position);
    d_on = d_schedule.is_on(position);
    if (position >= d_next_fade) {
        const double hold = d_doppler > 0 ? fade_step / (two_pi * d_doppler) : longest_hold;
        d_next_fade = position + static_cast<std::uint64_t>(std::clamp(hold, 1.0, longest_hold));
        const auto age = static_cast<double>(position - d_drawn_at);
        for (std::size_t k = 0; k < d_paths.size(); ++k) {
            path& route = d_paths[k];
            if (position >= route.start)
                route.gain = route.amplitude * d_fading[k].at(age);
            else
                d_next_fade = std::min(d_next_fade, route.start);
        }
    }
    return std::min(d_next_fade, d_schedule.next_edge(position));
}

const sample* radio_link::transmit(sample* const* antennas, std::size_t offset, std::size_t length)
{
    if (d_now + d_lookahead + length > d_line.size()) {
        const sample* oldest = d_line.data() + d_now - d_memory;
        std::copy(oldest, oldest + d_memory + d_lookahead, d_line.data());
        d_now = d_memory;
    }
    sample* sent = &d_line[d_now];
    d_emitter.generate(sent + d_lookahead, length);
    for (const path& route : d_paths) {
        const sample* delayed = sent - route.first_lag;
        for (std::size_t k = 0; k < route.kernel.size(); ++k)
            add_scaled(antennas[route.antenna] + offset, delayed - k, route.gain * route.kernel[k],
                       length);
    }
    d_now += length;
    return sent;
}

sample radio_link::direct_gain(int antenna) const
{
    return d_on && d_emitter.enabled() ? d_paths[antenna].gain : sample();
}

} // namespace gr::bca::sim
