// SPDX-License-Identifier: GPL-3.0-or-later
#include "fixture.h"
#include "kernels/matrix.h"

#include <cmath>

namespace gr::bca::kernels {
namespace {

series weights_of(const affine_map& map, int output, int inputs)
{
    series row(inputs);
    for (int k = 0; k < inputs; ++k) {
        row[k] = map.weights[k * map.outputs + output];
    }
    return row;
}

//! Each stream ends with a guard, which must survive.
table mix_into_streams(const affine_map& map, const table& from)
{
    std::vector<std::vector<sample>> streams(map.outputs, std::vector(from[0].size() + 1, guard));
    std::vector<sample*> pointers;
    for (auto& stream : streams) {
        pointers.push_back(stream.data());
    }
    mix_to_streams(map, to_planar(from), pointers.data());
    table result;
    for (const auto& stream : streams) {
        EXPECT_EQ(stream.back(), guard);
        result.emplace_back(stream.begin(), stream.end() - 1);
    }
    return result;
}

TEST(planar, pads_with_zeros_whatever_it_held_before)
{
    planar block = unwritten(4, 500);
    for (const std::size_t length : { 100, 3, 64, 65, 1000 }) {
        block.resize(3, length);
        for (int i = 0; i < block.rows(); ++i) {
            std::fill_n(block.mutable_row(i).re, length, 1.0F);
            std::fill_n(block.mutable_row(i).im, length, 2.0F);
        }
        for (int i = 0; i < block.rows(); ++i) {
            EXPECT_TRUE(agrees(block.row(i), series(length, { 1, 2 })));
        }
    }
}

TEST_P(kernel, deinterleave_drops_what_is_left_out_even_if_not_finite)
{
    const sample origin(0.5F, -3);
    for (const std::size_t length : awkward_lengths) {
        const std::vector<float> kept = random_kept(length);
        series from = random_series(length);
        for (std::size_t n = 0; n < length; ++n) {
            from[n] = kept[n] != 0 ? from[n] : complex(NAN, INFINITY);
        }
        const std::vector<sample> stream(from.begin(), from.end());
        planar to = unwritten(1, length);
        const complex total =
            deinterleave(stream.data(), length, origin, kept.data(), to.mutable_row(0));
        const series expected = reference::deinterleave(from, origin, kept);
        EXPECT_TRUE(agrees(to.row(0), expected));
        EXPECT_TRUE(same_sum(total, reference::sum(expected), length));
    }
}

TEST_P(kernel, interleave)
{
    for (const std::size_t length : awkward_lengths) {
        const table from = random_table(1, length);
        std::vector<sample> stream(length + 1, guard);
        interleave(to_planar(from).row(0), length, stream.data());
        EXPECT_EQ(series(stream.begin(), stream.end() - 1), from[0]);
        EXPECT_EQ(stream.back(), guard);
    }
}

TEST_P(kernel, mix_and_mix_to_streams)
{
    for (const auto [inputs, outputs, length] : awkward_shapes()) {
        SCOPED_TRACE(::testing::Message() << inputs << " inputs, " << outputs << " outputs");
        const table from = random_table(inputs, length);
        const series weights = random_series(static_cast<std::size_t>(inputs) * outputs);
        const series offsets = random_series(outputs);
        const affine_map map{ weights.data(), offsets.data(), outputs };
        const std::vector<float> kept = random_kept(length);
        const std::vector<float> all(length, 1);
        const double tolerance = 2e-6 * inputs;

        planar to = unwritten(outputs, length);
        mix(map, to_planar(from), kept.data(), to);
        const planar streams = to_planar(mix_into_streams(map, from));
        for (int i = 0; i < outputs; ++i) {
            const series row = weights_of(map, i, inputs);
            ASSERT_TRUE(agrees(to.row(i), reference::mix(row, offsets[i], from, kept), tolerance));
            ASSERT_TRUE(
                agrees(streams.row(i), reference::mix(row, offsets[i], from, all), tolerance));
        }
    }
}

TEST_P(kernel, mix_to_streams_writes_zero_for_what_is_not_finite)
{
    constexpr std::size_t length = 35;
    const series weights{ 2, { 2, 1 } };
    const complex offset = 1;
    const series bad{
        { NAN, 0 }, { 0, NAN }, { INFINITY, -INFINITY }, { 0, INFINITY }, { 3e38, 0 }
    };
    for (std::size_t n = 0; n < length; ++n) {
        table from = random_table(2, length);
        from[n % 2][n] = bad[n % bad.size()];
        std::vector<float> finite(length, 1);
        finite[n] = 0;
        const planar streams = to_planar(mix_into_streams({ weights.data(), &offset, 1 }, from));
        EXPECT_TRUE(agrees(streams.row(0), reference::mix(weights, offset, from, finite)));
    }
}

TEST_P(kernel, correlate_fills_its_corner_of_a_larger_matrix)
{
    for (const auto [rows, columns, length] : awkward_shapes()) {
        SCOPED_TRACE(::testing::Message() << rows << " by " << columns);
        const table a = random_table(rows, length);
        const table b = random_table(columns, length);
        const std::size_t stride = rows + 1;
        series sums(stride * columns, guard);
        correlate(to_planar(a), to_planar(b), sums.data(), stride);
        for (int j = 0; j < columns; ++j) {
            for (int i = 0; i < rows; ++i) {
                ASSERT_TRUE(same_sum(sums[j * stride + i], reference::inner(a[i], b[j]), length));
            }
            ASSERT_EQ(sums[j * stride + rows], complex(guard));
        }
    }
}

TEST_P(kernel, autocorrelate_is_hermitian_and_keeps_to_its_stretch)
{
    constexpr std::size_t length = 2200;
    for (const int rows : { 1, 2, 3, 4, 5, 6, 7, 11 }) {
        const table a = random_table(rows, length);
        for (const stretch part : { stretch{ 0, 2208 }, { 32, 2144 }, { 64, 96 }, { 96, 96 } }) {
            SCOPED_TRACE(::testing::Message() << rows << " rows from " << part.begin);
            const auto cut = [&](int i) {
                return series(a[i].data() + part.begin, a[i].data() + std::min(part.end, length));
            };
            const std::size_t stride = rows + 1;
            series sums(stride * rows, guard);
            autocorrelate(to_planar(a), part, sums.data(), stride);
            for (int j = 0; j < rows; ++j) {
                for (int i = 0; i < rows; ++i) {
                    const complex expected = reference::inner(cut(i), cut(j));
                    ASSERT_TRUE(same_sum(sums[j * stride + i], expected, part.end - part.begin));
                    ASSERT_EQ(sums[j * stride + i], std::conj(sums[i * stride + j]));
                }
                ASSERT_EQ(sums[j * stride + rows], complex(guard));
            }
        }
    }
}

TEST_P(kernel, products_keep_their_precision_in_the_longest_block)
{
    const table a = random_table(1, 1 << 20);
    const complex expected = reference::inner(a[0], a[0]);
    const planar block = to_planar(a);
    complex energy;
    autocorrelate(block, { 0, block.padded() }, &energy, 1);
    EXPECT_LT(std::abs(energy / expected - 1.0), 3e-7);
}

TEST_P(kernel, column_energy)
{
    for (const std::size_t length : awkward_lengths) {
        for (const int rows : { 1, 2, 5 }) {
            const table a = random_table(rows, length);
            planar energy = to_planar({ series(length, NAN) });
            column_energy(to_planar(a), energy.mutable_row(0).re);
            EXPECT_TRUE(agrees(energy.row(0), reference::column_energy(a)));
        }
    }
}

} // namespace
} // namespace gr::bca::kernels
