// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "receiver/user.h"

#include <deque>

namespace gr::bca {

//! The ids by which the ports know transmitters, whether the tracker or the canceller has them.
class port_names
{
public:
    //! For a transmitter that the tracker knows by this id.
    int of_linear(int tracker_id);
    //! 0 if no transmitter of the tracker has this name.
    int tracker_id(int name) const;
    //! From now on this transmitter of the tracker alone has the name; none if its id is 0.
    void give(int name, int tracker_id);

    //! Notes how a transmitter can be recognised when it is found again.
    void remember(int name, const modem_state& modem, column_vector signature);
    //! The name under which a new user is remembered, or 0. None that is `taken` will do.
    int recall(const user& one, const std::vector<int>& taken) const;
    //! For a stranger: the name of the tracker's output that carries it, or else a new one.
    int assign(const user& one, int tracker_id, const std::vector<int>& taken);

private:
    struct linear_name {
        int tracker_id;
        int name;
    };
    struct fingerprint {
        int name;
        const constellation* points;
        double rate;
        column_vector signature;
    };

    // The latest come first.
    std::deque<linear_name> d_linear;
    std::deque<fingerprint> d_fingerprints;
    int d_last_name = 0;
};

} // namespace gr::bca
