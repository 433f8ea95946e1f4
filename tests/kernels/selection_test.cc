// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/selection.h"

#include "fixture.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::kernels {
namespace {

TEST_P(kernel, order_statistic)
{
    for (const std::size_t length : awkward_lengths) {
        for (const double levels : { 3.0, 1e6 }) { // with ties and without
            std::vector<float> values(length);
            std::generate(values.begin(), values.end(),
                          [&] { return static_cast<float>(std::floor(uniform(0, levels))); });
            std::vector<float> sorted = values;
            std::sort(sorted.begin(), sorted.end());
            for (const std::size_t rank :
                 { std::size_t{ 0 }, length / 20, length / 2, length - 1 }) {
                std::vector<float> copy = values;
                ASSERT_EQ(order_statistic(copy.data(), static_cast<std::ptrdiff_t>(length),
                                          static_cast<std::ptrdiff_t>(rank)),
                          sorted[rank]);
            }
        }
    }
}

} // namespace
} // namespace gr::bca::kernels
