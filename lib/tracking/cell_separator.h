// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/joint_diagonalisation.h"
#include "models/varying_power.h"

#include <array>
#include <optional>

namespace gr::bca {

//! Separates whitened signals by how their power varies over time and frequency, by their carriers
//! and by their cyclic prefixes.
class cell_separator
{
public:
    /*!
     * \param carriers a row for each signal's own carrier, or none
     * \param prefix_lags for each output; 0 without a prefix
     */
    cell_separator(waveforms signals, waveforms carriers, std::vector<int> prefix_lags);

    //! Moves the rows to the maximum of this window's likelihood times that of the earlier ones,
    //! whose curvature is `known`. That is cut where the window contradicts it.
    cell_sums climb(matrix& rows, Eigen::MatrixXd& known) const;

    //! Carriers leave local maxima. Returns a clearly higher one, if a fresh start finds it.
    std::optional<matrix> restart(const matrix& rows) const;

private:
    cell_sums measure(const matrix& rows) const;
    //! The negative log-likelihood of a value, up to a constant.
    double cost(const matrix& rows) const;

    waveforms d_signals;
    waveforms d_carriers;
    std::vector<int> d_prefix_lags;
    std::array<tiling, 2> d_tilings;
};

} // namespace gr::bca
