// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/soft_ascent.h"
#include "tracking/search_space.h"

#include <optional>

namespace gr::bca {

/*!
 * Acquisition with several taps, where each transmitter fills a direction for each of its delays.
 *
 * It finds one transmitter at a time, moves it to the fixed delay, and takes all its delays out of
 * the space in which the next is sought, so that none comes out twice.
 */
class tap_search
{
public:
    //! Both must outlive it.
    tap_search(const separator_settings& settings, search_space& space)
        : d_settings(settings), d_space(space)
    {
    }

    //! Searches the prepared space, starting from those tracks of `known` that are still there.
    ensemble run(const ensemble& known);

private:
    std::optional<ensemble> find_next(const matrix& known_rows, int& next_known);
    ensemble climb(const matrix& start);
    matrix fresh_start(int attempt) const;
    ensemble at_fixed_delay(ensemble found);
    bool is_new(const ensemble& found);
    void take_out(const matrix& row);

    const separator_settings& d_settings;
    search_space& d_space;
    soft_ascent d_ascent;
    matrix d_rows;       //!< found so far
    matrix d_basis;      //!< of what they leave of the whitened space, as orthonormal rows
    sample_block d_rest; //!< the samples in that basis
    sample_block d_excerpt;
    kernels::planar d_outputs;
    kernels::planar d_delayed;
};

} // namespace gr::bca
