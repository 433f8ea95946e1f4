// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// A scene in a history, with the truth that the tracker's parts would otherwise get from each
// other.

#include "models/constant_envelope.h"
#include "support/recording.h"
#include "support/seed.h"
#include "tracking/adapter.h"
#include "tracking/history.h"

#include <gtest/gtest.h>

namespace gr::bca::test {

inline constexpr Index length = 4096;
inline const tracking_settings defaults{
    2, objective::J21, 0, true, { -longest_reach, longest_reach }
};

inline double decibels(double ratio) { return 10 * std::log10(ratio); }

//! QPSK and 16-QAM at the symbol rate, on a channel that leaves both room.
inline sim::scene pair(int antennas, double snr_db = 25)
{
    sim::scene description = sim::make_scene(
        antennas, { sim::modulation::QPSK, sim::modulation::QAM16 }, snr_db, seed());
    description.max_condition = 3;
    return description;
}

struct air {
    explicit air(recording heard)
        : scene(std::move(heard)), samples(static_cast<int>(scene.antennas.rows()))
    {
        samples.append(row_pointers(scene.antennas).data(), 0, scene.antennas.cols(), 0);
    }
    explicit air(const sim::scene& description, Index count = length)
        : air(record(description, count))
    {
    }

    window all() const { return samples.view(0, samples.end()); }
    waveform sent(int k) const { return scene.truth.row(k).transpose(); }

    std::vector<cleaned_signal> true_references() const
    {
        std::vector<cleaned_signal> references;
        references.reserve(scene.truth.rows());
        for (int k = 0; k < scene.truth.rows(); ++k) {
            references.push_back({ { constant_envelope(), 1, 1e-3, 1e-3, 1e3, 1, true }, sent(k) });
        }
        return references;
    }

    //! The transmitters, of whose channels nothing is known.
    estimate blank() const
    {
        estimate state = empty_estimate(scene.antennas.rows());
        state.transmitters.resize(scene.truth.rows());
        for (transmitter& one : state.transmitters) {
            one.channel.terms = { matrix::Zero(state.antennas(), 1) };
        }
        state.correlation.setZero(state.size(), state.size());
        return state;
    }

    //! What a receiver learns that is given the signals.
    adaptation trained(const estimate& prior, lag_range lags = {}) const
    {
        return learn(prior, all(), true_references(),
                     { std::vector(prior.size(), lags), prior.degree(), length }, defaults);
    }

    //! In dB, at any gain.
    double sinr(const waveform_view& z, int k, instant start = 0) const
    {
        const waveform truth = sent(k).segment(start, z.size());
        const double share = std::norm(inner(z, truth)) / (energy(z) * energy(truth));
        return decibels(share / (1 - share));
    }

    recording scene;
    history samples;
};

} // namespace gr::bca::test
