// SPDX-License-Identifier: GPL-3.0-or-later
// The channel selector on a KrakenSDR's five streams. Items are input samples of each antenna.

#include "frontend/channel_selector.h"
#include "support/recording.h"

#include <benchmark/benchmark.h>

namespace gr::bca {
namespace {

constexpr int antennas = 5;
constexpr double sample_rate = 2.4e6;
constexpr double offset = 250e3;
// About what the scheduler hands over in one call.
constexpr int length = 4096;

void select_channel(benchmark::State& state)
{
    const double bandwidth = 1e3 * static_cast<double>(state.range(0));
    frontend::channel_selector selector(antennas, sample_rate, offset, bandwidth,
                                        state.range(1) != 0);
    test::streams inputs =
        test::record(sim::make_scene(antennas, { sim::modulation::QPSK }, 20), length).antennas;
    test::streams outputs(antennas, length);
    const auto from = test::row_pointers(inputs);
    const auto to = test::row_pointers(outputs);
    for ([[maybe_unused]] auto iteration : state) {
        selector.push(from.data(), length);
        selector.pull(to.data(), std::min<std::size_t>(selector.ready(), length));
    }
    state.SetItemsProcessed(state.iterations() * length);
    state.counters["decimation"] = selector.decimation();
    state.counters["seconds_of_signal"] =
        benchmark::Counter(length / sample_rate, benchmark::Counter::kIsIterationInvariantRate);
}

BENCHMARK(select_channel)
    ->Name("selector/5")
    ->ArgNames({ "kHz", "remove_dc" })
    ->ArgsProduct({ { 12, 100, 800 }, { 0, 1 } });

} // namespace
} // namespace gr::bca
