// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/bounded.h"

#include "bca/range_estimate.h"
#include "kernels/planar.h"
#include "models/constant_envelope.h"

#include <algorithm>

namespace gr::bca {
namespace {

//! A column for each rail, padded for the range kernels.
Eigen::ArrayX2f rails_of(const waveform_view& z)
{
    Eigen::ArrayX2f rails(kernels::planar::padded(z.size()), 2);
    const auto* pairs = reinterpret_cast<const float*>(z.data());
    for (Index n = 0; n < z.size(); ++n) {
        rails(n, 0) = pairs[2 * n];
        rails(n, 1) = pairs[2 * n + 1];
    }
    rails.bottomRows(rails.rows() - z.size()).setZero();
    return rails;
}

class bounded_model final : public signal_model
{
public:
    explicit bounded_model(double alpha) : d_alpha(alpha) {}

    cleaned_signal clean(const waveform_view& z, std::int64_t start) const override
    {
        range_gradient box = measure_ranges(z, d_alpha);
        // Never quite zero, for a zero in the reference would mean that it is unknown there.
        cleaned_signal cleaned = extrinsic_reference(
            z, std::move(box.subgradient), (box.curvatures[0] + box.curvatures[1]) / 2 + 1e-3);
        cleaned.model = shared_from_this();
        // A box says nothing of what lies inside it. No signal is steadier than a constant
        // envelope, though, so that its ripple bounds the disturbance.
        const cleaned_signal envelope = constant_envelope()->clean(z, start);
        cleaned.disturbance = envelope.disturbance;
        cleaned.evidence = envelope.evidence;
        set_gain(cleaned, envelope.gain);
        return cleaned;
    }

    std::string name() const override { return "bounded"; }
    Index shortest_window() const override { return 256; }

private:
    double d_alpha;
};

} // namespace

range_gradient measure_ranges(const waveform_view& z, double alpha)
{
    Eigen::ArrayX2f rails = rails_of(z);
    const double count = count_samples(z);
    range_gradient result{};
    for (int rail = 0; rail < 2; ++rail) {
        float* values = rails.col(rail).data();
        const range_estimate estimate = estimate_range(values, rails.rows(), alpha);
        pull_range(values, rails.rows(), count, estimate, 1, 0, values);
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
    return result;
}

double best_alpha(const waveform_view& z)
{
    const Eigen::ArrayX2f rails = rails_of(z);
    const double count = std::max(count_samples(z), 1.0);
    Index wider = 0;
    const double rail_energy = rails.square().colwise().sum().maxCoeff(&wider);
    return choose_alpha(rails.col(wider).data(), rails.rows(), count, rail_energy / count);
}

model_ptr bounded(double alpha) { return std::make_shared<bounded_model>(alpha); }

} // namespace gr::bca
