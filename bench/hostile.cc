// SPDX-License-Identifier: GPL-3.0-or-later
// Times the separator on inputs that never let it rest, against GNU Radio's fixed 5x5 matrix.

#include "resident_memory.h"
#include "support/recording.h"

#include <gnuradio/bca/separator.h>
#include <gnuradio/blocks/multiply_matrix.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace gr::bca::bench {
namespace {

using sample = std::complex<float>;

constexpr Eigen::Index block = default_block_length;
constexpr Eigen::Index blocks = 128;

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double stock_seconds_a_block()
{
    constexpr int size = 5;
    constexpr int rounds = 2000;
    const auto stock = gr::blocks::multiply_matrix_cc::make(
        std::vector(size, std::vector(size, gr_complex(0.6F, 0.8F))));
    const test::streams from = test::streams::Ones(size, block);
    test::streams to(size, block);
    const auto read = test::row_pointers(from);
    const auto written = test::row_pointers(to);
    gr_vector_const_void_star inputs(read.begin(), read.end());
    gr_vector_void_star outputs(written.begin(), written.end());
    const double start = processor_seconds();
    for (int round = 0; round < rounds; ++round) {
        stock->work(block, inputs, outputs);
    }
    return (processor_seconds() - start) / rounds;
}

sim::scene pulse_shaped(int antennas, int transmitters)
{
    sim::scene scene =
        sim::make_scene(antennas, std::vector(transmitters, sim::modulation::QPSK), 25);
    scene.max_condition = 1000;
    for (int k = 0; k < transmitters; ++k) {
        scene.transmitters[k].samples_per_symbol = 3.1 + 0.2 * k;
        scene.transmitters[k].carrier_offset = 0.001 * k;
    }
    return scene;
}

std::vector<std::pair<const char*, sim::scene>> hostile_scenes(int antennas)
{
    sim::scene jumps = pulse_shaped(antennas, 2);
    for (Eigen::Index k = 1; k < blocks; ++k) {
        jumps.jumps.push_back(k * block);
    }
    sim::scene bursts = pulse_shaped(antennas, 4);
    for (sim::transmitter& source : bursts.transmitters) {
        source.bursts = { 200 };
    }
    sim::scene noise = pulse_shaped(antennas, 1);
    noise.transmitters[0].power_db = -100;
    sim::scene fading = pulse_shaped(antennas, 2);
    fading.doppler = 3e-3;
    return { { "jumps", jumps },
             { "short bursts", bursts },
             { "overload", pulse_shaped(antennas, antennas + 2) },
             { "noise", noise },
             { "fast fading", fading } };
}

void measure(const char* name, const sim::scene& scene, double live_rate, double stock)
{
    const test::streams antennas = test::record(scene, blocks * block).antennas;
    test::streams outputs = test::streams::Ones(scene.num_antennas, block);
    const memory_peak memory;
    separator_settings settings{ scene.num_antennas, scene.num_antennas };
    settings.live_rate = live_rate;
    separator<sample> core(settings);
    // The work budget is full at the start, so only a long run shows its rate.
    const int repeats = live_rate > 0 ? 64 : 8;
    double total = 0;
    double longest = 0;
    for (Eigen::Index played = 0; played < repeats * antennas.cols();) {
        const Eigen::Index at = played % antennas.cols();
        const double start = processor_seconds();
        played += static_cast<Eigen::Index>(core.process(test::row_pointers(antennas, at).data(),
                                                         test::row_pointers(outputs).data(),
                                                         std::min(block, antennas.cols() - at))
                                                .length);
        const double seconds = processor_seconds() - start;
        total += seconds;
        longest = std::max(longest, seconds);
    }
    std::printf("%8d  %-14s%10.1f%8.2f%8.4f%10.0f%8.1f\n", scene.num_antennas, name,
                live_rate / 1e6, repeats * blocks * block / total / 1e6,
                stock * repeats * blocks / total, longest / stock, memory.mib());
    std::fflush(stdout);
}

} // namespace
} // namespace gr::bca::bench

//! The arguments are the numbers of antennas: 2, 5 and 16 if there are none.
int main(int count, char** arguments)
{
    using namespace gr::bca::bench;
    std::vector<int> arrays(count - 1);
    std::transform(arguments + 1, arguments + count, arrays.begin(), std::atoi);
    // Its speed depends on where its buffers happen to lie.
    const double stock =
        std::min({ stock_seconds_a_block(), stock_seconds_a_block(), stock_seconds_a_block() });
    std::printf(
        "The stock block runs at %.0f MS/s. The longest block is in units of its time for one.\n",
        block / stock / 1e6);
    std::printf("%8s  %-14s%10s%8s%8s%10s%8s\n", "antennas", "input", "live_rate", "MS/s", "ratio",
                "longest", "MiB");
    for (const int antennas : arrays.empty() ? std::vector{ 2, 5, 16 } : arrays) {
        for (const auto& [name, scene] : hostile_scenes(antennas)) {
            for (const double live_rate : { 0.0, 2.4e6 }) {
                measure(name, scene, live_rate, stock);
            }
        }
    }
}
