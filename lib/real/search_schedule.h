// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "real/solver.h"

namespace gr::bca::real {

//! Decides in which blocks following is enough. A search costs up to ten blocks of following.
class search_schedule
{
public:
    //! `warm_rows` are the last block's outputs in this one's whitened space, or empty.
    solution solve(const solver& block, const matrix& warm_rows);

private:
    solution follow_or_search(const solver& block, const matrix& warm_rows);

    int d_interval = 1;    //!< doubles with each search while nothing changes
    int d_blocks_left = 1; //!< of that interval
    int d_locked = 0;      //!< outputs in the last block
    int d_non_gaussian = 0;
    double d_inverse_sinr = 0; //!< of its worst bounded output
};

} // namespace gr::bca::real
