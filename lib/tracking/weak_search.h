// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/soft_ascent.h"
#include "tracking/search_space.h"

namespace gr::bca {

/*!
 * Finds transmitters that the joint search misses when noise, and not the others, limits them.
 *
 * Their best rows are then far from orthogonal, and there can be more of them than directions
 * that stand out from the noise. Each is still a local maximum of the objective for one output.
 */
class weak_search
{
public:
    //! Both must outlive it.
    weak_search(const separator_settings& settings, search_space& space)
        : d_settings(settings), d_space(space)
    {
    }

    bool applies(const ensemble& found) const;

    //! Rows on the inputs: the best distinct maxima, from the rows found and from random ones.
    matrix run(const ensemble& found);

private:
    const separator_settings& d_settings;
    search_space& d_space;
    soft_ascent d_ascent;
    sample_block d_excerpt;
};

} // namespace gr::bca
