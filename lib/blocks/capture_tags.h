// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/block_log.h"
#include "capture/recording.h"

#include <gnuradio/tags.h>

// A recording's metadata as stream tags, and back.
namespace gr::bca {

//! Gives the tags for each of a recording's segments in turn.
class segment_tagger
{
public:
    //! Their offsets are left 0. Segment 0 may come again, for a repeat.
    std::vector<tag_t> tags(const capture::recording& source, std::size_t index);

private:
    std::optional<capture::timestamp> d_time;
    bool d_calibrating = false;
};

//! What the tags on one sample say. Those with values of the wrong kind are ignored.
struct tag_facts {
    void add(const tag_t& tag);

    /*!
     * The segment that starts at this sample, if the tags tell of a gap or a change.
     * \param sample_rate that holds from here on, if known
     */
    std::optional<capture::segment> segment_after(const capture::segment& last,
                                                  std::uint64_t position,
                                                  std::optional<double> sample_rate) const;

    //! Nothing unless a separator's block starts here.
    std::optional<capture::verdict> verdict() const;

    std::optional<double> rate;
    std::optional<double> frequency;
    std::optional<capture::timestamp> time;
    std::optional<double> gap;
    std::optional<bool> calibration;
    std::optional<double> sinr_db;
    bool locked = false;
    bool new_source = false;
};

} // namespace gr::bca
