// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/linear_modulation.h"
#include "receiver/regressors.h"

namespace gr::bca {

//! Null unless the model is one of symbols whose constellation is known.
inline const modem_state* modem_of(const model_ptr& model)
{
    const auto* linear = dynamic_cast<const linear_modulation*>(model.get());
    return linear != nullptr && linear->state().points != nullptr ? &linear->state() : nullptr;
}

//! Whether errors in the symbols are too rare to matter.
inline bool is_errorless(const model_fit& fit)
{
    const modem_state* modem = modem_of(fit.model);
    return modem != nullptr && fit.reliable &&
           modem->variance < modem->points->errorless_variance();
}

//! Samples a symbol; 1 for a signal that has none.
inline double period_of(const model_ptr& model)
{
    const modem_state* modem = modem_of(model);
    return modem != nullptr ? 1 / modem->clock.rate : 1;
}

//! What a window's first round knows of a transmitter, while only those before it are cancelled.
struct first_stage {
    model_ptr model; //!< null for one that was found in this window
    int reach = 0;
    matrix weights;
    bool reliable = false; //!< it ended the last window so
};

//! A transmitter that is rebuilt and cancelled, as it passes from one window to the next.
struct user {
    int id = 0; //!< for the ports; 0 until they have had its symbols
    model_fit fit;
    filter_shape channel;
    column_vector signature; //!< how the antennas hear it in step with its output
    first_stage first;
    double leak = 0;         //!< of the others' wrong decisions into its symbols, as a power
    bool recognised = false; //!< its model was chosen on an output without errors
    bool confirmed = false;  //!< its decisions have been reliable
    bool has_left = false;   //!< its transmission ended in an earlier window
};

//! A user in one window.
struct detection : user {
    stretch on_air;
    Index margin = 0;   //!< samples at each end of that stretch that cannot be rebuilt
    waveform output;    //!< filtered from the antennas less the others, at unit gain
    waveform reference; //!< as in cleaned_signal
    matrix taps;        //!< of the channel, for regressors of its shape
    waveforms share;    //!< of the antennas' samples: the reference through the channel

    // As in demodulation, for the stretch on the air. There are none without a linear modulation.
    waveform symbols;
    waveform phases;
    kernels::symbol_times peaks{};

    //! Whether its symbols go to a port.
    bool has_symbols() const
    {
        // One that is found after its end may have had a port already.
        return confirmed && !has_left && modem_of(fit.model) != nullptr &&
               (id != 0 ? on_air.length() > 0 : on_air.end == output.size());
    }
    bool is_lost() const { return first.reliable && !fit.reliable && on_air.length() > 0; }
};

} // namespace gr::bca
