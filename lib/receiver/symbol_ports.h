// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "receiver/preamble_sync.h"

#include <map>

namespace gr::bca {

//! Demodulates each transmitter's output, and decides which port gets its symbols.
class symbol_ports
{
public:
    //! One transmitter in one block.
    struct output {
        int id;
        waveform_view samples;
        std::int64_t start; //!< as for symbol_stream::append()
        model_ptr model;
        bool locked;
        bool ends = false;       //!< the transmission does, with these samples
        double unseen_noise = 0; //!< on the symbols, beyond what they show themselves
    };

    symbol_ports(int ports, preamble_list preambles);
    symbol_ports(const symbol_ports&) = delete;
    symbol_ports& operator=(const symbol_ports&) = delete;

    //! All that are on the air, the most wanted first. The others pause.
    void add(const std::vector<output>& outputs);
    //! Ends every transmission.
    void flush() { add({}); }
    //! After a flush: from here on, ids mean other transmitters, and time 0 is this input sample.
    void restart(std::int64_t origin);
    void reorder(const std::vector<int>& order);

    std::vector<symbol_block> take_symbols();
    //! 0 if the port is idle.
    int id_on(int port) const;
    //! By the port's last symbols. new_source is told once.
    port_report take_report(int port);

private:
    struct source {
        explicit source(const preamble_list& preambles) : sync(preambles) {}

        symbol_stream stream;
        preamble_sync sync;
        double unseen_noise = 0;
        bool on_air = false;
        bool has_symbols = false; //!< in this transmission
    };

    struct port_state {
        std::optional<int> preamble;
        int id = 0;
        std::int64_t last_used = 0; //!< in blocks given
        bool news = false;
        port_report report;
    };

    void demodulate(source& from, bool ends);
    void deliver(int id, source& from);
    std::optional<int> choose_port(int id, const source& from) const;
    bool is_vacant(const port_state& port) const;

    preamble_list d_preambles;
    std::map<int, source> d_sources;
    std::vector<port_state> d_ports;
    std::vector<symbol_block> d_symbols;
    std::int64_t d_blocks_given = 0;
    std::int64_t d_origin = 0;
};

} // namespace gr::bca
