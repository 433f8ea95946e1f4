// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "kernels/matrix.h"
#include "reference.h"
#include "support/seed.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <random>

namespace gr::bca::kernels {

using reference::complex;
using reference::series;
using reference::table;

//! Around the vector widths, the granule and the tile, and past two tiles.
inline constexpr std::size_t awkward_lengths[] = {
    1, 3, 15, 16, 17, 32, 33, 100, 2048, 2049, 4131
};

struct shape {
    int first_rows;
    int second_rows;
    std::size_t length;
};

//! Every remainder of the row groups at a short length, and every length at one odd size.
std::vector<shape> awkward_shapes();

//! Runs each test on every instruction set that was built and that this machine has.
class kernel : public ::testing::TestWithParam<std::int64_t>
{
protected:
    void SetUp() override;
    void TearDown() override;

    double uniform(double low, double high);
    //! 0 for about one sample in five and for the padding, otherwise 1.
    std::vector<float> random_kept(std::size_t length);
    //! Values that a float holds exactly, within 2 of zero on each rail.
    series random_series(std::size_t length);
    //! The same with samples left out.
    table random_table(int rows, std::size_t length);

private:
    std::mt19937_64 d_generator{ test::seed() };
};

planar to_planar(const table& rows);
//! NaN in every sample, for a kernel to overwrite.
planar unwritten(int rows, std::size_t length);

//! Whether the samples agree, and zeros follow them as far as any kernel reads.
::testing::AssertionResult agrees(signal actual, const series& expected, double tolerance = 1e-5);

//! Follows a stream, where no kernel may read or write.
inline constexpr sample guard(7, 7);
std::vector<sample> guarded(const series& values);
//! Whether the samples agree, and the guard has survived.
::testing::AssertionResult
agrees(const std::vector<sample>& actual, const series& expected, double tolerance = 1e-5);

//! Whether two sums of `terms` terms of about unit size agree as far as floats allow.
::testing::AssertionResult same_sum(complex actual, complex expected, std::size_t terms);

} // namespace gr::bca::kernels
