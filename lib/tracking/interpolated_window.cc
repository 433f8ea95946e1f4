// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/interpolated_window.h"

#include "estimation/linear_algebra.h"

namespace gr::bca {
namespace {

// Neighbours on each side. At two samples a symbol they leave -15 dB.
constexpr int reach = 4;
// Of a sample's power. Spread over a pulse, that turns no decision of 16-QAM.
constexpr double largest_error = 0.1;

//! The weights of a sample's neighbours, the latest first; empty if they predict it poorly.
matrix design_predictor(const waveforms& signals, const Eigen::ArrayXf& flags)
{
    const Index inside = signals.rows() - 2 * Index{ reach };
    const Eigen::ArrayXf used = erode(flags, reach).segment(reach, inside);
    matrix products = matrix::Zero(2 * reach + 1, 2 * reach + 1);
    for (const auto& signal : signals.colwise()) {
        products +=
            gram(signal_set(waveform_view(signal)).part(reach, inside).delays(-reach, reach), used);
    }
    // The inverse's middle row gives the error of the prediction, and its middle entry the power.
    const matrix row = cholesky(loaded(products, 1e-6)).inverse().row(reach);
    const bool is_good = largest_error * (row(0, reach) * products(reach, reach)).real() > 1 &&
                         used.sum() > 8 * static_cast<float>(products.rows());
    return is_good ? matrix(-row / row(0, reach)) : matrix();
}

} // namespace

interpolated_window::interpolated_window(const window& original, const column_vector& dc)
    : d_original(original)
{
    const window stored =
        original.part(original.start - longest_reach, original.end() + longest_reach);
    d_antennas = stored.centred(dc);
    d_flags = stored.kept();
    const matrix predictor = design_predictor(d_antennas, d_flags);
    for (Index n = reach; predictor.size() > 0 && n + reach < stored.length(); ++n) {
        if (d_flags(n) == 0 && d_flags.segment(n - reach, 2 * reach + 1).sum() == 2 * reach) {
            d_antennas.row(n) =
                combine(predictor.rowwise().reverse(),
                        waveforms(d_antennas.middleRows(n - reach, 2 * reach + 1).transpose()))
                    .transpose();
            d_flags(n) = 1;
        }
    }
    d_antennas.rowwise() += dc.transpose().cast<sample>().array();
}

window interpolated_window::samples() const
{
    return { signal_set(d_antennas).part(longest_reach, d_original.length()),
             d_flags.data() + longest_reach, d_original.start, d_original.was_clipped };
}

} // namespace gr::bca
