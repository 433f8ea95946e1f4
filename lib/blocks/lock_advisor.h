// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/separator.h>

#include <array>
#include <cstddef>
#include <optional>
#include <string>

namespace gr::bca {

//! Watches the reports, and explains each obstacle once when it has lasted.
class lock_advisor
{
public:
    struct advice {
        std::string text;
        bool is_trouble; //!< waiting for a first signal is none
    };

    //! `fixed_taps`: the user has set a length where the filter could find its own.
    lock_advisor(int block_length, bool fixed_taps);

    //! Call for every block, in order. Returns a sentence for the log, seldom.
    std::optional<advice> observe(const block_report& report);

private:
    static constexpr std::size_t num_obstacles = static_cast<std::size_t>(obstacle::ECHOES) + 1;

    //! Counts of samples in the stretch that is being watched.
    struct tally {
        std::size_t all = 0;
        std::size_t troubled = 0;
        std::array<std::size_t, num_obstacles> blamed_on{};
    };

    bool is_troubled(const block_report& report);
    std::string explain(obstacle cause) const;

    std::size_t d_patience;
    bool d_fixed_taps;
    bool d_has_locked = false;
    tally d_tally;
    std::array<bool, num_obstacles> d_explained{};
};

} // namespace gr::bca
