// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/search_space.h"

#include "tracking/block_solver.h"

#include <algorithm>

namespace gr::bca {

void search_space::prepare(observation& block, const array_survey& survey)
{
    d_block = &block;
    d_survey = survey;
    d_whitening = d_survey.whitening_rows(rank(), block.moments());
    block.mix(d_whitening, d_whitened);
}

matrix search_space::whiten(const matrix& rows) const
{
    return times_adjoint(times(rows, d_block->moments()), d_whitening).rowwise().normalized();
}

ensemble search_space::assemble(const matrix& rows)
{
    ensemble state;
    state.tracks.resize(rows.rows());
    state.rows = state.own_rows = rows;
    state.trend.setZero(rows.rows(), rows.cols());
    state.moments = d_block->moments();
    state.remembered = d_block->count();
    state.whitener.set(state.moments);
    state.rank = std::max(state.size(), d_settings.taps > 1 ? rank() : 0);
    state.noise.reset(d_survey, state.rank);
    if (state.rank < d_block->inputs()) {
        state.spare_level = d_survey.covariance.values(d_block->inputs() - state.rank - 1);
    }
    if (state.size() > 0) {
        d_follower.settle(state, *d_block,
                          uses_block_solver(d_settings) ? follower::task::assess
                                                        : follower::task::refine);
    }
    return state;
}

} // namespace gr::bca
