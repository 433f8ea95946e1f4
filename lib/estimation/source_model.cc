// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/source_model.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Float samples hold no more than about 110 dB of signal to noise.
constexpr double least_disturbance = 1e-11;

// Blur is the noise's deviation in grid spacings. Below this, hard decisions are all but certain.
constexpr double hard_blur = 0.11;
// Below this, a finer grid in disguise is ruled out: that would show as a blur of 0.25.
constexpr double decided_blur = 0.2;
// Samples with no grid in them show a blur of 1 / sqrt(12), give or take this over sqrt(samples).
constexpr double gridless_blur = 0.2887;
constexpr double gridless_deviation = 0.129;
// Deviations by which a finding must stand out from chance.
constexpr double significance = 4;
// The same for a grid. A false fine one would claim far more than a false coarse one.
constexpr double fine_significance = 4.5;
constexpr double coarse_significance = 2.5;

// Rings stand apart when their gaps are this many deviations wide; chance gives 3.5 at most.
constexpr double ring_gap_deviations = 5;
// The inner ring of 32-APSK holds an eighth of the symbols.
constexpr double least_ring_share = 0.05;

double bounded_ratio(double noise, double signal)
{
    return signal * unknown_disturbance > noise ? std::max(noise / signal, least_disturbance)
                                                : unknown_disturbance;
}

} // namespace

double influence::scatter(double power) const
{
    // The floor is the rounding of the difference.
    constexpr double rounding = 1e-6;
    return std::max(energy - along * along / power, rounding * energy) +
           least_disturbance * power * slope * slope;
}

double influence::information(double power) const
{
    const double bend = curvature(power);
    return bend > 0 ? power * bend * bend / scatter(power) : 0;
}

bool grid_model::decided() const { return rail_variance < std::pow(decided_blur * spacing, 2); }

model_reading
grid_model::read(kernels::signal z, block_shape block, kernels::mutable_signal residual)
{
    const auto length = static_cast<double>(block.length);
    const double middle = (length - 1) / 2;
    const bool soft = blur() > hard_blur;
    double middle_phase = phase + frequency * middle;
    const kernels::grid_sums sums = kernels::grid_residual(
        z,
        { levels_re, levels_im, static_cast<float>(spacing),
          soft ? static_cast<float>(rail_variance) : 0, middle_phase, frequency, middle },
        residual);
    model_reading reading;
    const double signal = sums.point_energy + sums.doubt;
    reading.power =
        (sums.point_energy + 2 * sums.along.real() + sums.residual_energy) / block.count;
    if (!(signal > 0)) {
        reading.holds = false;
        return reading;
    }
    reading.residual = { soft ? 1 - sums.doubt / (2 * rail_variance * block.count) : 1,
                         sums.residual_energy / block.count,
                         (sums.along.real() + sums.residual_energy) / block.count };

    const complex gain_error = (sums.along - sums.doubt) / signal;
    double noise = sums.residual_energy + sums.doubt - std::norm(gain_error) * signal;
    const double inertia = signal * length * length / 12;
    const double frequency_step = sums.twist / inertia;
    const double frequency_variance = noise / (2 * block.count * inertia);
    const double followed = frequency + frequency_step;
    if (followed * followed > significance * significance * frequency_variance) {
        noise -= frequency_step * frequency_step * inertia;
        frequency = followed;
    } else {
        frequency = 0;
    }
    const complex gain = 1.0 + gain_error;
    middle_phase += std::arg(gain);
    phase = middle_phase - frequency * middle;
    spacing *= std::abs(gain);
    const double disturbance = bounded_ratio(noise, signal * std::norm(gain));
    rail_variance = disturbance * signal * std::norm(gain) / (2 * block.count);

    // Two levels a rail fit at any noise; more must show that they are there.
    const double margin = (fine() ? fine_significance : coarse_significance) * gridless_deviation /
                          std::sqrt(2 * block.count);
    reading.holds = levels_re == 2 || blur() < gridless_blur - margin;
    reading.disturbance = reading.holds ? disturbance : unknown_disturbance;
    return reading;
}

model_reading
ring_model::read(kernels::signal z, block_shape block, kernels::mutable_signal residual)
{
    const kernels::ring_sums sums = kernels::ring_residual(z, radii, residual);
    const kernels::ring_radii before = radii;
    model_reading reading;
    double spread = sums.residual_energy;
    double narrowest_gap = HUGE_VAL;
    double along = sums.residual_energy;
    for (int k = 0; k < kernels::max_rings; ++k) {
        if (k > 0 && before[k] == before[k - 1]) {
            radii[k] = radii[k - 1];
            continue;
        }
        const double shift = sums.excess[k] / std::max(sums.count[k], 1.0);
        radii[k] += static_cast<float>(shift);
        spread -= shift * sums.excess[k];
        along += before[k] * sums.excess[k];
        reading.power += sums.count[k] * radii[k] * radii[k];
        reading.holds = reading.holds && sums.count[k] > least_ring_share * block.count;
        narrowest_gap =
            std::min<double>(narrowest_gap, radii[k] - (k > 0 ? radii[k - 1] : -radii[0]));
    }
    const double variance = std::max(spread, 0.0) / block.count;
    reading.power = reading.power / block.count + variance;
    // Only the radial half of the noise shows.
    reading.residual = { 0.5, sums.residual_energy / block.count, along / block.count };
    reading.holds = reading.holds && ring_gap_deviations * std::sqrt(variance) < narrowest_gap;
    if (reading.holds) {
        reading.disturbance = bounded_ratio(2 * variance, reading.power - 2 * variance);
    }
    return reading;
}

envelope_model envelope_model::fit(kernels::signal z, block_shape block, bool clips)
{
    // A modulus a tenth above its root mean square.
    constexpr float below_peaks = 0.1F;
    envelope_model model;
    model.ceiling = clips ? below_peaks : 1;
    // In samples: holds back the higher terms where a handful of samples would set them.
    constexpr double ridge = 0.1;
    constexpr int terms = kernels::envelope_terms;
    const kernels::envelope_moments sums = kernels::sum_envelope_moments(z, model.ceiling);
    Eigen::Matrix<double, terms, terms> gram;
    Eigen::Matrix<double, terms, 1> slopes;
    for (int k = 0; k < terms; ++k) {
        for (int l = 0; l < terms; ++l) {
            gram(k, l) = sums.weighted[k + l];
        }
        gram(k, k) += k > 1 ? ridge : least_disturbance * block.count;
        const double bend = k > 0 ? k * (sums.plain[k - 1] - sums.plain[k + 1]) : 0;
        slopes(k) = sums.plain[k] + sums.held * std::pow(model.ceiling, k) + bend / 2;
    }
    Eigen::Map<Eigen::Matrix<float, terms, 1>>(model.gain.data()) =
        gram.ldlt().solve(slopes).cast<float>();
    return model;
}

model_reading
envelope_model::read(kernels::signal z, block_shape block, kernels::mutable_signal residual) const
{
    const kernels::envelope_sums sums = kernels::envelope_residual(z, gain, ceiling, residual);
    model_reading reading;
    reading.power = sums.energy / block.count;
    reading.residual = { (sums.gain + sums.bend) / block.count, sums.residual_energy / block.count,
                         sums.along / block.count };
    // The M2M4 estimate for a constant envelope. Any other signal ripples more, and reads lower.
    const double ripple = sums.ripple / block.count - std::pow(reading.power - 1, 2);
    const double offset = reading.power - 1;
    const double skew = sums.skew / block.count - 3 * offset * ripple - std::pow(offset, 3);
    const double variance = ripple / std::pow(reading.power, 2);
    reading.cumulants = { variance - 1, skew / std::pow(reading.power, 3) - 6 * variance + 4 };
    const double signal = std::sqrt(std::max(std::pow(reading.power, 2) - ripple, 0.0));
    reading.disturbance = bounded_ratio(reading.power - signal, signal);
    return reading;
}

model_reading
source_model::read(kernels::signal z, block_shape block, kernels::mutable_signal residual)
{
    return std::visit([&](auto& model) { return model.read(z, block, residual); }, d_model);
}

void source_model::scale(complex factor)
{
    if (auto* points = std::get_if<grid_model>(&d_model)) {
        // What is left of a phase that has been turned away. Zero selects the faster kernel.
        constexpr double rounding = 1e-9;
        points->spacing *= std::abs(factor);
        points->rail_variance *= std::norm(factor);
        if (factor.imag() != 0 || factor.real() < 0) {
            points->phase = std::remainder(points->phase + std::arg(factor), points->symmetry());
        }
        points->phase = std::abs(points->phase) < rounding ? 0 : points->phase;
    } else if (auto* rings = std::get_if<ring_model>(&d_model)) {
        for (float& radius : rings->radii) {
            radius *= static_cast<float>(std::abs(factor));
        }
    }
}

void source_model::advance(std::size_t samples)
{
    if (auto* points = std::get_if<grid_model>(&d_model)) {
        points->phase = std::remainder(
            points->phase + points->frequency * static_cast<double>(samples), points->symmetry());
    }
}

} // namespace gr::bca
