// SPDX-License-Identifier: GPL-3.0-or-later
#include "helpers.h"

namespace gr::bca::test {
namespace {

constexpr int long_block = 16384;

grid_model square_grid(int levels)
{
    const double spacing = std::sqrt(6.0 / (levels * levels - 1));
    return { levels, levels, spacing, spacing };
}

const ring_model apsk16_rings{ { 0.41F, 1.13F, 1.13F } };

template <typename Model>
model_reading settle(Model& model, output& z)
{
    for (int step = 0; step < 10; ++step) {
        z.read(model);
    }
    return z.read(model);
}

//! Checks the influence that a model reports against the residual that it writes.
template <typename Model>
void check_influence(const Model& model, const matrix& z, double slope_tolerance)
{
    const auto residual_at = [&](complex shift) {
        output shifted(z.array() + shift);
        Model copy = model;
        shifted.read(copy);
        return shifted.residual();
    };
    constexpr double step = 1e-3;
    double slope = 0;
    for (int rail = 0; rail < 2; ++rail) {
        const complex shift = rail == 0 ? complex(step, 0) : complex(0, step);
        slope += ((residual_at(shift) - residual_at(-shift)).mean() / (2.0 * shift)).real() / 2;
    }
    Model copy = model;
    const model_reading reading = output(z).read(copy);
    const matrix residual = residual_at(0);
    const double energy = residual.cwiseAbs2().mean();
    EXPECT_NEAR(reading.residual.slope / slope, 1, slope_tolerance);
    EXPECT_NEAR(reading.residual.energy / energy, 1, 1e-3);
    EXPECT_NEAR(reading.residual.along, mean_product(residual, z)(0).real(),
                1e-3 * std::sqrt(energy));
    EXPECT_NEAR(reading.power, z.cwiseAbs2().mean(), 1e-3);
}

TEST(grid_model, reports_the_influence_of_hard_and_soft_decisions)
{
    for (const double snr_db : { 30, 14 }) {
        const matrix samples = received({ modulation::QAM16 }, snr_db, long_block);
        output z(samples);
        grid_model model = square_grid(4);
        settle(model, z);
        check_influence(model, samples, 0.05);
    }
}

TEST(grid_model, measures_known_noise)
{
    for (const auto& [kind, levels, lowest_snr_db] : { std::tuple{ modulation::QPSK, 2, 6.0 },
                                                       { modulation::QAM16, 4, 14.0 },
                                                       { modulation::QAM256, 16, 27.0 } }) {
        for (const double snr_db : { lowest_snr_db, 35.0, 80.0 }) {
            output z(received({ kind }, snr_db, long_block));
            grid_model model = square_grid(levels);
            EXPECT_NEAR(-decibels(settle(model, z).disturbance), snr_db, 0.3)
                << levels << " levels";
        }
    }
}

TEST(grid_model, learns_gain_phase_and_frequency_and_carries_them_on)
{
    constexpr double frequency = 1e-4;
    const complex gain = std::polar(1.05, -0.1);
    matrix samples = received({ modulation::QAM16 }, 30, 2 * block_length);
    for (int n = 0; n < samples.cols(); ++n) {
        samples(n) *= gain * std::polar(1.0, frequency * n);
    }
    output first(samples.leftCols(block_length));
    grid_model grid = square_grid(4);
    settle(grid, first);
    EXPECT_NEAR(grid.spacing / grid.unit_spacing, std::abs(gain), 0.003);
    EXPECT_NEAR(grid.phase, std::arg(gain), 0.005);
    EXPECT_NEAR(grid.frequency, frequency, 5e-6);

    const complex factor = std::polar(0.3, 2.0);
    source_model model(grid);
    model.advance(block_length);
    model.scale(factor);
    EXPECT_NEAR(-decibels(output(factor * samples.rightCols(block_length)).read(model).disturbance),
                30, 0.3);
}

TEST(ring_model, reports_its_influence_and_measures_known_noise)
{
    for (const double snr_db : { 20, 50 }) {
        const matrix samples =
            received({ modulation::APSK16, 0, 1, 0.35, 0.01 }, snr_db, long_block);
        output z(samples);
        ring_model model = apsk16_rings;
        EXPECT_NEAR(-decibels(settle(model, z).disturbance), snr_db, 0.3);
        check_influence(model, samples, 0.03);
    }
}

TEST(source_model, grids_and_rings_do_not_hold_on_gaussian_noise)
{
    output z(random_matrix(1, block_length, 2, 1));
    ring_model rings = apsk16_rings;
    EXPECT_FALSE(settle(rings, z).holds);
    for (const int levels : { 4, 8, 16 }) {
        grid_model grid = square_grid(levels);
        EXPECT_FALSE(settle(grid, z).holds);
    }
}

TEST(envelope_model, reports_its_influence)
{
    const matrix shaped = received({ modulation::QPSK, 0, 4 }, 20);
    const output z(shaped);
    check_influence(envelope_model::fit(z.signal(), z.shape()), shaped, 0.005);
}

TEST(envelope_model, finds_no_information_in_gaussian_noise)
{
    output z(random_matrix(1, long_block, 2, 1));
    const envelope_model model = envelope_model::fit(z.signal(), z.shape());
    const model_reading reading = z.read(model);
    EXPECT_NEAR(reading.residual.slope, 1, 0.05);         // the score of a unit Gaussian is z
    EXPECT_LT(reading.information(), 400.0 / long_block); // what fitting alone can find
}

TEST(envelope_model, is_true_for_a_constant_envelope_and_errs_low_otherwise)
{
    const auto reading_db = [](modulation kind, double snr_db, int length) {
        output z(received({ kind, 0, 4 }, snr_db, length));
        const envelope_model model = envelope_model::fit(z.signal(), z.shape());
        return -decibels(z.read(model).disturbance);
    };
    for (const double snr_db : { 5, 20, 50 }) {
        EXPECT_NEAR(reading_db(modulation::GMSK, snr_db, long_block), snr_db, 0.3);
        EXPECT_LT(reading_db(modulation::QAM16, snr_db, long_block), snr_db);
    }
    EXPECT_NEAR(reading_db(modulation::GMSK, 50, 1 << 20), 50, 0.3);
}

} // namespace
} // namespace gr::bca::test
