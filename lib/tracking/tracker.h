// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/impulses.h"
#include "tracking/backoff.h"
#include "tracking/ports.h"
#include "tracking/real_follower.h"
#include "tracking/search.h"
#include "tracking/skimmer.h"
#include "tracking/tap_search.h"

namespace gr::bca {

//! Decides for each stretch of input whether to follow, hold or search, and keeps the result.
class tracker
{
public:
    //! The settings must outlive it.
    explicit tracker(const separator_settings& settings);

    //! Takes a whole block the short way (see skimmer.h), and returns an output for each track. If
    //! that does not apply it returns null, and nothing has changed but `block`.
    const kernels::planar*
    skim(const sample* const* inputs, std::size_t length, observation& block);
    //! Learns from a stretch if that needs no search. If not, nothing has changed.
    bool follow(observation& block);
    //! Searches a stretch that could not be followed.
    void acquire(observation& block);
    //! Moves past the stretch, once it has been separated.
    void advance(std::size_t samples);

    void shorten_memory();

    const ensemble& state() const { return d_state; }
    port_map& ports() { return d_ports; }
    const port_map& ports() const { return d_ports; }
    //! False if the last stretch held no usable sample.
    bool heard() const { return d_heard; }

private:
    bool too_short(const observation& block) const;
    void follow_real(observation& block);
    verdict try_following(observation& block, bool review);
    ensemble run_search(observation& block, const ensemble& known);
    void search_again(observation& block);
    void adopt(ensemble found);

    const separator_settings& d_settings;
    follower d_follower;
    skimmer d_skimmer;
    search_space d_space;
    search d_search;
    real_follower d_real_follower;
    tap_search d_tap_search;
    impulse_screen d_screen;
    port_map d_ports;
    ensemble d_state;
    ensemble d_trial;
    backoff d_review;
    backoff d_retry;
    double d_noise_level = 0; //!< when a direction was last spare
    int d_wary_blocks = 0;    //!< left to screen for impulses before anything looks wrong
    bool d_started = false;
    bool d_heard = false;
};

} // namespace gr::bca
