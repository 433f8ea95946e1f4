// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/band_edges.h"

#include "helpers.h"

namespace gr::bca::test {
namespace {

double incoherence_db(const matrix& samples, double snr_db)
{
    const output z(samples);
    return decibels(
        band_edge_meter().incoherence(z.signal(), block_length, std::pow(10, -snr_db / 10)));
}

TEST(band_edges, of_one_signal_differ_by_about_its_noise)
{
    for (const modulation kind : { modulation::BPSK, modulation::QPSK, modulation::QAM64 }) {
        for (const double rate : { 1.7, 1.88, 2.1, 3.3, 8.0 }) {
            for (const double snr_db : { 15, 25 }) {
                EXPECT_NEAR(incoherence_db(received({ kind, 0, rate, 0.35, 0.04 }, snr_db), snr_db),
                            -snr_db - 2, 5.5)
                    << rate;
            }
        }
    }
}

TEST(band_edges, show_a_weaker_signal_on_another_clock)
{
    for (unsigned seed = 1; seed <= 10; ++seed) {
        const matrix sum =
            received({ modulation::QPSK, 0, 4 }, 30, block_length, seed) +
            0.4 * received({ modulation::QPSK, 0, 4.02 }, 30, block_length, seed + 10);
        EXPECT_GT(incoherence_db(sum, 30), -15);
    }
}

TEST(band_edges, say_nothing_of_noise)
{
    const output z(random_matrix(1, block_length, 2, 1));
    EXPECT_EQ(band_edge_meter().incoherence(z.signal(), block_length, 0.01), 0);
}

} // namespace
} // namespace gr::bca::test
