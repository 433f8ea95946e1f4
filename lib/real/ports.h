// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "real/separation.h"

#include <optional>

namespace gr::bca::real {

//! Which source each port carries, and what it remembers of sources that have gone.
class port_map
{
public:
    port_map(int ports, int inputs);

    //! Gives each of a block's sources the port and the sign that it had.
    void assign(const separation& found);
    //! Port k takes over from port order[k].
    void reorder(const std::vector<int>& order);

    int size() const { return static_cast<int>(d_ports.size()); }
    std::optional<int> source_of(int port) const { return d_ports[port].source; }
    //! Whether the port has changed source since the last call.
    bool take_change(int port);

    //! From a row for each source to a signed row for each port, zero for an idle one.
    matrix gather(const matrix& rows) const;

private:
    struct port_state {
        std::optional<int> source;
        double sign = 1;
        vector channel; //!< of its last source, with that sign; empty if it has had none
        int idle_blocks = 0;
        bool changed = false;

        bool recently_used() const;
    };

    matrix recognise(const separation& found) const;
    matrix claims(const separation& found, const matrix& likeness) const;

    std::vector<port_state> d_ports;
    bool d_square;
};

} // namespace gr::bca::real
