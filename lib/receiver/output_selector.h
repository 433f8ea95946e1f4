// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "receiver/joint_detector.h"
#include "receiver/linear_history.h"
#include "receiver/port_names.h"
#include "receiver/symbol_ports.h"

namespace gr::bca {

//! Cancelling is worth its work for a gain of 1 dB where symbols are in error, and otherwise for
//! 6 dB, which is a step to the next constellation.
inline double worthwhile_ratio(const model_fit& linear) { return is_errorless(linear) ? 4 : 1.26; }

//! Gives the ports each transmitter once: from the canceller or the tracker, whichever is clearer.
class output_selector
{
public:
    //! The tracker's transmission that carries a user, if any does.
    struct rival {
        const linear_transmission* linear = nullptr;
        double advantage = std::numeric_limits<double>::infinity(); //!< the user's, in noise power
        bool covers = false; //!< it reaches back over all the symbols that are due
    };
    struct pairing {
        std::vector<rival> of_user;
        std::vector<const linear_transmission*> others; //!< those that the users do not explain
        //! The tracker follows some transmitter far better, as in fast motion. What cancelling
        //! then leaves of it can pass for further users, so none is to be trusted.
        bool tracker_wins = false;
    };
    static pairing pair(const joint_detector& detector, const linear_history& linear);

    //! Whether any user gains enough on the tracker. Less will do to go on than to start.
    static bool helps(const joint_detector& detector, const pairing& pairs, bool goes_on);

    //! The tracker's outputs alone. The result refers to them.
    std::vector<symbol_ports::output> pass(const std::vector<linear_output>& outputs,
                                           instant start);
    //! A window's outputs up to `end`, with the users named. Without `cancels`, the tracker's
    //! take over from theirs.
    std::vector<symbol_ports::output>
    select(joint_detector& detector, const pairing& pairs, instant end, bool cancels);

    const port_names& names() const { return d_names; }

private:
    //! How far the ports have had one of the tracker's outputs.
    struct progress {
        int tracker_id;
        int name;
        instant end;
    };

    void name_users(joint_detector& detector, const pairing& pairs);

    port_names d_names;
    std::vector<progress> d_passed;
    instant d_end = 0; //!< of all that was given
};

} // namespace gr::bca
