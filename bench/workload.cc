// SPDX-License-Identifier: GPL-3.0-or-later
#include "workload.h"

#include "support/scoring.h"

#include <algorithm>
#include <array>

namespace gr::bca::bench {
namespace {

constexpr double snr_db = 30;
// So that small square arrays, too, leave room for 64-QAM.
constexpr double max_condition = 3;
// Samples in a loop. Shaped signals are rated by their correlation over the tracker's whole memory,
// in which a shorter loop's chance correlation would add up and set off searches.
constexpr int symbol_loop = 1 << 16;
constexpr int shaped_loop = 1 << 19;
constexpr int longest_echo = 2;

sim::transmitter transmitter_of(air kind, int index)
{
    constexpr std::array kinds{ sim::modulation::QPSK, sim::modulation::QAM16,
                                sim::modulation::QAM64 };
    sim::transmitter source{ kind == air::NEVER_LOCKS ? sim::modulation::NOISE
                                                      : kinds[index % kinds.size()] };
    if (kind == air::PULSE_SHAPED) {
        source.samples_per_symbol = 3.7 + 0.3 * index;
        source.carrier_offset = 0.003 * (index + 1);
    }
    return source;
}

test::recording record_loop(const workload& load)
{
    const int wanted = load.kind == air::PULSE_SHAPED ? shaped_loop : symbol_loop;
    const int length = std::max(wanted / load.block_length, 1) * load.block_length;
    sim::scene scene = sim::make_scene(load.antennas, {}, snr_db);
    if (load.separable()) {
        scene.max_condition = max_condition;
    }
    const int transmitters = load.kind == air::NEVER_LOCKS ? load.antennas : load.outputs;
    for (int k = 0; k < transmitters && load.kind != air::NOISE; ++k) {
        scene.transmitters.push_back(transmitter_of(load.kind, k));
        scene.transmitters.back().on_air = { { 0, static_cast<std::uint64_t>(length) } };
    }
    if (load.kind == air::ECHOES) {
        scene.echoes = { { 1, -6 }, { longest_echo, -10 } };
    }
    sim::simulator source(scene);
    test::recording loop = test::record(source, length);
    if (load.kind == air::ECHOES) { // those of the last symbols fall on the first
        loop.antennas.leftCols(longest_echo) += test::record(source, longest_echo).antennas;
    }
    return loop;
}

} // namespace

separator_settings workload::settings() const
{
    separator_settings result{ antennas, outputs, block_length };
    result.taps = taps;
    return result;
}

std::string workload::name() const
{
    constexpr std::array names{ "qam", "pulse_shaped", "echoes", "noise", "never_locks" };
    return names[static_cast<int>(kind)] + ("/" + std::to_string(antennas)) + "x" +
           std::to_string(outputs) + "/length:" + std::to_string(block_length) +
           "/taps:" + std::to_string(taps);
}

player::player(const workload& load)
    : d_loop(record_loop(load)), d_inputs(load.antennas, load.block_length),
      d_outputs(load.outputs, load.block_length), d_max_delay(load.taps + longest_echo),
      d_from(test::row_pointers(d_inputs)), d_to(test::row_pointers(d_outputs))
{
    // Resident from now on, they do not count as the receiver's memory.
    d_inputs.setOnes();
    d_outputs.setOnes();
}

void player::advance()
{
    d_position = (d_position + d_length) % d_loop.antennas.cols();
    const Eigen::Index before_seam = std::min(d_inputs.cols(), d_loop.antennas.cols() - d_position);
    d_inputs.leftCols(before_seam) = d_loop.antennas.middleCols(d_position, before_seam);
    d_inputs.rightCols(d_inputs.cols() - before_seam) =
        d_loop.antennas.leftCols(d_inputs.cols() - before_seam);
}

double player::worst_sinr_db() const
{
    const Eigen::Index length = std::min<Eigen::Index>(d_length, default_block_length);
    const test::streams truth = d_loop.truth.replicate(1, 2).middleCols(d_position, length);
    double worst = test::score_limit_db;
    for (int k = 0; k < d_loop.truth.rows(); ++k) {
        const test::match best =
            test::best_match(d_outputs.leftCols(length), truth.row(k), d_max_delay);
        worst = std::min(worst, best.sinr_db);
    }
    return worst;
}

} // namespace gr::bca::bench
