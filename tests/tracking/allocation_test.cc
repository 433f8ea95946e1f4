// SPDX-License-Identifier: GPL-3.0-or-later
// A steady block must not allocate: the allocator's locks and page faults would stall a radio.

#include "tracking/trial.h"

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {
thread_local long allocations = 0;
}

// Eigen and operator new both end up here. The name is glibc's own for its malloc.
extern "C" void* __libc_malloc(std::size_t size); // NOLINT(bugprone-reserved-identifier)

extern "C" void* malloc(std::size_t size) noexcept
{
    ++allocations;
    return __libc_malloc(size);
}

namespace gr::bca::test {
namespace {

//! In the second half of the blocks, which takes in several reviews.
long steady_allocations(const sim::scene& description, int taps = 1)
{
    constexpr Eigen::Index count = 160;
    const recording scene = record(description, count * block);
    separator_settings settings = settings_for(scene);
    settings.taps = taps;
    separator<std::complex<float>> core(settings);
    streams outputs(settings.num_outputs, block);
    const auto to = row_pointers(outputs);
    long total = 0;
    for (Eigen::Index index = 0; index < count; ++index) {
        const auto from = row_pointers(scene.antennas, index * block);
        const long before = allocations;
        core.process(from.data(), to.data(), block);
        total += 2 * index < count ? 0 : allocations - before;
    }
    return total;
}

TEST(allocation, none_on_symbols) { EXPECT_EQ(steady_allocations(mixed_scene(6, 22)), 0); }

TEST(allocation, none_on_pulse_shaped_signals)
{
    EXPECT_EQ(steady_allocations(over_the_air(mixed_scene(6, 18))), 0);
    EXPECT_EQ(steady_allocations(over_the_air(mixed_scene(4, 22))), 0);
}

TEST(allocation, none_with_impulses_and_slow_fading)
{
    sim::scene description = mixed_scene(6, 22);
    description.impairments.impulse_rate = 0.003;
    description.doppler = 1e-7;
    EXPECT_EQ(steady_allocations(description), 0);
}

TEST(allocation, none_with_taps) { EXPECT_EQ(steady_allocations(mixed_scene(5, 22), 3), 0); }

} // namespace
} // namespace gr::bca::test

#endif
