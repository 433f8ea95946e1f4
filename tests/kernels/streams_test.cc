// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/streams.h"

#include "fixture.h"

#include <cmath>

namespace gr::bca::kernels {
namespace {

//! Rows as a radio gives them.
struct interleaved {
    explicit interleaved(const table& values)
    {
        for (const series& row : values) {
            pointers.push_back(rows.emplace_back(guarded(row)).data());
        }
    }
    streams view() const { return { pointers.data(), static_cast<std::ptrdiff_t>(rows.size()) }; }

    std::vector<std::vector<sample>> rows;
    std::vector<sample*> pointers;
};

TEST_P(kernel, combine)
{
    for (const auto [inputs, outputs, length] : awkward_shapes()) {
        SCOPED_TRACE(::testing::Message() << inputs << " inputs, " << outputs << " outputs");
        const table from = random_table(inputs, length);
        const series weights = random_series(static_cast<std::size_t>(inputs) * outputs);
        const series offsets = random_series(outputs);
        const interleaved to(table(outputs, series(length, NAN)));
        combine(interleaved(from).view(), guarded(weights).data(), guarded(offsets).data(), outputs,
                static_cast<std::ptrdiff_t>(length), to.pointers.data());
        for (int i = 0; i < outputs; ++i) {
            series row(inputs);
            for (int k = 0; k < inputs; ++k) {
                row[k] = weights[k * outputs + i];
            }
            ASSERT_TRUE(agrees(to.rows[i],
                               reference::mix(row, offsets[i], from, std::vector<float>(length, 1)),
                               2e-6 * inputs));
        }
    }
}

TEST_P(kernel, combine_writes_zero_for_what_is_not_finite)
{
    constexpr std::size_t length = 67;
    const series bad{ { NAN, 0 }, { 0, NAN }, { INFINITY, -INFINITY }, { 3e38, 3e38 } };
    const sample weight = 2;
    const sample offset = 1;
    for (std::size_t n = 0; n < length; ++n) {
        table from{ random_series(length) };
        from[0][n] = bad[n % bad.size()];
        std::vector<float> finite(length, 1);
        finite[n] = 0;
        const interleaved to({ series(length, NAN) });
        combine(interleaved(from).view(), &weight, &offset, 1, length, to.pointers.data());
        EXPECT_TRUE(agrees(to.rows[0], reference::mix({ weight }, offset, from, finite)));
    }
}

TEST_P(kernel, cross_correlate_whole_or_the_lower_triangle)
{
    for (const auto [rows, columns, length] : awkward_shapes()) {
        const table a = random_table(rows, length);
        const table b = random_table(columns, length);
        for (const bool lower : { false, true }) {
            SCOPED_TRACE(::testing::Message() << rows << " by " << columns << ", lower " << lower);
            series sums(static_cast<std::size_t>(rows) * columns, NAN);
            cross_correlate(interleaved(a).view(), interleaved(b).view(),
                            static_cast<std::ptrdiff_t>(length), lower, sums.data());
            for (int j = 0; j < columns; ++j) {
                for (int i = lower ? j : 0; i < rows; ++i) {
                    ASSERT_TRUE(same_sum(sums[j * rows + i], reference::inner(a[i], b[j]), length));
                }
            }
        }
    }
}

TEST_P(kernel, cross_correlate_keeps_its_precision_in_the_longest_block)
{
    const table a = random_table(1, 1 << 20);
    const interleaved stream(a);
    complex energy;
    cross_correlate(stream.view(), stream.view(), 1 << 20, false, &energy);
    EXPECT_LT(std::abs(energy / reference::inner(a[0], a[0]) - 1.0), 3e-7);
}

TEST_P(kernel, inner_products_weights_and_the_samples_that_count)
{
    for (const std::size_t length : awkward_lengths) {
        const auto size = static_cast<std::ptrdiff_t>(length);
        series z = random_series(length);
        const series other = random_series(length);
        ASSERT_TRUE(same_sum(inner(guarded(z).data(), guarded(other).data(), size),
                             reference::inner(z, other), length));

        const std::vector<float> kept = random_kept(length);
        std::vector<sample> weighed = guarded(z);
        weigh(weighed.data(), kept.data(), size);
        std::vector<sample> masked = guarded(z);
        keep_known(masked.data(), weighed.data(), size);
        for (std::size_t n = 0; n < length; ++n) {
            z[n] *= kept[n];
        }
        ASSERT_TRUE(agrees(weighed, z));
        ASSERT_TRUE(agrees(masked, z));
        ASSERT_EQ(count_nonzero(weighed.data(), size), size - std::count(z.begin(), z.end(), 0.0));
    }
}

TEST_P(kernel, chunk_energies)
{
    for (const std::size_t length : awkward_lengths) {
        const series z = random_series(length);
        for (const std::size_t chunk : { 1, 7, 16, 37, 5000 }) {
            std::vector<float> energies((length + chunk - 1) / chunk + 1, -1);
            chunk_energies(guarded(z).data(), static_cast<std::ptrdiff_t>(length),
                           static_cast<std::ptrdiff_t>(chunk), energies.data());
            for (std::size_t n = 0; n < length; n += chunk) {
                const series part(z.data() + n, z.data() + std::min(n + chunk, length));
                ASSERT_TRUE(
                    same_sum(energies[n / chunk], reference::inner(part, part), part.size()));
            }
            EXPECT_EQ(energies.back(), -1);
        }
    }
}

TEST_P(kernel, energy_and_its_first_lag)
{
    for (const std::size_t length : awkward_lengths) {
        const series z = random_series(length);
        const auto size = static_cast<std::ptrdiff_t>(length);
        double found = -1;
        const complex lagged = lagged_energy(guarded(z).data(), size, &found);
        EXPECT_TRUE(same_sum(found, reference::inner(z, z), length));
        EXPECT_TRUE(same_sum(energy(guarded(z).data(), size), reference::inner(z, z), length));
        complex wanted;
        for (std::size_t n = 1; n < length; ++n) {
            wanted += z[n] * std::conj(z[n - 1]);
        }
        EXPECT_TRUE(same_sum(lagged, wanted, length));
    }
}

TEST_P(kernel, shift_and_blend)
{
    const sample offset(0.5F, -2);
    for (const std::size_t length : awkward_lengths) {
        series z = random_series(length);
        const series other = random_series(length);
        const auto size = static_cast<std::ptrdiff_t>(length);
        const float step = 0.5F / static_cast<float>(length + 1);
        std::vector<sample> found = guarded(series(length, NAN));
        shift(guarded(z).data(), size, offset, std::vector<float>(length, 3).data(), found.data());
        blend(found.data(), guarded(other).data(), size, 0.25F, step);
        for (std::size_t n = 0; n < length; ++n) {
            z[n] = 3.0 * (z[n] - complex(offset));
            z[n] += (0.25 + step * static_cast<double>(n)) * (other[n] - z[n]);
        }
        EXPECT_TRUE(agrees(found, z, 1e-5));
    }
}

TEST_P(kernel, rotate_in_place_without_building_up_error)
{
    const complex gain(0.3, -1.1);
    for (const std::size_t length : { 1, 3, 17, 33, 100'001 }) {
        const double frequency = uniform(-3, 3);
        series z = random_series(length);
        std::vector<sample> stream = guarded(z);
        rotate(stream.data(), static_cast<std::ptrdiff_t>(length), gain, frequency, stream.data());
        for (std::size_t n = 0; n < length; ++n) {
            z[n] *= gain * std::polar(1.0, frequency * static_cast<double>(n));
        }
        EXPECT_TRUE(agrees(stream, z));
    }
}

} // namespace
} // namespace gr::bca::kernels
