// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "real/ports.h"
#include "real/search_schedule.h"

#include <gnuradio/bca/separator.h>

namespace gr::bca::real {

//! Separates real samples, block after block; see gr::bca::separator. Arguments must be valid.
class engine
{
public:
    explicit engine(const separator_settings& settings);

    const block_report&
    process(const float* const* inputs, float* const* outputs, std::size_t available);

    void reset();
    void shorten_memory();
    void set_frozen(bool frozen) { d_frozen = frozen; }
    void set_port_order(const std::vector<int>& order);
    //! The numbers of inputs and outputs must stay as they are.
    void change_settings(const separator_settings& settings) { d_settings = settings; }

    const separator_settings& settings() const { return d_settings; }
    //! Ports by inputs.
    matrix weights() const { return d_weights; }
    //! Inputs by ports.
    matrix channel() const;

private:
    bool is_too_short(const moments& block) const;
    void learn(const matrix& samples, const moments& block);
    void hold(const moments& block);
    void write_report(const std::optional<moments>& block);

    separator_settings d_settings;
    bool d_frozen = false;

    std::optional<moments> d_learnt_from;
    separation d_separation;
    double d_objective_value = 0;
    search_schedule d_schedule;
    port_map d_ports;

    matrix d_weights; //!< those that are applied, a row for each port
    vector d_offsets;
    block_report d_report;
};

} // namespace gr::bca::real
