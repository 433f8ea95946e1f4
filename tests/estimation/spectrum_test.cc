// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/spectrum.h"
#include "helpers.h"

namespace gr::bca::test {
namespace {

autocorrelation lags_of(const matrix& row)
{
    output z(row);
    return estimate_autocorrelation(z.signal(), row.cols(), z.scratch());
}

TEST(spectrum, a_tone_turns_by_its_frequency_at_each_lag)
{
    constexpr double frequency = 0.03;
    const autocorrelation lags = lags_of(received({ modulation::TONE, 0, 1, 0.35, frequency }, 60));
    for (std::size_t lag = 0; lag < lags.size(); ++lag) {
        const complex expected = std::polar(1.0, 2 * M_PI * frequency * static_cast<double>(lag));
        EXPECT_LT(std::abs(lags[lag] - expected), 0.01);
    }
}

TEST(spectrum, colour_is_that_of_the_raised_cosine)
{
    constexpr double rolloff = 0.35;
    const autocorrelation white = lags_of(received({ modulation::QPSK }, 40));
    EXPECT_NEAR(colour(white, white, block_length), 1, 0.02);
    for (const double rate : { 2.0, 4.0, 7.3 }) {
        const autocorrelation lags = lags_of(received({ modulation::QPSK, 0, rate, rolloff }, 40));
        // The integral of the squared spectrum.
        EXPECT_NEAR(colour(lags, lags, block_length) / (rate * (1 - rolloff / 4)), 1, 0.15);
        EXPECT_NEAR(colour(lags, white, block_length), 1, 0.1);
    }
}

TEST(spectrum, reads_the_noise_beside_a_shaped_signal)
{
    for (const double rate : { 2.0, 4.0, 8.0 }) {
        for (const double snr_db : { 0, 15, 30 }) {
            const matrix z = received({ modulation::QAM16, 0, rate, 0.35, 0.02 }, snr_db);
            EXPECT_NEAR(decibels(1 / noise_floor(lags_of(z)) - 1), snr_db, 1)
                << rate << " samples a symbol";
        }
    }
}

TEST(spectrum, vouches_for_nothing_in_a_full_band_or_in_silence)
{
    EXPECT_GT(noise_floor(lags_of(received({ modulation::QPSK }, 40))), 0.8);
    EXPECT_EQ(noise_floor(lags_of(matrix::Zero(1, 100))), 1);
}

} // namespace
} // namespace gr::bca::test
