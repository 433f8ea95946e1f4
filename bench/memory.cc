// SPDX-License-Identifier: GPL-3.0-or-later
// The memory that a separator and a receiver hold through motion and traffic, and how often a
// steady block allocates. Fails if they hold too much, or more and more.

#include "resident_memory.h"
#include "support/recording.h"

#include <gnuradio/bca/receiver.h>

#include <atomic>
#include <cstdio>

extern "C" void* __libc_malloc(std::size_t size); // NOLINT(bugprone-reserved-identifier)

namespace {
std::atomic<long> allocations = 0;
} // namespace

extern "C" void* malloc(std::size_t size) noexcept
{
    ++allocations;
    return __libc_malloc(size);
}

namespace gr::bca::bench {
namespace {

constexpr Eigen::Index block = default_block_length;
constexpr Eigen::Index blocks = 256;

sim::scene steady(int antennas)
{
    sim::scene scene = sim::make_scene(
        antennas, { sim::modulation::QPSK, sim::modulation::QAM16, sim::modulation::PSK8 }, 25);
    for (int k = 0; k < 3; ++k) {
        scene.transmitters[k].samples_per_symbol = 2.6 + 0.5 * k;
        scene.transmitters[k].carrier_offset = 0.001 * k;
    }
    return scene;
}

sim::scene busy(int antennas)
{
    sim::scene scene = steady(antennas);
    scene.doppler = 2e-5;
    scene.echoes = { { 1.6, -12 } };
    scene.transmitters[2].bursts = { 9000 };
    return scene;
}

template <typename Process>
void play(const test::streams& antennas, const Process& process)
{
    for (Eigen::Index at = 0; at + block <= antennas.cols();) {
        at += static_cast<Eigen::Index>(process(test::row_pointers(antennas, at).data()).length);
    }
}

//! Prints the peak after each quarter of the soak.
template <typename Process>
bool stays_flat(const char* name, const test::streams& antennas, const Process& process)
{
    constexpr int plays_a_quarter = 4;
    const memory_peak memory;
    std::array<double, 4> peaks{};
    std::printf("%-10s%9td", name, antennas.rows());
    for (double& peak : peaks) {
        for (int round = 0; round < plays_a_quarter; ++round) {
            play(antennas, process);
        }
        std::printf("%8.1f", peak = memory.mib());
    }
    const bool holds = peaks[3] < (antennas.rows() > 5 ? 64 : 16) && peaks[3] < 1.25 * peaks[1];
    std::printf("%s\n", holds ? "" : "  too much");
    return holds;
}

bool soak(int antennas)
{
    const test::streams heard = test::record(busy(antennas), blocks * block).antennas;
    test::streams outputs = test::streams::Ones(antennas, block);
    const auto to = test::row_pointers(outputs);
    separator<std::complex<float>> streams({ antennas, antennas });
    receiver symbols({ antennas, 3 });
    const bool first = stays_flat("separator", heard, [&](const auto* from) {
        return streams.process(from, to.data(), block);
    });
    const bool second = stays_flat("receiver", heard, [&](const auto* from) {
        symbols.take_symbols();
        return symbols.process(from, block);
    });
    return first && second;
}

void count_allocations()
{
    constexpr int antennas = 5;
    test::streams outputs = test::streams::Ones(antennas, block);
    const auto to = test::row_pointers(outputs);
    separator<std::complex<float>> streams({ antennas, antennas });
    int without = 0;
    play(test::record(steady(antennas), blocks * block).antennas,
         [&](const auto* from) -> const block_report& {
             const long before = allocations;
             const block_report& report = streams.process(from, to.data(), block);
             without += allocations == before ? 1 : 0;
             return report;
         });
    std::printf("%d of a still scene's first %td blocks allocate nothing.\n", without, blocks);
}

} // namespace
} // namespace gr::bca::bench

int main()
{
    using namespace gr::bca::bench;
    count_allocations();
    std::printf("%-10s%9s   peak MiB after each quarter\n", "block", "antennas");
    const bool small = soak(5);
    return soak(16) && small ? 0 : 1;
}
