// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

#include <cstdint>
#include <map>
#include <optional>

namespace gr::bca::frontend {

/*!
 * \brief Measures the offsets between streams at their start, and again when one may have slipped.
 *
 * An antenna that slips no longer hears what the others hear at the same instant, so the power
 * that it does not share with them rises. Watching that is cheap, and only says when to call
 * find_offsets(), which alone decides.
 */
class offset_tracker
{
public:
    offset_tracker(int num_antennas, int max_offset);

    //! How many more samples complete the present stretch.
    std::size_t wanted() const { return d_length - d_stretch.front().size(); }

    /*!
     * Takes up to wanted() samples of each antenna. At the end of a stretch, gives by how much each
     * antenna is late in it. The caller removes that from the samples that follow.
     */
    std::optional<std::vector<int>> add(const std::vector<const sample*>& antennas,
                                        std::size_t count);

    //! The offsets in the present stretch, for streams that end within it.
    std::vector<int> offsets_so_far() const;

private:
    std::optional<std::vector<int>> judge();
    bool can_afford(std::size_t length) const;
    void pay_for(std::size_t length);
    void note_in_step(const std::vector<double>& unshared);

    int d_max_offset;
    stretch d_stretch;
    std::size_t d_length;         // that the stretch is to reach
    std::uint64_t d_position = 0; // of the next sample
    std::uint64_t d_stretches = 0;
    //! For each length of stretch, the position by which its searches so far are paid for.
    std::map<std::size_t, std::uint64_t> d_paid_at;

    // A stretch with a slip inside passes for in step, so what it shows waits for the next verdict.
    std::vector<double> d_usual_power, d_pending_power; // unshared
    int d_delay_spread = 0, d_pending_spread = 0;
};

} // namespace gr::bca::frontend
