// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/emitter.h"
#include "sim/rayleigh.h"

namespace gr::bca::sim {

//! One transmitter and all its paths to the antennas.
class radio_link
{
public:
    //! The most samples in one call of transmit(); they stay in the first-level cache.
    static constexpr std::size_t max_length = 512;

    radio_link(const scene& description, int index);

    //! Takes its direct paths from a row-major channel matrix, and draws new echoes.
    void redirect(const std::vector<sample>& channel, std::uint64_t position);
    //! Brings the gains to this sample, and tells the first sample at which they no longer hold.
    std::uint64_t advance_to(std::uint64_t position);
    //! Adds the next samples to the antennas from `offset` on, and returns them as they were sent.
    const sample* transmit(sample* const* antennas, std::size_t offset, std::size_t length);

    void set_enabled(bool enabled) { d_emitter.set_enabled(enabled); }
    //! Zero while the transmitter is silent.
    sample direct_gain(int antenna) const;

private:
    struct path {
        int antenna;
        float amplitude;
        int first_lag; // of the kernel; negative where a fractional delay looks ahead
        std::vector<float> kernel;
        sample gain;
        std::uint64_t start;
    };

    void add_paths(const scene& description, const echo& route);
    void draw_gains(const std::vector<sample>& direct, std::uint64_t position);

    emitter d_emitter;
    schedule d_schedule; // as the antennas see it; the emitter runs ahead
    random_stream d_random;
    int d_index;
    int d_num_antennas;
    bool d_roams; // to a new direction after each burst
    bool d_on = false;

    std::vector<path> d_paths; // the direct ones first
    std::vector<fading_gain> d_fading;
    double d_doppler;
    std::uint64_t d_drawn_at = 0;
    std::uint64_t d_next_fade = 0;

    int d_lookahead = 0;
    int d_memory = 0;
    std::vector<sample> d_line; // what was sent, with d_memory samples before d_now
    std::size_t d_now = 0;
};

} // namespace gr::bca::sim
