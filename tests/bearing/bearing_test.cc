// SPDX-License-Identifier: GPL-3.0-or-later
#include "bearing/calibration.h"
#include "bearing/first_path.h"
#include "support/seed.h"

#include <gtest/gtest.h>

#include <random>

namespace gr::bca::bearing {
namespace {

//! Makes a metre one wavelength.
constexpr double frequency = 299792458;

class bearings : public testing::Test
{
protected:
    double any(double low, double high)
    {
        return std::uniform_real_distribution(low, high)(random);
    }

    column_vector scattered(Index antennas)
    {
        std::normal_distribution<double> normal(0, M_SQRT1_2);
        return column_vector::NullaryExpr(antennas, [&] {
            return complex{ normal(random), normal(random) };
        });
    }

    column_vector wave(double bearing) { return steering_vector(array, frequency, bearing); }

    //! Of a signal at two samples a symbol, by two paths that are `delay` samples apart.
    paths heard(const column_vector& first, const column_vector& second, double delay)
    {
        const auto pulse = [](double lag) { return std::exp(-lag * lag / 2); };
        const complex turn = std::polar(1.0, any(0, two_pi));
        std::vector<sample> response;
        for (int lag = -3; lag < 10; ++lag) {
            const column_vector sum = first * pulse(lag) + second * turn * pulse(lag - delay);
            response.insert(response.end(), sum.begin(), sum.end());
        }
        return paths::of(response, column_vector::Ones(first.size()));
    }

    std::optional<double> find(const column_vector& only)
    {
        return first_path(heard(only, 0 * only, 0), array, frequency);
    }

    static double error(std::optional<double> found, double truth)
    {
        return found ? std::abs(std::remainder(*found - truth, 360)) : 360;
    }

    std::mt19937_64 random{ test::seed() };
    geometry array = circle(5, 0.36);
};

TEST_F(bearings, count_anticlockwise_and_the_nearer_antenna_leads)
{
    array = { { 0, 0 }, { 0.25, 0 }, { 0, 0.25 } };
    const complex j(0, 1);
    EXPECT_LT(error(find(Eigen::Vector3cd(1, j, 1)), 0), 0.01);
    EXPECT_LT(error(find(Eigen::Vector3cd(1, 1, j)), 90), 0.01);
    EXPECT_LT(error(find(Eigen::Vector3cd(1, 1, -j)), 270), 0.01);
}

TEST_F(bearings, are_exact_all_around_and_on_the_left_of_a_line)
{
    for (int trial = 0; trial < 50; ++trial) {
        const double truth = any(0, 360);
        array = circle(5, any(0.1, 0.5));
        EXPECT_LT(error(find(wave(truth)), truth), 0.01);
        array = line(2 + trial % 4, 0.4);
        EXPECT_LT(error(find(wave(truth)), std::min(truth, 360 - truth)), 0.1);
    }
}

TEST_F(bearings, are_those_of_the_first_path_even_if_an_echo_is_stronger)
{
    for (int trial = 0; trial < 100; ++trial) {
        const double truth = any(0, 360);
        const column_vector echo = any(0.3, 2) * wave(truth + any(30, 330));
        EXPECT_LT(error(first_path(heard(wave(truth), echo, any(0.7, 6)), array, frequency), truth),
                  0.1);
    }
}

TEST_F(bearings, are_seldom_given_where_the_first_path_is_no_plane_wave)
{
    int given = 0;
    for (int trial = 0; trial < 200; ++trial) {
        given += find(scattered(5)) ? 1 : 0;
        given += first_path(heard(scattered(5), wave(any(0, 360)), 3), array, frequency) ? 1 : 0;
    }
    EXPECT_LT(given, 12);
}

TEST_F(bearings, are_not_given_where_two_directions_fit)
{
    array = line(4, 1);
    EXPECT_FALSE(find(wave(any(20, 160))));
}

TEST_F(bearings, hold_through_the_errors_of_a_real_array)
{
    const double truth = any(0, 360);
    EXPECT_LT(error(find(wave(truth) + 0.08 * scattered(5)), truth), 6);
}

TEST_F(bearings, need_an_array_that_suits_the_wavelength)
{
    for (const geometry& bad : { circle(1, 0.3), circle(5, 300), circle(5, 3e-4), circle(5, NAN),
                                 geometry{ { 0, 0 }, { 1, 0 }, { 0, 0 } } }) {
        EXPECT_THROW(validate(bad, frequency), std::invalid_argument);
    }
    EXPECT_THROW(validate(array, 0), std::invalid_argument);
    EXPECT_NO_THROW(validate(array, frequency));
}

TEST_F(bearings, take_the_receivers_gains_from_a_common_signal_alone)
{
    constexpr Index length = 4000;
    const column_vector gains = 1.5 * wave(any(0, 360)) + 0.2 * scattered(5);
    const waveforms noise = scattered(5 * length).reshaped(length, 5).cast<sample>();
    const waveforms common = (scattered(length) * gains.transpose()).cast<sample>();
    const auto found = common_signal_gains(waveforms(10 * common + noise));
    ASSERT_TRUE(found);
    EXPECT_GT(std::norm(found.value_or(gains).normalized().dot(gains.normalized())), 0.9999);
    EXPECT_FALSE(common_signal_gains(noise));
}

} // namespace
} // namespace gr::bca::bearing
