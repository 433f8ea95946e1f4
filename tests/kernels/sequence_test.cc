// SPDX-License-Identifier: GPL-3.0-or-later
#include "fixture.h"
#include "kernels/sequence.h"

namespace gr::bca::kernels {
namespace {

//! Runs a kernel into a fresh signal, and then over its operand.
template <typename Kernel>
void check_also_in_place(const series& z, const series& expected, Kernel run)
{
    planar from = to_planar({ z });
    planar to = unwritten(1, z.size());
    run(from.row(0), to.mutable_row(0));
    EXPECT_TRUE(agrees(to.row(0), expected));
    run(from.row(0), from.mutable_row(0));
    EXPECT_TRUE(agrees(from.row(0), expected));
}

TEST_P(kernel, lagged_product_at_every_lag)
{
    for (const std::size_t length : awkward_lengths) {
        const table rows = random_table(2, length);
        const planar block = to_planar(rows);
        for (std::size_t lag = 0; lag <= planar::granule; ++lag) {
            ASSERT_TRUE(same_sum(lagged_product(block.row(0), block.row(1), lag),
                                 reference::lagged_product(rows[0], rows[1], lag), length))
                << "lag " << lag;
        }
    }
}

TEST_P(kernel, sum)
{
    for (const std::size_t length : awkward_lengths) {
        const table z = random_table(1, length);
        EXPECT_TRUE(same_sum(sum(to_planar(z).row(0)), reference::sum(z[0]), length));
    }
}

TEST_P(kernel, square_and_squared_modulus)
{
    for (const std::size_t length : awkward_lengths) {
        const series z = random_table(1, length)[0];
        check_also_in_place(z, reference::square(z), square);
        check_also_in_place(z, reference::squared_modulus(z), squared_modulus);
    }
}

TEST_P(kernel, add_scaled)
{
    constexpr float gain = -0.75F;
    for (const std::size_t length : awkward_lengths) {
        const table rows = random_table(2, length);
        const planar block = to_planar(rows);
        const series expected = reference::add_scaled(rows[0], gain, rows[1]);
        check_also_in_place(rows[0], expected, [&](signal a, mutable_signal to) {
            add_scaled(a, gain, block.row(1), to);
        });
        check_also_in_place(rows[1], expected, [&](signal b, mutable_signal to) {
            add_scaled(block.row(0), gain, b, to);
        });
    }
}

TEST_P(kernel, taper)
{
    for (const std::size_t length : awkward_lengths) {
        const series z = random_table(1, length)[0];
        for (const float ramp : { 0.1F, 7.5F, 300.0F }) {
            check_also_in_place(z, reference::taper(z, ramp), [&](signal from, mutable_signal to) {
                taper(from, length, ramp, to);
            });
        }
    }
}

} // namespace
} // namespace gr::bca::kernels
