// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/delay_line.h"
#include "tracking/ensemble.h"

#include <optional>

namespace gr::bca {

//! Which track each output carries, and what it remembers of transmitters that have gone.
class port_map
{
public:
    explicit port_map(const separator_settings& settings);

    //! Hands the ports over from the tracks of one search to those of the next, and turns each
    //! new row to the phase, or the nearest quarter-turn, that its transmitter had.
    void hand_over(const ensemble& before, ensemble& after);

    //! Counts a block.
    void age();
    void reorder(const std::vector<int>& order);

    int size() const { return static_cast<int>(d_ports.size()); }
    std::optional<int> track_of(int port) const { return d_ports[port].track; }
    //! Whether the port has changed transmitter since the last call.
    bool take_news(int port);

    //! A row of weights for each port, zero for an idle one.
    void gather(const matrix& rows, matrix& by_port) const;

private:
    struct port_state {
        std::optional<int> track;
        std::optional<Eigen::RowVectorXcd> channel; //!< of its last transmitter
        int levels = 0;                             //!< of that one's constellation, if known
        int idle_blocks = 0;
        bool news = false;
    };

    void note_channels(const ensemble& before);
    Eigen::MatrixXd recognise(const ensemble& after, const matrix& channel) const;
    Eigen::MatrixXd
    claims(const ensemble& after, const matrix& channel, const Eigen::MatrixXd& likeness) const;

    std::vector<port_state> d_ports;
    bool d_square;
    int d_main_tap; //!< the input where antenna 0 has each transmitter's strongest path
};

} // namespace gr::bca
