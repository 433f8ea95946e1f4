// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/review.h"

#include "bca/range_estimate.h"
#include "estimation/echoes.h"
#include "estimation/spectrum.h"
#include "kernels/matrix.h"
#include "kernels/sequence.h"
#include "tracking/appraisal.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Two samples a symbol have a colour near 1.9; symbols with a little echo stay below this.
constexpr double white_colour = 1.5;
// Fitting a model and a direction to Gaussian noise seldom finds more information in a block
// than this, and this much more for each other output to choose the direction among.
constexpr double chance_information = 80;
constexpr double chance_for_each_rival = 2;
// Below this a model's own estimate of its information is too hopeful, and kurtosis decides.
constexpr double least_information = 0.4;
// That of QPSK at -3 dB, and the independent samples that are remembered to see it.
constexpr double least_kurtosis = 0.11;
constexpr double kurtosis_memory = 8000;
constexpr double kurtosis_deviations = 2.5;
// Once evident, a track stays so down to this share of either limit.
constexpr double benefit_of_the_doubt = 0.5;
// Band edges that differ by more than -10 dB are not those of one transmitter, however poor.
constexpr double hidden_incoherence = 0.1;
// Steady envelopes are also tied by a gain that wanders, but less than this.
constexpr double least_entanglement = 0.01;
// Deviations by which two envelopes must be tied.
constexpr double significance = 4.5;

bool is_evident(const track& source, block_shape block, int rivals)
{
    // With hardly more samples than weights, a row can fit any constellation.
    constexpr double samples_for_each_weight = 3;
    if (block.count < samples_for_each_weight * (rivals + 2)) {
        return false;
    }
    const double independent = block.count / source.step_colour;
    const double chance = (chance_information + chance_for_each_rival * rivals) / independent;
    const double deviation = 2 / std::sqrt(source.kurtosis_count);
    const double chance_kurtosis = (kurtosis_deviations + std::sqrt(rivals) / 2) * deviation;
    const double doubt = source.evident ? benefit_of_the_doubt : 1;
    return source.model.recognised() ||

           source.reading.information() > doubt * std::max(chance, least_information) ||
           -source.kurtosis > doubt * std::max(chance_kurtosis, least_kurtosis);
}

} // namespace

void reviewer::review(ensemble& state, const kernels::planar& outputs, block_shape block)
{
    std::vector<track>& tracks = state.tracks;
    d_scratch.resize(1, block.length);
    d_powers.resize(outputs.rows());
    for (int i = 0; i < outputs.rows(); ++i) {
        const kernels::signal z = outputs.row(i);
        d_powers(i) = kernels::lagged_product(z, z, 0).real() / block.count;
        review_model(tracks[i], z, block, state.noise.distortion() > 0);
        for (int rail = 0; rail < 2; ++rail) {
            const kernels::signal alone{ z.rail(rail), z.rail(rail), z.padded };
            const double variance =
                kernels::lagged_product(alone, alone, 0).real() / 2 / block.count;
            tracks[i].alpha[rail] = choose_alpha(z.rail(rail), z.padded, block.count, variance);
        }
    }
    review_envelopes(tracks, outputs, block);
    for (track& source : tracks) {
        source.evident = is_evident(source, block, outputs.rows() - 1);
    }
}

void reviewer::review_model(track& source, kernels::signal z, block_shape block, bool clips)
{
    const kernels::mutable_signal scratch = d_scratch.mutable_row(0);
    autocorrelation lags{ 1.0 };
    if (!is_sure(source)) { // sure decisions are on symbols
        lags = estimate_autocorrelation(z, block.length, scratch);
    }
    source.colour = colour(lags, lags, block.count);
    source.white = source.colour < white_colour;
    source.model = d_chooser.choose(z, block, source.white, source.model, clips);
    source.reading = source.model.read(z, block, scratch);

    source.step_colour = 1;
    if (!source.white) {
        const double linear_part = source.reading.residual.along / source.reading.power;
        kernels::add_scaled(d_scratch.row(0), static_cast<float>(-linear_part), z, scratch);
        source.step_colour = colour(
            estimate_autocorrelation(d_scratch.row(0), block.length, scratch), lags, block.count);
    }
}

//! Two outputs that share two bounded sources, a leak l of each, have envelopes whose covariance
//! is about l times the sum of the sources' kurtoses. Independent outputs have none.
void reviewer::review_envelopes(std::vector<track>& tracks,
                                const kernels::planar& outputs,
                                block_shape block)
{
    const double count = block.count;
    const int size = outputs.rows();
    d_envelopes.resize(size, outputs.length());
    for (int i = 0; i < size; ++i) {
        kernels::squared_modulus(outputs.row(i), d_envelopes.mutable_row(i));
    }
    d_products.resize(size, size);
    kernels::autocorrelate(d_envelopes, { 0, d_envelopes.padded() }, d_products.data(), size);
    const auto covariance = [&](int i, int j) {
        return d_products(i, j).real() / (count * d_powers(i) * d_powers(j)) - 1;
    };
    for (int i = 0; i < size; ++i) {
        track& source = tracks[i];
        const double independent = count / source.step_colour;
        source.kurtosis_count = std::min(source.kurtosis_count, kurtosis_memory) + independent;
        source.kurtosis +=
            (covariance(i, i) - 1 - source.kurtosis) * independent / source.kurtosis_count;
        const kernels::mutable_signal scratch = d_scratch.mutable_row(0);
        kernels::square(outputs.row(i), scratch);
        kernels::square(d_scratch.row(0), scratch);
        const complex corners =
            kernels::sum(d_scratch.row(0)) / (count * d_powers(i) * d_powers(i));
        source.corners += (corners - source.corners) * (independent / source.kurtosis_count);
        tracks[i].entanglement = 0;
        for (int j = 0; j < size; ++j) {
            const double variance = std::abs(covariance(i, i) * covariance(j, j)) *
                                    std::min(tracks[i].colour, tracks[j].colour) / count;
            if (covariance(i, j) <
                -std::max(significance * std::sqrt(variance), least_entanglement)) {
                tracks[i].entanglement -= covariance(i, j);
            }
        }
    }
}

void reviewer::seek_echoes(std::vector<track>& tracks, const kernels::planar& outputs, int taps)
{
    // The work grows with the square of the outputs, so only the block's start is looked at.
    constexpr std::size_t most_samples = 1024;
    constexpr int usual_reach = 12;
    // Outputs that share half of their power at one lag carry one transmitter.
    constexpr double copy_share = 0.5;
    const std::size_t padded = std::min(outputs.padded(), most_samples);
    const auto count = static_cast<double>(std::min(outputs.length(), most_samples));
    const auto start = [&](int i) {
        return kernels::signal{ outputs.row(i).re, outputs.row(i).im, padded };
    };
    for (track& source : tracks) {
        source.echo = 0;
        source.echo_reach = 0;
        source.copy = false;
    }
    for (int i = 0; i < outputs.rows(); ++i) {
        // Only symbols are known to have no correlation of their own.
        for (int j = tracks[i].white ? i : i + 1; j < outputs.rows(); ++j) {
            const double colour = std::min(tracks[i].colour, tracks[j].colour);
            const lagged_ties ties =
                measure_lagged_ties(start(i), start(j), usual_reach + 2 * taps, count / colour);
            for (track* source : { &tracks[i], &tracks[j] }) {
                source->echo += ties.total / (i == j ? 2 : colour);
                source->echo_reach = std::max(source->echo_reach, ties.reach);
            }
            if (i != j && ties.peak > copy_share) {
                const bool clearer =
                    tracks[i].reading.information() > tracks[j].reading.information();
                tracks[clearer ? j : i].copy = true;
            }
        }
    }
}

void reviewer::check_band_edges(ensemble& state, const kernels::planar& outputs)
{
    for (int i = 0; i < state.size(); ++i) {
        track& source = state.tracks[i];
        // With a spare direction only a transmitter on the same bearing can hide in an output, and
        // it would have been there from the start.
        const bool spare = state.noise.has_spare();
        const bool needed = source.evident && !source.white && !is_sharp(source) &&
                            (!spare || state.blocks_followed == 0 || source.incoherence > 0);
        const double found =
            needed ? d_band_edges.incoherence(outputs.row(i), outputs.length(), source.noise) : 0;
        source.incoherence = !spare || found > hidden_incoherence + source.noise ? found : 0;
    }
}

void reviewer::measure_floors(ensemble& state, const kernels::planar& outputs)
{
    d_scratch.resize(1, outputs.length());
    for (int i = 0; i < state.size(); ++i) {
        track& source = state.tracks[i];
        const bool needed =
            source.evident && !source.white && !(state.noise.has_spare() && source.spare_is_noise);
        source.floor = needed ? noise_floor(estimate_autocorrelation(
                                    outputs.row(i), outputs.length(), d_scratch.mutable_row(0)))
                              : 1;
    }
}

} // namespace gr::bca
