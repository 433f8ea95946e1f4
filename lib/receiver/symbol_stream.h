// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/linear_modulation.h"

#include <gnuradio/bca/receiver.h>

namespace gr::bca {

//! A block with what the later stages need to know of its modulation.
struct demodulated_block : symbol_block {
    const constellation* points = nullptr;
    bool staggered = false;
    double variance = 1;
};

/*!
 * \brief Turns one transmitter's linear output into symbols, with none lost or repeated.
 *
 * It demodulates overlapping windows and keeps the inside of each. The tracker's model may be
 * stale or fitted anew, so the stream follows clock and carrier itself and takes that as advice.
 */
class symbol_stream
{
public:
    //! Appends the output from `start` on, with the tracker's verdict on it. One that does not
    //! follow on replaces the samples, and may differ from them in phase and delay.
    void append(const waveform_view& z, std::int64_t start, const model_ptr& model, bool locked);
    //! The symbols whose pulses are complete or, if the transmission `ends` here, all.
    std::vector<demodulated_block> take(bool ends);

private:
    std::int64_t end() const { return d_start + static_cast<std::int64_t>(d_samples.size()); }
    void replace_samples(std::int64_t start);
    void search();
    demodulation receive(std::int64_t from, std::int64_t to);
    demodulated_block cut(demodulation& result, std::int64_t from, double until);
    Index resume_at(const waveform& symbols, Index expected) const;
    void forget_before(double time);

    std::vector<sample> d_samples;
    std::int64_t d_start = 0;
    double d_next = -0.5; //!< the next symbol peaks after this time
    waveform d_tail;      //!< the last symbols given

    std::optional<modem_state> d_state;
    std::optional<modem_state> d_advice;
    std::optional<modem_state> d_tried; //!< the last advice that was weighed
    std::int64_t d_advised = 0;         //!< the time from which there has been advice
    std::int64_t d_next_search = 0;
    std::int64_t d_search_wait = 0;
    bool d_output_locked = false;
    bool d_replaced = false; //!< no symbol has come from the present samples yet
};

} // namespace gr::bca
