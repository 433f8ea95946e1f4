// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/constant_envelope.h"

#include "estimation/work.h"
#include "kernels/symbols.h"

#include <Eigen/LU>

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Of the limiter, in units of the signal's power: cubic near the signal, and linear for outliers.
constexpr double softness = 2;
// Pulse-shaped PSK, the steadiest signal that is not constant, has this ripple at a roll-off of
// 0.5.
constexpr double reliable_inverse_sinr = 0.07;

//! The gains that take a slow fade out of z; none unless there clearly is one.
Eigen::ArrayXf levelling_gains(const waveform_view& z, double misfit)
{
    constexpr int chunks = 12;
    constexpr int terms = 4; // a cubic, as a moving channel is
    const Index chunk = z.size() / chunks;
    Eigen::Matrix<double, chunks, 1> powers;
    Eigen::Matrix<double, chunks, terms> basis;
    for (int k = 0; k < chunks; ++k) {
        const auto part = z.segment(k * chunk, chunk);
        const double time =
            static_cast<double>((2 * k + 1) * chunk) / static_cast<double>(z.size()) - 1;
        powers(k) = energy(part) / count_samples(part);
        basis.row(k) << 1, time, time * time, time * time * time;
    }
    powers /= powers.mean();
    const Eigen::Vector4d cubic =
        (basis.transpose() * basis).inverse() * (basis.transpose() * powers);
    const auto fitted = (basis * cubic).array().eval();
    // An error of the power by x adds x^2 to the misfit. A step is no fade, and neither is chance.
    const double gained = (fitted - 1).square().mean();
    if (!(gained > 0.02 * misfit) || (powers.array() - fitted).square().mean() > gained / 8) {
        return {};
    }
    const Eigen::ArrayXf time = Eigen::ArrayXf::LinSpaced(z.size(), -1, 1);
    const Eigen::Vector4f c = cubic.cast<float>();
    return (c(0) + time * (c(1) + time * (c(2) + time * c(3)))).max(0.25F).rsqrt();
}

class constant_envelope_model final : public signal_model
{
public:
    cleaned_signal clean(const waveform_view& z, std::int64_t /*start*/) const override
    {
        // The reference mirrors any error of the modulus, so a fade would be corrected twice over.
        constexpr Index shortest_fade = 96;
        cleaned_signal cleaned = clean_steady(z);
        const Eigen::ArrayXf gains =
            z.size() < shortest_fade ? Eigen::ArrayXf() : levelling_gains(z, cleaned.misfit);
        if (gains.size() > 0) {
            waveform level = z;
            weigh(level, gains);
            if (cleaned_signal better = clean_steady(level); better.reliable) {
                return better;
            }
        }
        return cleaned;
    }

    std::string name() const override { return "constant envelope"; }

private:
    cleaned_signal clean_steady(const waveform_view& z) const
    {
        const double power = mean_power(z);
        if (!(power > 0)) {
            return { { shared_from_this(), 0 }, waveform::Zero(z.size()) };
        }
        count_work(500 + 2 * z.size());
        waveform limited(z.size());
        const kernels::modulus_sums sums = kernels::limit(
            z.data(), z.size(), static_cast<float>(softness * power), limited.data());
        cleaned_signal cleaned =
            extrinsic_reference(z, std::move(limited), sums.derivative / sums.count);
        cleaned.model = shared_from_this();

        // The M2M4 estimate, or its limit where the moments' rounding would hide the ripple.
        const double wanted =
            std::sqrt(std::max(2 - sums.fourth / (sums.count * power * power), 0.0));
        cleaned.inverse_sinr = cleaned.misfit < 0.01
                                   ? cleaned.misfit / 2
                                   : std::min(1 / wanted - 1, unknown_inverse_sinr);
        cleaned.reliable = cleaned.inverse_sinr < reliable_inverse_sinr;
        set_gain(cleaned,
                 std::sqrt(power / (1 + std::min(cleaned.inverse_sinr, reliable_inverse_sinr))));
        return cleaned;
    }
};

} // namespace

model_ptr constant_envelope()
{
    static const model_ptr model = std::make_shared<constant_envelope_model>();
    return model;
}

} // namespace gr::bca
