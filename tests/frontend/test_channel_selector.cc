// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/channel_selector.h"
#include "support/scoring.h"
#include "support/seed.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

using frontend::channel_selector;

constexpr double rate = 2.4e6;

streams select(channel_selector selector, const streams& input, Eigen::Index chunk = 1 << 20)
{
    for (Eigen::Index start = 0; start < input.cols(); start += chunk)
        selector.push(row_pointers(input, start).data(), std::min(chunk, input.cols() - start));
    selector.finish();
    streams output(input.rows(), selector.ready());
    selector.pull(row_pointers(output).data(), selector.ready());
    return output;
}

streams tone(double frequency, Eigen::Index length)
{
    streams samples(1, length);
    for (Eigen::Index n = 0; n < length; ++n)
        samples(n) = std::polar(1.0, 2 * M_PI * frequency * static_cast<double>(n));
    return samples;
}

double gain_db(const std::vector<float>& taps, double frequency)
{
    std::complex<double> sum = 0;
    for (std::size_t k = 0; k < taps.size(); ++k)
        sum += std::polar(1.0, 2 * M_PI * frequency * static_cast<double>(k)) * double(taps[k]);
    return 20 * std::log10(std::abs(sum));
}

TEST(channel_filter, passes_the_channel_and_stops_its_neighbours)
{
    for (const double bandwidth : { 12.5e3, 48e3, 100e3, 333e3, 700e3, 1e6, 1.6e6 }) {
        const auto filter = frontend::design_channel_filter(rate, bandwidth);
        const double width = bandwidth / rate;
        EXPECT_LE(1.25 * width * filter.decimation, 1 + 1e-9);
        EXPECT_GT(1.25 * width * (filter.decimation + 1), 1 + 1e-9);
        const double stop = std::min(0.69 * width, 0.5 / filter.decimation);
        for (int step = 0; step <= 100; ++step) {
            EXPECT_NEAR(gain_db(filter.taps, step * width / 200), 0, 0.01) << bandwidth;
            EXPECT_LT(gain_db(filter.taps, stop + (0.5 - stop) * step / 100), -69) << bandwidth;
        }
    }
}

TEST(channel_filter, is_flat_over_the_inner_output_band_from_a_decimation_of_eight)
{
    for (double ratio = 8; ratio < 30; ratio += 0.33) {
        const auto filter = frontend::design_channel_filter(1, 0.8 / ratio);
        EXPECT_NEAR(gain_db(filter.taps, 0.4 / filter.decimation), 0, 0.2) << ratio;
    }
}

TEST(channel_selector, output_m_is_input_m_times_the_decimation_shifted)
{
    const streams output = select({ 1, rate, -431e3, 100e3, false }, tone(-401e3 / rate, 19000));
    ASSERT_EQ(output.cols(), 1000);
    const streams expected = tone(19 * 30e3 / rate, 1000);
    EXPECT_LT((output - expected).middleCols(25, 950).cwiseAbs().maxCoeff(), 1e-3);
}

TEST(channel_selector, loses_no_tail_and_ignores_chunking)
{
    const streams noise = record(sim::make_scene(2, {}, 0, seed()), 20001).antennas;
    for (const bool remove_dc : { false, true }) {
        const channel_selector selector(2, rate, 50e3, 480e3, remove_dc);
        for (const int length : { 0, 1, 3, 4, 5, 20001 }) {
            const streams whole = select(selector, noise.leftCols(length));
            EXPECT_EQ(whole.cols(), (length + 3) / 4);
            for (const int chunk : { 1, 37 })
                EXPECT_TRUE(whole == select(selector, noise.leftCols(length), chunk));
        }
    }
}

TEST(channel_selector, passes_the_whole_band_unchanged)
{
    const streams noise = record(sim::make_scene(2, {}, 0, seed()), 500).antennas;
    EXPECT_TRUE(select({ 2, rate, 0, rate, false }, noise) == noise);
}

TEST(channel_selector, takes_bad_samples_for_zeros)
{
    streams zeroed = tone(0.01, 20000);
    zeroed.middleCols(5000, 3).setZero();
    streams spoilt = zeroed;
    spoilt.middleCols(5000, 3) << NAN, INFINITY, std::numeric_limits<float>::max();
    const channel_selector selector(1, rate, 10e3, 480e3, true);
    EXPECT_TRUE(select(selector, spoilt) == select(selector, zeroed));
}

TEST(channel_selector, removes_dc_before_the_shift_even_after_an_impulse)
{
    auto scene = sim::make_scene(1, { sim::modulation::QPSK }, 200, seed());
    scene.transmitters[0] = { sim::modulation::QPSK, 0, 8, 0.35, 0.02 };
    const streams clean = select({ 1, 1, 0.02, 0.2, false }, record(scene, 100000).antennas);
    scene.impairments.dc = 3;
    streams input = record(scene, 100000).antennas;
    input(30000) = 1e9;
    const streams output = select({ 1, 1, 0.02, 0.2, true }, input);
    const auto settled = Eigen::seq(10000, 24000);
    EXPECT_GT(true_sinr_db(output.row(0)(settled), clean.row(0)(settled)), 30);
}

TEST(channel_selector, keeps_a_carrier_on_which_dc_would_alias)
{
    const streams output = select({ 1, rate, 600e3, 480e3, true }, tone(600e3 / rate, 20000));
    EXPECT_NEAR(std::abs(output(2500)), 1, 1e-3);
}

} // namespace
} // namespace gr::bca::test
