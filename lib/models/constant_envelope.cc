// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/constant_envelope.h"

#include "kernels/symbols.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Of the limiter, in units of the signal's power: cubic near the signal, and linear for outliers.
constexpr double softness = 2;
// Pulse-shaped PSK, the steadiest signal that is not constant, has this ripple at a roll-off of
// 0.5.
constexpr double reliable_disturbance = 0.07;

class constant_envelope_model final : public signal_model
{
public:
    cleaned_signal clean(const waveform_view& z, std::int64_t /*start*/) const override
    {
        const double power = energy(z) / std::max(count_samples(z), 1.0);
        if (!(power > 0)) {
            return { { shared_from_this(), 0 }, waveform::Zero(z.size()) };
        }
        waveform limited(z.size());
        const kernels::modulus_sums sums = kernels::limit(
            z.data(), z.size(), static_cast<float>(softness * power), limited.data());
        cleaned_signal cleaned =
            extrinsic_reference(z, std::move(limited), sums.derivative / sums.count);
        cleaned.model = shared_from_this();

        // The M2M4 estimate, or its limit where the moments' rounding would hide the ripple.
        const double wanted =
            std::sqrt(std::max(2 - sums.fourth / (sums.count * power * power), 0.0));
        cleaned.disturbance = cleaned.misfit < 0.01 ? cleaned.misfit / 2
                                                    : std::min(1 / wanted - 1, unknown_disturbance);
        cleaned.reliable = cleaned.disturbance < reliable_disturbance;
        set_gain(cleaned,
                 std::sqrt(power / (1 + std::min(cleaned.disturbance, reliable_disturbance))));
        return cleaned;
    }

    std::string name() const override { return "constant envelope"; }
};

} // namespace

model_ptr constant_envelope()
{
    static const model_ptr model = std::make_shared<constant_envelope_model>();
    return model;
}

} // namespace gr::bca
