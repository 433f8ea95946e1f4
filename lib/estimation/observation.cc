// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/observation.h"

#include "estimation/moments.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// This many zeros in a row on all antennas are a dropout. Fewer can be a weak quantised signal.
constexpr std::size_t shortest_zero_run = 8;
// Beyond this a tile's sum of squares overflows a float.
constexpr float largest_amplitude = 1e17F;

} // namespace

observation::observation(int inputs, int rails, bool remove_dc)
    : d_remove_dc(remove_dc), d_inputs(inputs), d_origin(Eigen::VectorXcd::Zero(inputs)),
      d_mean(inputs), d_floors(inputs), d_moments(inputs + 1, inputs + 1)
{
    d_block.rails = rails;
    d_block.resize(inputs, 0);
}

void observation::point_at(const sample* const* inputs, std::size_t begin, std::size_t length)
{
    for (std::size_t k = 0; k < d_inputs.size(); ++k) {
        d_inputs[k] = inputs[k] + begin;
    }
    d_block.resize(static_cast<int>(d_inputs.size()), length);
}

void observation::glance(const sample* const* inputs, std::size_t begin, std::size_t length)
{
    point_at(inputs, begin, length);
    read_samples();
}

void observation::load(const sample* const* inputs, std::size_t begin, std::size_t length)
{
    point_at(inputs, begin, length);
    leave_out_zero_runs();
    measure();
    if (!std::isfinite(d_moments.trace().real())) {
        leave_out_overflows();
        measure();
    }
}

void observation::leave_out(const std::vector<std::size_t>& indices)
{
    for (const std::size_t n : indices) {
        d_block.leave_out(n);
    }
    measure();
}

void observation::leave_out_zero_runs()
{
    const auto silent = [this](std::size_t n) {
        return std::all_of(d_inputs.begin(), d_inputs.end(),
                           [n](const sample* input) { return input[n] == sample(); });
    };
    for (std::size_t probe = 0; probe < length(); probe += shortest_zero_run) {
        if (d_inputs[0][probe].real() != 0 || !silent(probe)) {
            continue;
        }
        std::size_t begin = probe;
        while (begin > 0 && silent(begin - 1)) {
            --begin;
        }
        while (probe + 1 < length() && silent(probe + 1)) {
            ++probe;
        }
        if (probe + 1 - begin >= std::min(shortest_zero_run, length())) {
            for (std::size_t n = begin; n <= probe; ++n) {
                d_block.leave_out(n);
            }
        }
    }
}

void observation::leave_out_overflows()
{
    for (const sample* input : d_inputs) {
        for (std::size_t n = 0; n < length(); ++n) {
            if (!(std::abs(input[n].real()) + std::abs(input[n].imag()) < largest_amplitude)) {
                d_block.leave_out(n);
            }
        }
    }
    d_origin.setZero();
}

void observation::read_samples()
{
    for (int k = 0; k < inputs(); ++k) {
        d_mean(k) = kernels::deinterleave(d_inputs[k], length(), sample(d_origin(k)),
                                          d_block.kept.data(), d_block.samples.mutable_row(k));
    }
    d_mean *= d_remove_dc ? 1 / std::max(count(), 1.0) : 0;
}

//! Moves the origin to the mean if that is further off than the signal is wide.
bool observation::move_origin()
{
    const auto power = d_moments.diagonal().tail(inputs()).real().array();
    if (!(2 * d_mean.array().abs2() > power).any()) {
        return false;
    }
    d_origin = (d_origin + d_mean).cast<sample>().cast<complex>();
    return true;
}

void observation::measure()
{
    // Each move gains the seven digits of a float, and amplitudes span some thirty.
    constexpr int most_moves = 4;
    auto corner = d_moments.bottomRightCorner(inputs(), inputs());
    int moves = 0;
    do {
        read_samples();
        kernels::autocorrelate(d_block.samples, { 0, d_block.samples.padded() }, corner.data(),
                               d_moments.outerStride());
        corner *= 1 / std::max(count(), 1.0);
    } while (moves++ < most_moves && move_origin());

    multiply_adjoint(d_mean, d_mean, d_square);
    corner -= d_square;
    d_moments.col(0) << 1, d_origin + d_mean;
    const auto mean = d_moments.col(0).tail(inputs());
    for (int k = 0; k < inputs(); ++k) {
        const double variance = std::abs(corner(k, k).real());
        d_floors(k) = rounding_floor(variance, mean(k));
        corner(k, k) = variance + d_floors(k);
        d_moments(0, k + 1) = std::conj(mean(k));
    }
    multiply_adjoint(mean, mean, d_square);
    corner += d_square;
}

const complex* observation::offsets(const matrix& rows)
{
    d_offsets.resize(std::max(rows.rows(), d_offsets.size()));
    d_offsets.head(rows.rows()) = rows.col(0) + rows.rightCols(inputs()).lazyProduct(d_origin);
    return d_offsets.data();
}

void observation::mix(const matrix& rows, kernels::planar& outputs)
{
    d_block.mix(rows.rightCols(inputs()), offsets(rows), outputs);
}

void observation::mix(const matrix& rows, sample_block& outputs)
{
    outputs.mix_from(d_block, rows.rightCols(inputs()), offsets(rows));
}

void observation::correlate(const kernels::planar& signals,
                            const Eigen::VectorXcd& sums,
                            matrix& mean)
{
    mean.resize(signals.rows(), inputs() + 1);
    kernels::correlate(signals, d_block.samples, mean.col(1).data(), signals.rows());
    mean.col(0) = sums * (d_remove_dc ? 1 : 0);
    multiply_adjoint(sums, d_origin, d_shift);
    mean.rightCols(inputs()) += d_shift;
    mean *= 1 / count();
}

void observation::emit(const matrix& rows, sample* const* outputs)
{
    if (count() < static_cast<double>(length())) {
        d_block.resize(inputs(), length());
        read_samples();
    }
    kernels::mix_to_streams({ rows.col(1).data(), offsets(rows), static_cast<int>(rows.rows()) },
                            d_block.samples, outputs);
}

} // namespace gr::bca
