// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/estimate.h"

#include <optional>

namespace gr::bca {

//! Which transmitter is on which port. One that pauses keeps its port until another needs it.
class port_map
{
public:
    explicit port_map(int ports) : d_ports(ports) {}

    //! Takes note of who is on the air from this time on.
    void update(const estimate& state, instant time);
    void reorder(const std::vector<int>& order);

    int size() const { return static_cast<int>(d_ports.size()); }
    //! The index in the estimate of the port's transmitter, if that is on the air.
    std::optional<int> transmitter_on(int port) const { return d_ports[port].index; }
    bool is_reserved_for(int id) const;
    //! Whether the port has changed its transmitter since the last call.
    bool take_news(int port);

private:
    struct port_state {
        int id = 0;
        std::optional<int> index;
        model_fit fit; //!< the last reliable one of its transmitter, if there was any
        column_vector signature;
        instant last_heard = 0; //!< when it was last seen to be on the air
        bool just_left = false;
        bool news = false;
    };

    double claim(int port,
                 const transmitter& source,
                 const column_vector& signature,
                 double rank,
                 instant time) const;

    std::vector<port_state> d_ports;
};

} // namespace gr::bca
