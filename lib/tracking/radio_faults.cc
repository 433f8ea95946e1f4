// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/radio_faults.h"

#include "estimation/carriers.h"
#include "estimation/dependence.h"
#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "tracking/tuning.h"

namespace gr::bca {
namespace {

// No radio is worse than -13 dB.
constexpr double strongest_image = 0.05;

//! From 0 for samples that are spread around a circle to 1 for samples on a line.
double impropriety(const waveform_view& z) { return std::abs(inner(z, z.conjugate())) / energy(z); }

double log_volume(const waveforms& signals)
{
    return cholesky(loaded(gram(signals), 1e-6)).log_determinant();
}

//! The residual, less the images that the transmitters send themselves, each from its direction.
waveforms without_own_images(const adaptation& result)
{
    waveforms rest = result.residual;
    for (int k = 0; k < result.state.size(); ++k) {
        if (result.state.transmitters[k].is_modelled()) {
            const waveform& reference = result.references[k].reference;
            const waveform image = reference.conjugate();
            const complex share =
                inner(result.cleaned_outputs.col(k) - reference, image) / (energy(image) + 1e-30);
            rest -= combine(share * result.state.transmitters[k].signature(result.samples.middle()),
                            signal_set(waveform_view(image)));
        }
    }
    return rest;
}

//! For each antenna, in nats a sample: how much the others explain of its conjugate, less twice
//! what they explain of itself.
Eigen::ArrayXd gains_of_swapping(const waveforms& centred)
{
    const matrix covariance = loaded(gram(centred), 1e-6);
    const matrix mirrored = cross_sum(waveforms(centred.conjugate()), centred);
    const matrix precision = cholesky(covariance).inverse();
    Eigen::ArrayXd gains(centred.cols());
    for (Index a = 0; a < gains.size(); ++a) {
        const double power = covariance(a, a).real();
        const matrix others =
            precision - times(precision.col(a), precision.row(a)) / precision(a, a);
        const double as_it_is = std::log(power * precision(a, a).real());
        const double swapped = -std::log1p(
            -times_adjoint(times(mirrored.row(a), others), mirrored.row(a))(0, 0).real() / power);
        gains(a) = std::isfinite(swapped - as_it_is) ? swapped - 2 * as_it_is : 0;
    }
    return gains;
}

iq_correction no_correction(Index antennas)
{
    return { Eigen::ArrayXcd::Ones(antennas), Eigen::ArrayXcd::Zero(antennas) };
}

} // namespace

iq_correction iq_correction::then(const iq_correction& next) const
{
    return { next.direct * direct + next.mirrored * mirrored.conjugate(),
             next.direct * mirrored + next.mirrored * direct.conjugate() };
}

column_vector iq_correction::operator()(const column_vector& y) const
{
    return direct * y.array() + mirrored * y.array().conjugate();
}

std::optional<iq_correction> find_swapped_rails(const waveforms& centred)
{
    const Index antennas = centred.cols();
    if (antennas < 2 || centred.rows() < 4 * tuning::samples_a_parameter * antennas) {
        return std::nullopt;
    }
    const double independent =
        count_samples(centred.col(0)) / correlation_length(centred.col(0), centred.col(0));
    const double chance = chance_gain(static_cast<double>(antennas), harmful_alarm) / independent;
    const Eigen::ArrayXd gains = gains_of_swapping(centred);
    // Of two antennas that mirror each other, the first is taken to be right.
    Index swapped = antennas - 1;
    while (swapped > 0 && gains(swapped) < 0.99 * gains.maxCoeff()) {
        --swapped;
    }
    if (!(gains(swapped) > std::max(chance, 0.1))) {
        return std::nullopt;
    }
    // Two carriers may mirror each other by chance, but not exactly, and their messages do not.
    constexpr double exactly = 0.2; // radians over the window
    const carrier_fit lines = fit_carriers(centred);
    const bool are_two =
        lines.frequencies.size() == 2 && std::abs(lines.frequencies[0] + lines.frequencies[1]) *
                                                 static_cast<double>(centred.rows()) >
                                             exactly;
    if (are_two || gains_of_swapping(lines.sidebands)(swapped) < -chance) {
        return std::nullopt;
    }
    iq_correction correction = no_correction(antennas);
    std::swap(correction.direct(swapped), correction.mirrored(swapped));
    return correction;
}

std::optional<iq_correction> find_lost_rail(const waveforms& centred)
{
    // A real signal gives as much only if it is 33 dB over the noise, and 23 dB weaker elsewhere.
    constexpr double on_a_line = 0.9995;
    constexpr double spread_out = 0.9;
    iq_correction correction = no_correction(centred.cols());
    bool any_lost = false;
    bool any_sound = false;
    for (Index a = 0; a < centred.cols(); ++a) {
        const auto z = centred.col(a);
        // Noise below one step of the converter may move one rail alone, and only now and then.
        const bool is_stepping =
            4 * (z.head(z.size() - 1) == z.tail(z.size() - 1)).count() > z.size();
        const double flatness = is_stepping ? spread_out : impropriety(z);
        correction.direct(a) = flatness > on_a_line ? 0 : 1;
        any_lost = any_lost || flatness > on_a_line;
        any_sound = any_sound || flatness < spread_out;
    }
    const bool is_sure = centred.rows() >= 4 * Index{ tuning::samples_a_parameter };
    return is_sure && any_lost && any_sound ? std::optional(correction) : std::nullopt;
}

std::optional<iq_correction> find_imbalance(const waveforms& centred)
{
    const Index antennas = centred.cols();
    if (centred.rows() < 4 * tuning::samples_a_parameter * antennas) {
        return std::nullopt;
    }
    const matrix covariance = loaded(gram(centred), 1e-6);
    const matrix complementary = cross_sum(centred, waveforms(centred.conjugate()));
    iq_correction correction = no_correction(antennas);
    // Maximum likelihood for circular signals. The first round takes each antenna alone, and keeps
    // what is improper in the signals by chance. The directions without a signal have none of that.
    matrix precision = covariance.diagonal().cwiseInverse().asDiagonal();
    constexpr int rounds = 4;
    for (int round = 0; round < rounds; ++round) {
        const matrix curvature =
            precision.cwiseProduct(covariance) + matrix::Identity(antennas, antennas);
        const column_vector mirrored =
            -times(cholesky(curvature).inverse(), times(precision, complementary).diagonal());
        const matrix cross = complementary * mirrored.conjugate().asDiagonal();
        const cholesky corrected(
            covariance + cross + cross.adjoint() +
            times_adjoint(mirrored, mirrored).cwiseProduct(covariance.conjugate()));
        if (!(mirrored.cwiseAbs2().maxCoeff() < strongest_image)) {
            return std::nullopt;
        }
        correction.mirrored = mirrored;
        precision = corrected.inverse();
    }
    // In nats: images as strong as the noise in one direction.
    constexpr double least_gain = 0.7;
    const double gain =
        cholesky(precision).log_determinant() + cholesky(covariance).log_determinant();
    return gain > least_gain ? std::optional(correction) : std::nullopt;
}

Index count_before_images(const waveforms& whitened, const Eigen::VectorXd& levels)
{
    const double count = std::max(count_samples(whitened.col(0)), 1.0);
    for (Index k = 1; k < whitened.cols(); ++k) {
        const Index stronger = (strongest_image * levels.array() > levels(k)).count();
        // A stronger image is corrected, or found as a copy. Two BPSK signals mirror each other
        // too.
        constexpr double faint_level = 10;
        if (stronger == 0 || levels(k) > faint_level) {
            continue;
        }
        const waveform mirrored = whitened.col(k).conjugate();
        const double shared =
            cross_sum(waveforms(whitened.leftCols(stronger)), signal_set(waveform_view(mirrored)))
                .squaredNorm();
        constexpr double least_share = 0.1;
        const double chance = chance_gain(static_cast<double>(stronger), costly_alarm) *
                              correlation_length(whitened.col(0), mirrored);
        if (shared > count * std::max(least_share * count, chance)) {
            return k;
        }
    }
    return whitened.cols();
}

std::optional<iq_correction> find_images(const adaptation& result)
{
    const Index antennas = result.state.antennas();
    // The error of a limiter's reference is an image of the noise, unless its phase keeps turning.
    const auto mirrors_noise = [](const cleaned_signal& one) {
        return one.model && !one.model->has_symbols() && impropriety(one.reference) > 0.1;
    };
    if (result.count < 8 * tuning::samples_a_parameter ||
        std::any_of(result.references.begin(), result.references.end(), mirrors_noise)) {
        return std::nullopt;
    }
    const waveforms centred = result.samples.centred(result.state.dc.terms[0]);
    iq_correction correction = no_correction(antennas);
    waveforms corrected = result.residual;
    bool pays = false;
    const double chance = chance_gain(1, costly_alarm);
    for (Index a = 0; a < antennas; ++a) {
        const auto residual = result.residual.col(a);
        const waveform image =
            (residual != sample()).select((centred.col(a) - residual).conjugate(), sample());
        const complex share = inner(residual, image) / (energy(image) + 1e-30);
        const double gain = std::norm(share) * energy(image) / (energy(residual) + 1e-30);
        if (std::norm(share) < strongest_image && gain * result.count > chance &&
            broadband_dependence(residual, image) > chance) {
            correction.mirrored(a) = -share;
            corrected.col(a) -= sample(share) * image;
            pays = pays || gain > tuning::worthwhile_gain;
        }
    }
    pays = pays &&
           log_volume(corrected) < log_volume(without_own_images(result)) - tuning::worthwhile_gain;
    return pays ? std::optional(correction) : std::nullopt;
}

} // namespace gr::bca
