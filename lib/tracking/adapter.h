// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// An estimate and a window in, a better estimate out.

#include "tracking/channel_fit.h"

namespace gr::bca {

struct adaptation : channel_fit {
    window samples;
    //! One for each transmitter, as long as the window, and zero where it is unknown.
    std::vector<cleaned_signal> references;
    waveforms cleaned_outputs; //!< from which the references were made
    //! In a moving channel: by what factor the predicted outputs were better than decisions need.
    double decision_margin = 0;
    bool filter_is_given = false; //!< it does not follow from the channels
    Index remembered = 0;         //!< as in fit_plan

    //! Samples that the channels' polynomials cover.
    Index span() const { return samples.length() + remembered; }
};

struct adaptation_plan {
    double fresh = 0; //!< samples of the window that no earlier adaptation has counted
    bool find_echoes = false;
    int most_rounds = 4;
    Index remembered = 0; //!< as in fit_plan
};

//! The longest stretch of z that has no long gap in it, as its first sample and its length.
std::pair<Index, Index> longest_stretch(const waveform_view& z);

//! Zeroes a reference around each gap of z that has swallowed whole symbols.
void forget_around_gaps(waveform& reference, const waveform_view& z);

//! A model's reference for an output whose unusable samples are zero, on the same samples.
template <typename Cleaner>
cleaned_signal clean_usable(const waveform_view& z, instant start, const Cleaner& clean)
{
    const auto [begin, length] = longest_stretch(z);
    cleaned_signal cleaned = clean(z.segment(begin, length), start + begin);
    waveform whole = waveform::Zero(z.size());
    const Index known = cleaned.reference.size() - 2 * cleaned.margin;
    whole.segment(begin + cleaned.margin, known) = cleaned.reference.segment(cleaned.margin, known);
    if (cleaned.margin > 0) { // its pulses overlap
        forget_around_gaps(whole, z);
    }
    cleaned.reference = std::move(whole);
    return cleaned;
}

cleaned_signal clean(const signal_model& model, const waveform_view& z, instant start);

//! The outputs, with zeros wherever the filter touches a sample that is left out.
waveforms
usable_outputs(const estimate& state, const window& samples, const tracking_settings& settings);

//! The channels, the noise and the filter that go with these references.
adaptation learn(const estimate& prior,
                 const window& samples,
                 std::vector<cleaned_signal> references,
                 const fit_plan& plan,
                 const tracking_settings& settings);

//! Combines, cleans and learns, until the outputs stand still.
adaptation adapt(const estimate& prior,
                 const window& samples,
                 const adaptation_plan& plan,
                 const tracking_settings& settings);

std::vector<lag_range> channel_lags(const estimate& state);

} // namespace gr::bca
