// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

#include <cstdint>
#include <limits>
#include <memory>
#include <string>

namespace gr::bca {

class signal_model;
using model_ptr = std::shared_ptr<const signal_model>;

//! 1/SINR where nothing is known: -30 dB.
inline constexpr double unknown_inverse_sinr = 1000;

//! How well a model explains an output z = gain * s + e, where s has unit power.
struct model_fit {
    model_ptr model; //!< as this output leaves it
    double gain = 1;
    //! The share of z that the reference does not explain. N samples pin each leak into z down to
    //! about misfit / N, and -log(misfit) is the likelihood by which models are compared.
    double misfit = 1;
    //! 1/SINR, by the model's own residual. It is an upper bound unless the fit is reliable.
    double inverse_sinr = unknown_inverse_sinr;
    double evidence = 0;           //!< nats in favour of the model, against Gaussian noise
    double correlation_length = 1; //!< samples of the misfit for each independent one
    bool reliable = false;         //!< the residual is small enough to rule out a mixture

    //! It explains a fifth of the output or less, as any model does of OFDM or of a few samples of
    //! speech.
    bool is_faint() const { return misfit > 0.8; }
};

struct cleaned_signal : model_fit {
    //! The estimate of s. Its error is not correlated with e, so that a regression on it is not
    //! drawn toward the filter that made z.
    waveform reference;
    Index margin = 0; //!< samples at each end for which there is no estimate
};

//! What is known about one transmitter's signal. Models are immutable.
class signal_model : public std::enable_shared_from_this<signal_model>
{
public:
    virtual ~signal_model() = default;

    //! `start` is the time of z's first sample in the stream.
    virtual cleaned_signal clean(const waveform_view& z, std::int64_t start) const = 0;

    //! The modulation, or else the family.
    virtual std::string name() const = 0;

    //! The power of the signal's own echoes from which they have to be equalised.
    virtual double tolerable_echo() const { return std::numeric_limits<double>::infinity(); }
    bool has_symbols() const { return tolerable_echo() < std::numeric_limits<double>::infinity(); }
    //! Whether it has symbols at one sample each.
    bool is_at_symbol_rate() const { return tolerable_echo() == 0; }
    bool has_pulses() const { return has_symbols() && !is_at_symbol_rate(); }
    //! Whether its Q rail follows half a symbol after I.
    virtual bool is_staggered() const { return false; }
    //! The model of the same signal, turned by a phase.
    virtual model_ptr turned(double /*phase*/) const { return shared_from_this(); }
    //! The same model with `factor` times its roll-off; null if there is none.
    virtual model_ptr with_other_pulse(double /*factor*/) const { return nullptr; }
    //! The same model on the next carrier up or down that gives the same symbols; or else null.
    virtual model_ptr with_other_carrier(int /*direction*/) const { return nullptr; }
    //! The model of the strongest term, were the signal a sum of simpler ones; else null.
    virtual model_ptr strongest_term() const { return nullptr; }
    //! Whether a close fit to `z` is only that of simpler signals, alone or summed.
    virtual bool fits_simpler_signals(const waveform_view& /*z*/, std::int64_t /*start*/) const
    {
        return false;
    }
    //! 1/SINR, by how sharp the edges are of a box that `z` fills evenly; or else unknown.
    virtual double edge_blur(const waveform_view& /*z*/, std::int64_t /*start*/) const
    {
        return unknown_inverse_sinr;
    }
    //! What rounding any signal to its points would leave, if they are dense enough to fit any; or
    //! 0.
    virtual double rounding_noise() const { return 0; }
    //! Samples that it needs to judge an output.
    virtual Index shortest_window() const { return 96; }
};

/*!
 * \brief The reference that follows from any function g(z) with the given mean derivative.
 *
 * By Stein's lemma g - derivative * z is not correlated with e. The reference is the projection of
 * z on it. Sets the misfit, the evidence and the correlation length too, and leaves the gain at 1.
 */
cleaned_signal extrinsic_reference(const waveform_view& z, waveform g, double derivative);

//! Sets the gain and scales the reference to it.
void set_gain(cleaned_signal& cleaned, double gain);

} // namespace gr::bca
