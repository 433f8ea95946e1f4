// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/sample_block.h"
#include "real/output.h"

#include <gnuradio/bca/settings.h>

namespace gr::bca::real {

struct solution {
    std::vector<output> outputs; //!< one for each whitened dimension
    double objective_value = 0;
};

//! Solves and rates one block, by bounded or by dependent component analysis.
class solver
{
public:
    //! The arguments must outlive it. The samples are centred, and have at least one row.
    solver(const matrix& whitened, const separator_settings& settings);

    //! Looks everywhere, within a bounded amount of work.
    solution search() const;
    //! Looks only near these rows, a square matrix.
    solution follow(const matrix& rows) const;

private:
    solution climb_from(bca::matrix weights, int first_octave) const;
    solution fit_box(const bca::matrix& start, bool warm) const;
    solution rate_components(const matrix& rows) const;
    solution refine(solution found, const matrix& warm_rows) const;

    const matrix& d_samples;
    const separator_settings& d_settings;
    sample_block d_block; //!< the same samples, as BCA's kernels take them
};

} // namespace gr::bca::real
