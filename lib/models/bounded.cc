// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/bounded.h"

#include "bca/range_estimate.h"
#include "kernels/planar.h"
#include "models/constant_envelope.h"

#include <algorithm>

namespace gr::bca {
namespace {

//! A column for each rail, padded for the range kernels.
void split_rails(const waveform_view& z, Eigen::ArrayX2f& rails)
{
    rails.resize(static_cast<Index>(kernels::planar::padded(z.size())), 2);
    const auto* pairs = reinterpret_cast<const float*>(z.data());
    for (Index n = 0; n < z.size(); ++n) {
        rails(n, 0) = pairs[2 * n];
        rails(n, 1) = pairs[2 * n + 1];
    }
    rails.bottomRows(rails.rows() - z.size()).setZero();
}

class bounded_model final : public signal_model
{
public:
    cleaned_signal clean(const waveform_view& z, std::int64_t start) const override
    {
        cleaned_signal cleaned = constant_envelope()->clean(z, start);
        range_gradient box;
        measure_ranges(z, best_alpha(z), box);
        // Never quite zero, for a zero in the reference would mean that it is unknown there.
        const double curvature = (box.curvatures[0] + box.curvatures[1]) / 2 + 1e-3;
        cleaned_signal faces = extrinsic_reference(z, std::move(box.subgradient), curvature);
        // While the faces are blurred, the envelope says more. It also bounds the interference, of
        // which a box says nothing: no signal is steadier than a constant envelope.
        if (faces.misfit < cleaned.misfit && z.size() >= shortest_window() / 2) {
            set_gain(faces, cleaned.gain);
            cleaned.reference = std::move(faces.reference);
            cleaned.misfit = faces.misfit;
        }
        cleaned.model = shared_from_this();
        cleaned.reliable = false;
        return cleaned;
    }

    std::string name() const override { return "bounded"; }
    Index shortest_window() const override { return 256; }
};

} // namespace

void measure_ranges(const waveform_view& z, double alpha, range_gradient& result)
{
    Eigen::ArrayX2f& rails = result.rails;
    split_rails(z, rails);
    const double count = count_samples(z);
    result.ranges = result.curvatures = {};
    for (int rail = 0; rail < 2; ++rail) {
        float* values = rails.col(rail).data();
        const range_estimate estimate = estimate_range(values, rails.rows(), alpha);
        score_range(values, rails.rows(), count, estimate, 1, 0, values);
        if (estimate.valid()) {
            result.ranges[rail] = estimate.range();
            result.curvatures[rail] = std::max(estimate.density - estimate.density_deviation, 0.0) *
                                      (1 / estimate.upper_count + 1 / estimate.lower_count) / 2;
        }
    }
    result.subgradient.resize(z.size());
    auto* pairs = reinterpret_cast<float*>(result.subgradient.data());
    for (Index n = 0; n < z.size(); ++n) {
        pairs[2 * n] = rails(n, 0);
        pairs[2 * n + 1] = rails(n, 1);
    }
}

double best_alpha(const waveform_view& z)
{
    Eigen::ArrayX2f rails;
    split_rails(z, rails);
    const double count = std::max(count_samples(z), 1.0);
    Index wider = 0;
    const double rail_energy = rails.square().colwise().sum().maxCoeff(&wider);
    return choose_alpha(rails.col(wider).data(), rails.rows(), count, rail_energy / count);
}

model_ptr bounded() { return std::make_shared<bounded_model>(); }

} // namespace gr::bca
