// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/carrier_motion.h"

#include "estimation/carriers.h"
#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "tracking/noise_like.h"

namespace gr::bca {

void hold_carriers_still(channel_fit& fit,
                         const std::vector<double>& frequencies,
                         const window& samples)
{
    const std::vector<matrix> motion =
        fit_carrier_motion(fit.residual, frequencies, highest_degree);
    if (motion.empty()) {
        return;
    }
    const matrix beams =
        cholesky(loaded(motion[0].adjoint() * motion[0], 1e-6)).divide(motion[0]).adjoint();
    const time_axis axis{ samples.middle(), static_cast<double>(samples.length()) / 2 };
    const Eigen::ArrayXf time = axis.over(samples.start, samples.length());
    waveforms signals = combine(beams, fit.residual);
    channel& turn = fit.state.noise_motion;
    turn = { {}, { matrix::Identity(beams.cols(), beams.cols()) }, axis };
    for (std::size_t power = 1; power < motion.size(); ++power) {
        weigh(signals, time);
        fit.residual -= combine(motion[power], signals);
        turn.terms.push_back(times(motion[power], beams));
    }
}

int count_moving_carriers(const channel_fit& fit, const window& samples)
{
    const carrier_fit carriers = fit_carriers(fit.residual);
    const double share = 1 - carriers.sidebands.abs2().sum() / fit.residual.abs2().sum();
    if (!(share > estimate::steady_carrier_share)) {
        return 0;
    }
    // Motion splits a line.
    const std::vector<double> frequencies = resolvable(carriers.frequencies, samples.length());
    channel_fit still = fit;
    still.state.noise_motion = {};
    hold_carriers_still(still, frequencies, samples);
    if (still.state.noise_motion.degree() == 0) {
        return 0;
    }

    // Two whose carriers beat slowly look like one that moves, but their sidebands stay in place.
    still.state = fit.state;
    still.residual = fit_carriers(still.residual).sidebands;
    still.state.noise = { precise_gram(still.residual) / fit.count };
    const auto cost = [&](const matrix& covariance) {
        return fit.count * cholesky(loaded(covariance, 1e-9)).log_determinant();
    };
    const double gain =
        cost(precise_gram(carriers.sidebands) / fit.count) - cost(still.state.noise[0]);
    const auto lines = static_cast<int>(frequencies.size());
    return gain > chance_gain(1, harmful_alarm) && count_noise_like(still, false) <= lines ? lines
                                                                                           : 0;
}

} // namespace gr::bca
