// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/follower.h"

namespace gr::bca {

//! One block reduced to its signal subspace and whitened, where searches look for rows.
class search_space
{
public:
    //! The settings must outlive it.
    explicit search_space(const separator_settings& settings)
        : d_settings(settings), d_follower(settings)
    {
    }

    //! The block must outlive the calls that follow.
    void prepare(observation& block, const array_survey& survey);

    observation& block() const { return *d_block; }
    const array_survey& survey() const { return d_survey; }
    int rank() const { return d_survey.rank; }
    const sample_block& whitened() const { return d_whitened; }
    //! The rows that turn the inputs into whitened().
    const matrix& whitening() const { return d_whitening; }

    //! The unit rows on whitened() whose outputs are nearest to those of these rows on the inputs.
    matrix whiten(const matrix& rows) const;

    //! Tracks that have settled from these rows on the inputs.
    ensemble assemble(const matrix& rows);
    //! Whether two of the tracks last assembled carry one signal.
    bool found_copies() const { return d_follower.found_copies(); }

private:
    const separator_settings& d_settings;
    follower d_follower;
    observation* d_block = nullptr;
    array_survey d_survey;
    matrix d_whitening;
    sample_block d_whitened;
};

} // namespace gr::bca
