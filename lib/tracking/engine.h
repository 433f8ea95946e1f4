// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/burst_cutter.h"
#include "tracking/report.h"

#include <optional>

namespace gr::bca {

//! Separates block after block: cuts each where the air changes, and has the tracker learn from
//! every stretch before it is applied to it. Real samples pass through as complex ones.
class engine
{
public:
    engine(const separator_settings& settings, int rails);
    engine(const engine&) = delete;
    engine& operator=(const engine&) = delete;

    const block_report&
    process(const sample* const* antennas, sample* const* outputs, std::size_t available);

    void reset();
    void shorten_memory() { d_tracker->shorten_memory(); }
    void set_frozen(bool frozen) { d_frozen = frozen; }
    void set_port_order(const std::vector<int>& order);
    //! The shape of the problem must stay as it is.
    void change_settings(const separator_settings& settings);

    const separator_settings& settings() const { return d_settings; }
    int delay() const { return delay_of(d_settings); }
    //! A row for each port.
    matrix weights() const { return d_port_rows.rightCols(d_port_rows.cols() - 1); }
    //! A column for each port.
    matrix channel() const;

private:
    std::size_t
    learn(const sample* const* inputs, std::size_t begin, std::size_t end, int& cuts_left);
    bool skim(const sample* const* inputs, sample* const* outputs, std::size_t length);
    void emit(sample* const* outputs, std::size_t begin);

    separator_settings d_settings;
    delay_line d_taps;
    observation d_block;
    burst_cutter d_cutter;
    std::optional<tracker> d_tracker;
    report_builder d_report;
    matrix d_port_rows;
    std::vector<sample*> d_outputs;
    bool d_frozen = false;
};

} // namespace gr::bca
