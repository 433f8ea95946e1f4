// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// One block of real samples, solved and rated by bounded or by dependent component analysis.

#include "bca/faces.h"
#include "bca/sample_block.h"
#include "estimation/source_model.h"

#include <gnuradio/bca/settings.h>

#include <vector>

namespace gr::bca {

struct real_output {
    Eigen::VectorXd direction; //!< a unit vector in the whitened space
    double disturbance = unknown_disturbance;
    double independent_samples = 0;
    double smoothness = 0; //!< the correlation of neighbouring samples
    face_reading faces;
    double alpha = 0;
    bool bounded = false;  //!< its faces prove it to be one source
    bool isolated = false; //!< its contrast shows it to be free of the others
    bool unmixed =
        false; //!< the same, on evidence that is enough to keep a lock but not to gain one
    bool evident = false; //!< not Gaussian

    bool locked() const { return bounded || isolated; }
};

struct real_solution {
    std::vector<real_output> outputs; //!< one for each whitened dimension
    double objective_value = 0;

    int locked_count() const;
    int evident_count() const;
};

class real_solver
{
public:
    //! The arguments must outlive it. The block has at least one row.
    real_solver(const sample_block& whitened, const separator_settings& settings);

    //! Looks everywhere, within a bounded amount of work.
    real_solution search() const;
    //! Looks only near these rows, a square matrix.
    real_solution follow(const Eigen::MatrixXd& rows) const;

private:
    real_solution climb_from(matrix weights, int first_octave) const;
    real_solution fit_box(const matrix& start, bool warm) const;
    real_solution rate_components(const Eigen::MatrixXd& rows) const;
    real_output rate(const Eigen::VectorXd& direction) const;
    void sharpen(real_solution& solution, const Eigen::MatrixXd& warm_rows) const;

    const sample_block& d_block;
    const separator_settings& d_settings;
    Eigen::MatrixXd d_samples; //!< those of the block that are kept
};

} // namespace gr::bca
