// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/file.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gr::bca::capture {

//! What a separator's tags say about one block on one port.
struct verdict {
    double sinr_db = 0;
    bool locked = false;
    bool new_source = false;
};

//! Consecutive blocks in which one port carried one transmitter.
struct transmission {
    std::uint64_t start = 0;
    std::uint64_t end = 0; //!< one past its last sample
    std::uint64_t samples = 0;
    std::uint64_t locked_samples = 0;
    double sinr_db_sum = 0; //!< over its samples

    //! The mean of decibels, so that good blocks cannot hide bad ones.
    double sinr_db() const { return sinr_db_sum / static_cast<double>(samples); }
    double locked_share() const
    {
        return static_cast<double>(locked_samples) / static_cast<double>(samples);
    }

    //! Takes in a later one.
    transmission& operator+=(const transmission& later);
};

//! Writes sinr.csv, and gathers each port's blocks into transmissions.
class block_log
{
public:
    static constexpr const char* header = "sample,source,sinr_db,locked\n";

    block_log(const path& name, std::size_t num_ports);

    //! Ends the port's block and starts its next.
    void start_block(std::size_t port, std::uint64_t position, const verdict& said);
    //! The port's current block holds something other than zeros. Its rows name it `source`.
    void mark_active(std::size_t port, std::size_t source);
    //! Cuts every block here. While calibrating, the ports count as idle whatever their tags say.
    void set_calibrating(std::uint64_t position, bool calibrating);
    //! Ends every block, and brings the file up to date.
    void flush(std::uint64_t position);

    const std::vector<transmission>& transmissions(std::size_t port) const
    {
        return d_ports[port].history;
    }

private:
    struct port_state {
        std::optional<verdict> said;
        std::uint64_t start = 0;
        bool active = false;
        std::size_t source = 0;
        std::vector<transmission> history;
    };

    void end_block(std::size_t port, std::uint64_t position);
    void end_blocks(std::uint64_t position);
    void write_rows();

    file d_file;
    std::uint64_t d_file_size = 0;
    std::string d_rows = header;
    std::vector<port_state> d_ports;
    bool d_calibrating = false;
};

} // namespace gr::bca::capture
