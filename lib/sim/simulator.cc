// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/radio_link.h"
#include "sim/receiver.h"

#include <gnuradio/bca/simulator.h>

#include <algorithm>
#include <stdexcept>

namespace gr::bca::sim {

struct simulator::state {
    scene description;
    random_stream random;
    std::vector<radio_link> links;
    std::vector<receiver> receivers;
    std::uint64_t position = 0;
    std::size_t next_jump = 0;

    explicit state(const scene& given) : description(given), random(given.seed, purpose::MATRIX)
    {
        validate(description);
        for (int index = 0; index < static_cast<int>(description.transmitters.size()); ++index)
            links.emplace_back(description, index);
        for (int antenna = 0; antenna < description.num_antennas; ++antenna)
            receivers.emplace_back(description, antenna);
        redirect(description.channel.empty() ? draw_channel() : description.channel);
        advance();
    }

    std::vector<sample> draw_channel()
    {
        return rayleigh_matrix(description.num_antennas, static_cast<int>(links.size()),
                               description.max_condition, random);
    }

    void redirect(const std::vector<sample>& channel)
    {
        for (radio_link& one : links)
            one.redirect(channel, position);
    }

    //! Applies what happens at this sample, and tells for how many samples nothing else does.
    std::size_t advance()
    {
        const auto& jumps = description.jumps;
        for (; next_jump < jumps.size() && jumps[next_jump] <= position; ++next_jump)
            redirect(draw_channel());
        std::uint64_t end = position + radio_link::max_length;
        if (next_jump < jumps.size())
            end = std::min(end, jumps[next_jump]);
        for (radio_link& one : links)
            end = std::min(end, one.advance_to(position));
        return end - position;
    }
};

simulator::simulator(const scene& description) : d_state(std::make_unique<state>(description)) {}

simulator::~simulator() = default;

void simulator::generate(sample* const* antennas, sample* const* truth, std::size_t length)
{
    const double noise = noise_power();
    auto& receivers = d_state->receivers;
    for (std::size_t done = 0; done < length;) {
        const std::size_t run = std::min(length - done, d_state->advance());
        for (std::size_t antenna = 0; antenna < receivers.size(); ++antenna)
            std::fill_n(antennas[antenna] + done, run, sample());
        for (std::size_t index = 0; index < d_state->links.size(); ++index) {
            const sample* sent = d_state->links[index].transmit(antennas, done, run);
            if (truth != nullptr)
                std::copy_n(sent, run, truth[index] + done);
        }
        for (std::size_t antenna = 0; antenna < receivers.size(); ++antenna)
            receivers[antenna].impair(antennas[antenna] + done, run, noise);
        done += run;
        d_state->position += run;
    }
}

void simulator::set_snr_db(double snr_db)
{
    scene changed = d_state->description;
    changed.snr_db = snr_db;
    validate(changed);
    d_state->description.snr_db = snr_db;
}

void simulator::set_enabled(int transmitter, bool enabled)
{
    const auto count = static_cast<int>(d_state->links.size());
    if (transmitter < 0 || transmitter >= count)
        throw std::invalid_argument("transmitter must be from 0 to " + std::to_string(count - 1) +
                                    ", not " + std::to_string(transmitter));
    d_state->links[transmitter].set_enabled(enabled);
}

const scene& simulator::description() const { return d_state->description; }

std::uint64_t simulator::position() const { return d_state->position; }

double simulator::noise_power() const { return std::pow(10.0, -d_state->description.snr_db / 10); }

std::vector<sample> simulator::channel() const
{
    std::vector<sample> gains;
    for (int antenna = 0; antenna < d_state->description.num_antennas; ++antenna)
        for (const radio_link& one : d_state->links)
            gains.push_back(one.direct_gain(antenna));
    return gains;
}

} // namespace gr::bca::sim
