// SPDX-License-Identifier: GPL-3.0-or-later
#include "fixture.h"

#include "kernels/targets.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

namespace gr::bca::kernels {
namespace {

std::vector<std::int64_t> runnable_targets()
{
    // On a Raspberry Pi 4 Highway would not count NEON as supported; see kernels/targets.h.
#if HWY_TARGETS == HWY_STATIC_TARGET
    return { HWY_STATIC_TARGET };
#else
    return hwy::SupportedAndGeneratedTargets();
#endif
}

} // namespace

INSTANTIATE_TEST_SUITE_P(, kernel, ::testing::ValuesIn(runnable_targets()), [](const auto& target) {
    return std::string(hwy::TargetName(target.param));
});

std::vector<shape> awkward_shapes()
{
    std::vector<shape> shapes{ { max_rows, 3, 40 }, { 3, max_rows, 40 } };
    for (int first = 1; first <= 9; ++first) {
        for (int second = 1; second <= 9; ++second) {
            shapes.push_back({ first, second, 37 });
        }
    }
    for (const std::size_t length : awkward_lengths) {
        shapes.push_back({ 7, 7, length });
    }
    return shapes;
}

void kernel::SetUp() { hwy::SetSupportedTargetsForTest(GetParam()); }

void kernel::TearDown() { hwy::SetSupportedTargetsForTest(0); }

double kernel::uniform(double low, double high)
{
    return std::uniform_real_distribution<>(low, high)(d_generator);
}

std::vector<float> kernel::random_kept(std::size_t length)
{
    std::vector<float> kept(planar::padded(length));
    std::generate_n(kept.begin(), length, [this] { return uniform(0, 5) < 1 ? 0.0F : 1.0F; });
    return kept;
}

series kernel::random_series(std::size_t length)
{
    const auto value = [this] { return std::round(uniform(-2, 2) * 0x1p22) / 0x1p22; };
    series z(length);
    std::generate(z.begin(), z.end(), [&] { return complex{ value(), value() }; });
    return z;
}

table kernel::random_table(int rows, std::size_t length)
{
    const std::vector<float> kept = random_kept(length);
    table result(rows);
    for (series& row : result) {
        row = reference::deinterleave(random_series(length), 0, kept);
    }
    return result;
}

planar to_planar(const table& rows)
{
    planar block;
    block.resize(static_cast<int>(rows.size()), rows[0].size());
    for (int i = 0; i < block.rows(); ++i) {
        for (std::size_t n = 0; n < block.length(); ++n) {
            block.mutable_row(i).re[n] = static_cast<float>(rows[i][n].real());
            block.mutable_row(i).im[n] = static_cast<float>(rows[i][n].imag());
        }
    }
    return block;
}

planar unwritten(int rows, std::size_t length)
{
    return to_planar(table(rows, series(length, { NAN, NAN })));
}

::testing::AssertionResult agrees(signal actual, const series& expected, double tolerance)
{
    for (std::size_t n = 0; n < actual.padded + planar::granule; ++n) {
        const complex found(actual.re[n], actual.im[n]);
        const complex wanted = n < expected.size() ? expected[n] : 0.0;
        const double allowed = wanted == 0.0 ? 0 : tolerance * std::max(std::abs(wanted), 1.0);
        if (!(std::abs(found - wanted) <= allowed)) {
            return ::testing::AssertionFailure() << "sample " << n << " of " << expected.size()
                                                 << " is " << found << ", not " << wanted;
        }
    }
    return ::testing::AssertionSuccess();
}

std::vector<sample> guarded(const series& values)
{
    std::vector<sample> stream(values.begin(), values.end());
    stream.push_back(guard);
    return stream;
}

::testing::AssertionResult
agrees(const std::vector<sample>& actual, const series& expected, double tolerance)
{
    if (actual.back() != guard) {
        return ::testing::AssertionFailure() << "written past the end";
    }
    const planar block = to_planar({ series(actual.begin(), actual.end() - 1) });
    return agrees(block.row(0), expected, tolerance);
}

::testing::AssertionResult same_sum(complex actual, complex expected, std::size_t terms)
{
    // Well under one term of the longest sum, so that a sample lost or counted twice shows.
    constexpr double tolerance = 1e-5;
    if (std::abs(actual - expected) <=
        tolerance * (static_cast<double>(terms) + std::abs(expected))) {
        return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure()
           << "a sum of " << terms << " is " << actual << ", not " << expected;
}

} // namespace gr::bca::kernels
