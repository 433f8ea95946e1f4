// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/single_rail.h"

#include "estimation/spectrum.h"
#include "tracking/candidates.h"
#include "tracking/equaliser.h"

namespace gr::bca {
namespace {

constexpr double close_misfit = 0.05;
// The square of BPSK has a line of its whole power. GMSK and FSK have two of half that.
constexpr double least_line = 0.6;

//! One transmitter's part of an antenna's signal.
waveform part_of_antenna(const adaptation& present, int index, Index antenna)
{
    const channel& path = present.state.transmitters[index].channel;
    const waveforms storage = padded(present.references[index].reference, path.lags.reach());
    return combine(path.at(present.samples.middle()).row(antenna),
                   signal_set(storage)
                       .part(path.lags.reach(), present.residual.rows())
                       .delays(path.lags.first, path.lags.last));
}

//! The antenna that hears an output's transmitter best, without the others. At unit power.
waveform heard_alone(const adaptation& present, int index)
{
    Index antenna = 0;
    present.state.transmitters[index].channel.terms[0].rowwise().squaredNorm().maxCoeff(&antenna);
    const auto z = present.cleaned_outputs.col(index);
    // The same echo in the opposite quadrature makes a second output, the conjugate of this one.
    const auto is_mirror_image = [&](int other) {
        const waveform product = z * present.cleaned_outputs.col(other);
        return present.references[other].model &&
               std::abs(strongest_line(product).amplitude) > least_line / 2;
    };
    waveform heard = present.residual.col(antenna);
    for (int k = 0; k < present.state.size(); ++k) {
        if (k == index || is_mirror_image(k)) {
            heard += part_of_antenna(present, k, antenna);
        }
    }
    keep_known(heard, present.residual.col(antenna));
    return heard / static_cast<float>(std::sqrt(mean_power(heard) + 1e-30));
}

} // namespace

std::optional<cleaned_signal>
find_single_rail(const adaptation& present, int index, const tracking_settings& settings)
{
    const cleaned_signal& holder = present.references[index];
    const bool is_decided = holder.model->has_symbols() && !holder.model->is_staggered();
    const bool needs_no_echo = holder.misfit < close_misfit && present.state.reach() == 0;
    if (holder.reliable && (is_decided || needs_no_echo)) {
        return std::nullopt;
    }
    const waveform heard = heard_alone(present, index);
    const spectral_line line = strongest_line(heard.square());
    if (std::abs(line.amplitude) < least_line || is_carrier(heard)) {
        return std::nullopt;
    }
    const window& samples = present.samples;
    const waveform rail =
        0.5F * (heard + rotated(heard.conjugate(), std::polar(1.0, std::arg(line.amplitude)),
                                line.frequency));
    const model_ptr model = recognise_usable(rail, samples.start).model;
    if (!model || !model->has_symbols()) {
        return std::nullopt;
    }
    constexpr int longest = 3; // the echoes' own taps come with the channel
    constexpr int rounds = 12;
    const blind_equaliser equaliser(
        samples.centred(present.state.dc.terms[0]),
        std::clamp(equaliser_reach(samples.length(), samples.antennas.size(), settings), 0,
                   longest),
        samples.start);
    cleaned_signal alone = recognise_usable(equaliser.converge(rail, model, rounds), samples.start);
    const bool is_bpsk = alone.reliable && alone.model->name() == "bpsk" &&
                         alone.misfit < std::max(holder.misfit, close_misfit);
    return is_bpsk ? std::optional(std::move(alone)) : std::nullopt;
}

} // namespace gr::bca
