// SPDX-License-Identifier: GPL-3.0-or-later
// One iteration is one block, and items are samples on each antenna. Counters:
//   median_us, p99_us  the time of a block
//   sinr_db            the true SINR of the worst transmitter
//   peak_mib           the receiver's resident memory at its highest, acquisition included
//   steady_blocks      the median cold start over the median steady block

#include "fastica.h"
#include "resident_memory.h"
#include "workload.h"

#include <gnuradio/bca/separator.h>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>

namespace gr::bca::bench {
namespace {

using bca_separator = separator<std::complex<float>>;

// The speed of a receiver that stays below this is of no interest.
constexpr double least_sinr_db = 10;
// Runs are of fixed length, so that each holds the same share of reclassifications and retries.
constexpr int most_blocks = 2048;
constexpr int fewest_blocks = 32;
constexpr int samples_for_each_run = 1 << 26; // on all antennas together
// By then the tracker's reclassifications have become as rare as they will be.
constexpr int settling_blocks = 64;
constexpr int blocks_for_each_cold_start = 64;

double quantile(std::vector<double> values, double share)
{
    std::sort(values.begin(), values.end());
    return values[std::lround(std::ceil(share * static_cast<double>(values.size()))) - 1];
}

//! Times each iteration by `block`, which returns its seconds. Returns their median.
template <typename Block>
double time_blocks(benchmark::State& state, const player& input, Block block)
{
    std::vector<double> seconds;
    std::int64_t samples = 0;
    seconds.reserve(state.max_iterations);
    for ([[maybe_unused]] auto iteration : state) {
        seconds.push_back(block());
        samples += input.length();
        state.SetIterationTime(seconds.back());
    }
    state.SetItemsProcessed(samples);
    state.counters["median_us"] = 1e6 * quantile(seconds, 0.5);
    state.counters["p99_us"] = 1e6 * quantile(seconds, 0.99);
    return quantile(seconds, 0.5);
}

void report_sinr(benchmark::State& state, double sinr_db)
{
    state.counters["sinr_db"] = sinr_db;
    if (sinr_db < least_sinr_db) {
        state.SkipWithError(("not separated: " + std::to_string(sinr_db) + " dB").c_str());
    }
}

template <typename Receiver>
void track(benchmark::State& state, const workload& load)
{
    player input(load);
    const memory_peak memory;
    Receiver receiver(load.settings());
    for (int block = 0; block < std::min<int>(settling_blocks, state.max_iterations / 2); ++block) {
        input.play(receiver);
    }
    time_blocks(state, input, [&] { return input.play(receiver); });
    state.counters["peak_mib"] = memory.mib();
    if (load.separable()) {
        report_sinr(state, input.worst_sinr_db());
    }
}

//! The first block of a new receiver, each time on other samples.
template <typename Receiver>
void acquire(benchmark::State& state, const workload& load)
{
    player input(load);
    Receiver settled(load.settings());
    std::vector<double> steady(2 * static_cast<std::size_t>(settling_blocks));
    std::generate(steady.begin(), steady.end(), [&] { return input.play(settled); });

    std::vector<double> sinrs_db;
    const double cold = time_blocks(state, input, [&] {
        Receiver receiver(load.settings());
        const double seconds = input.play(receiver);
        sinrs_db.push_back(load.separable() ? input.worst_sinr_db() : 0);
        return seconds;
    });
    state.counters["steady_blocks"] = cold / quantile(steady, 0.5);
    if (load.separable()) {
        report_sinr(state, quantile(sinrs_db, 0.5));
    }
}

using measurement = void (*)(benchmark::State&, const workload&);

void add(const std::string& prefix, measurement measure, const workload& load, int iterations)
{
    benchmark::RegisterBenchmark((prefix + load.name()).c_str(), measure, load)
        ->Iterations(iterations)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
}

int blocks_for(const workload& load)
{
    return std::clamp(samples_for_each_run / load.antennas / load.block_length, fewest_blocks,
                      most_blocks);
}

int cold_starts_for(const workload& load) { return blocks_for(load) / blocks_for_each_cold_start; }

bool add_benchmarks()
{
    const std::vector<workload> shared{ { air::QAM, 2, 2 },   { air::QAM, 4, 4 },
                                        { air::QAM, 16, 8 },  { air::QAM, 32, 16 },
                                        { air::QAM, 64, 32 }, { air::PULSE_SHAPED, 5, 3 } };
    const std::vector<workload> ours_alone{
        { air::NOISE, 5, 3 }, { air::NEVER_LOCKS, 5, 3 }, { air::QAM, 4, 2 }, { air::ECHOES, 4, 2 }
    };
    for (const workload& load : shared) {
        add("track/bca/", track<bca_separator>, load, blocks_for(load));
        add("track/fastica/", track<fastica>, load, blocks_for(load));
    }
    for (const workload& load : ours_alone) {
        add("track/bca/", track<bca_separator>, load, blocks_for(load));
    }
    for (const auto& [antennas, outputs] : { std::pair{ 4, 4 }, { 16, 8 } }) {
        for (const int length : { 1 << 7, 1 << 9, 1 << 14, 1 << 17, max_block_length }) {
            const workload load{ air::QAM, antennas, outputs, length };
            add("track/bca/", track<bca_separator>, load, blocks_for(load));
        }
    }
    for (const workload& load : shared) {
        add("acquire/bca/", acquire<bca_separator>, load, cold_starts_for(load));
        add("acquire/fastica/", acquire<fastica>, load, cold_starts_for(load));
    }
    for (const workload& load : ours_alone) {
        add("acquire/bca/", acquire<bca_separator>, load, cold_starts_for(load));
    }
    return true;
}

[[maybe_unused]] const bool added = add_benchmarks();

} // namespace
} // namespace gr::bca::bench
