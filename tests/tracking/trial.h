// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// One test bench for every scene: play it through the separator, and compare with the truth.

#include "support/scoring.h"

#include <gnuradio/bca/separator.h>

#include <gtest/gtest.h>

namespace gr::bca::test {

inline constexpr Eigen::Index block = default_block_length;

//! 1 unless the program is given --gtest_random_seed, which then tries other scenes.
std::uint64_t seed();

//! Two QPSK and two 16-QAM transmitters.
sim::scene mixed_scene(int antennas, double snr_db);
//! Gives each transmitter pulses at a rate of its own, and a carrier offset.
sim::scene over_the_air(sim::scene description);
separator_settings settings_for(const recording& scene);

//! One transmitter as the antennas hear it, without noise.
streams heard_from(const Eigen::VectorXcd& direction, const stream_view& sent);

struct separation {
    streams outputs;
    std::vector<block_report> reports;
    std::vector<Eigen::Index> starts; //!< of each report's block
    int delay = 0;

    //! Runs the next columns of the antennas through the separator, up to `end`.
    void extend(separator<std::complex<float>>& core, const streams& antennas, Eigen::Index end);
    int locked_ports(std::size_t report) const;
};

separation separate(const streams& antennas, const separator_settings& settings);

//! Whole blocks, from `first` to before `last`.
struct blocks {
    Eigen::Index first;
    Eigen::Index last;

    template <typename Matrix>
    auto of(const Matrix& samples) const
    {
        return samples.middleCols(first * block, (last - first) * block);
    }
};

//! In dB.
struct limits {
    double gap = 0.3;       //!< below the receiver trained on the same stretch
    double tag_error = 0.5; //!< the median over the blocks
    double boast = 2;       //!< in any block
};

//! Expects one port to carry the source through the whole stretch at one gain and phase, with true
//! tags. Returns that port.
int expect_received(const recording& scene,
                    const separation& result,
                    int source,
                    blocks stretch,
                    limits allowed = {});

//! Separates a still scene, and expects all of the first `sources` once two blocks have passed.
separation expect_all_received(const recording& scene, limits allowed = {}, int sources = -1);

//! The true SINR of a port in one block, against whichever source suits it best.
double
best_true_sinr_db(const recording& scene, const separation& result, int port, Eigen::Index index);

//! The gain from a source to a port.
std::complex<double>
gain(const recording& scene, const separation& result, int source, int port, blocks stretch);

} // namespace gr::bca::test
