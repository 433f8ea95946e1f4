// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// One test bench for every scene: play it through the separator, and compare with the truth.

#include "support/scoring.h"
#include "support/seed.h"

#include <gnuradio/bca/separator.h>

#include <gtest/gtest.h>

namespace gr::bca::test {

inline constexpr Eigen::Index block = default_block_length;

//! Two QPSK and two 16-QAM transmitters.
sim::scene mixed_scene(int antennas, double snr_db);
//! Gives each transmitter pulses at a rate of its own, and a carrier offset.
sim::scene over_the_air(sim::scene description);
separator_settings settings_for(const recording& scene);

inline std::string name_of_modulation(const testing::TestParamInfo<sim::modulation>& test)
{
    return sim::modulation_names()[static_cast<int>(test.param)];
}

//! One transmitter as the antennas hear it, without noise.
streams heard_from(const Eigen::VectorXcd& direction, const stream_view& sent);

struct stretch {
    Eigen::Index begin;
    Eigen::Index end;

    Eigen::Index size() const { return end - begin; }
    template <typename Matrix>
    auto of(const Matrix& samples) const
    {
        return samples.middleCols(begin, size());
    }
};

//! In units of the default block length, wherever the separator's own blocks end.
inline stretch blocks(Eigen::Index first, Eigen::Index last)
{
    return { first * block, last * block };
}

struct placed_report : block_report {
    stretch time;

    int locked_ports() const;
};

struct separation {
    streams outputs;
    std::vector<placed_report> reports;
    int delay = 0;

    //! Runs the next columns of the antennas through the separator, up to `end`.
    void extend(separator<std::complex<float>>& core, const streams& antennas, Eigen::Index end);
    //! The reports, cut to `time`, of which `shortest` samples or more remain.
    std::vector<placed_report> during(stretch time, Eigen::Index shortest = 1) const;
    int new_sources(int port, stretch time) const;
};

separation separate(const streams& antennas, const separator_settings& settings);

//! Chance moves the true SINR of fewer samples by more than a dB.
inline constexpr Eigen::Index scorable = 200;

//! In dB.
struct limits {
    double gap = 0.5;     //!< below the receiver trained on the same stretch
    double tag_error = 1; //!< the median over the blocks
    double boast = 3;     //!< in any block
};

//! Expects a port's tags to be true of a source, which may pass a filter between the given lags.
void expect_true_tags(const recording& scene,
                      const separation& result,
                      int source,
                      int port,
                      stretch time,
                      limits allowed,
                      int first_lag = 0,
                      int last_lag = 0);

//! Expects one port to carry the source through the whole stretch at one gain and phase, with true
//! tags. Returns that port.
int expect_received(const recording& scene,
                    const separation& result,
                    int source,
                    stretch time,
                    limits allowed = {});

//! Separates a still scene, and expects all of the first `sources` once two blocks have passed.
separation expect_all_received(const recording& scene, limits allowed = {}, int sources = -1);

//! The true SINR of a port, against whichever source suits it best through a filter within `lags`.
double best_true_sinr_db(
    const recording& scene, const separation& result, int port, stretch time, int lags = 0);

//! The gain from a source to a port.
std::complex<double>
gain(const recording& scene, const separation& result, int source, int port, stretch time);

} // namespace gr::bca::test
