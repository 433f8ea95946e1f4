// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/model_choice.h"
#include "helpers.h"

namespace gr::bca::test {
namespace {

struct choice {
    int points; //!< of the grid; 0 for any other model
    double sinr_db;
};

choice choose(const matrix& samples, bool white = true)
{
    output z(samples / std::sqrt(samples.cwiseAbs2().mean()));
    source_model model = model_chooser().choose(z.signal(), z.shape(), white, {});
    const grid_model* grid = model.grid();
    return { grid != nullptr ? grid->levels_re * grid->levels_im : 0,
             -decibels(z.read(model).disturbance) };
}

std::string name_of(modulation kind) { return sim::modulation_names()[static_cast<int>(kind)]; }

TEST(model_choice, names_each_grid_at_any_phase_and_carrier_offset)
{
    constexpr double snr_db = 35;
    for (const auto& [kind, points] : { std::pair{ modulation::BPSK, 2 },
                                        { modulation::QPSK, 4 },
                                        { modulation::QAM16, 16 },
                                        { modulation::QAM32, 36 },
                                        { modulation::QAM64, 64 },
                                        { modulation::QAM128, 144 },
                                        { modulation::QAM256, 256 } }) {
        for (const double offset : { 0.0, -0.013 }) {
            SCOPED_TRACE(name_of(kind) + " at offset " + std::to_string(offset));
            const choice found =
                choose(std::polar(1.0, 0.6) * received({ kind, 0, 1, 0.35, offset }, snr_db));
            EXPECT_EQ(found.points, points);
            EXPECT_NEAR(found.sinr_db, snr_db, 0.5);
        }
    }
}

TEST(model_choice, does_not_take_psk_or_apsk_for_a_grid)
{
    for (const modulation kind : { modulation::PSK8, modulation::APSK16, modulation::APSK32 }) {
        for (const double snr_db : { 22, 25, 30, 40 }) {
            SCOPED_TRACE(name_of(kind) + " at " + std::to_string(snr_db));
            const choice found = choose(received({ kind }, snr_db));
            EXPECT_EQ(found.points, 0);
            EXPECT_NEAR(found.sinr_db, snr_db, 0.5);
        }
    }
}

TEST(model_choice, claims_little_for_noise)
{
    for (unsigned seed = 1; seed <= 10; ++seed) {
        EXPECT_LT(choose(random_matrix(1, block_length, 2, seed)).sinr_db, 0) << seed;
    }
}

TEST(model_choice, takes_no_sum_of_two_qpsk_signals_for_a_finer_constellation)
{
    for (unsigned seed = 1; seed <= 10; ++seed) {
        const matrix mixture = received({ modulation::QPSK }, 40, block_length, seed) +
                               std::polar(0.25, 1.0 * seed) *
                                   received({ modulation::QPSK }, 40, block_length, seed + 10);
        EXPECT_LT(choose(mixture).sinr_db, 14) << seed; // 12 dB is the truth
    }
}

TEST(model_choice, tries_no_grid_on_an_oversampled_signal)
{
    EXPECT_EQ(choose(received({ modulation::QPSK }, 30), false).points, 0);
}

} // namespace
} // namespace gr::bca::test
