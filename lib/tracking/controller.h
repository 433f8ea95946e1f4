// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/change_detector.h"
#include "tracking/conditioner.h"
#include "tracking/new_scene.h"
#include "tracking/range_step.h"
#include "tracking/report_builder.h"
#include "tracking/schedule.h"
#include "tracking/segmenter.h"
#include "tracking/work_budget.h"

namespace gr::bca {

//! Separates complex samples block by block. It decides which part runs, and it alone replaces the
//! estimate.
class controller
{
public:
    explicit controller(const separator_settings& settings, bool symbols_wanted = false);

    const block_report&
    process(const sample* const* inputs, sample* const* outputs, std::size_t available);

    void reset();
    void shorten_memory();
    void set_frozen(bool frozen);
    void set_port_order(const std::vector<int>& order) { d_ports.reorder(order); }
    //! The shape of the problem must stay as it is.
    void change_settings(const separator_settings& settings);

    //! As separator::matrix(), a row for each port.
    matrix weights() const;
    //! As separator::filters().
    matrix filters() const;
    //! A column for each port.
    matrix channel() const;
    //! As separator::response().
    matrix response(int port) const;
    //! Null if the port is idle. Valid until the next call that is not const.
    const transmitter* transmitter_on(int port) const;
    //! The inputs of the last samples given out, with the radio's faults undone or flagged.
    window last_inputs(Index samples) const
    {
        return d_history.view(d_position - samples, d_position);
    }

private:
    enum class route { ADAPTING, RECLASSIFYING, RESUMING, ACQUIRING };

    struct explanation {
        adaptation result;
        route by;
        bool skips_samples = false; //!< the block's first were too few to acquire
    };

    // The ways through a block.
    bool keep_steady(instant end);
    void follow(instant end);

    bool hand_over(const adaptation& next);
    bool follow_known(instant end);
    void wait(instant end);
    void hold(instant end);
    void iterate(instant end);

    std::optional<explanation>
    explain(instant fresh, instant end, bool may_resume, bool may_reclassify);
    explanation explain_change(instant begin, segment& part, bool was_cut);
    std::optional<adaptation> try_resuming(instant begin, instant end);
    std::optional<adaptation> try_adapting(instant fresh, instant end) const;
    std::optional<adaptation> try_shorter(instant begin, segment& part, bool was_cut) const;
    new_scene reacquire(instant begin, segment part);
    explanation reclassify_if_due(adaptation result);

    void adopt(adaptation& result, bool same_transmitters);
    void step(instant end);
    void emit(instant begin, instant end);
    void deliver(const adaptation& result, instant begin, instant end);
    instant screen(instant end);
    bool is_tracking() const;
    double charged_share(Index length, Index offered) const;
    instant usable_end(instant end) const;
    window recent(instant begin, instant end) const;
    const block_report& finish_report();

    separator_settings d_user;
    tracking_settings d_settings;
    history d_history;
    conditioner d_conditioner;
    port_map d_ports;
    report_builder d_report;

    bca::schedule d_schedule;
    work_budget d_budget;
    range_step d_step;

    estimate d_estimate;
    bool d_started = false;
    std::vector<transmitter> d_paused; //!< that still have a port, the latest last
    std::vector<rating> d_ratings;
    std::optional<change_detector> d_detector; //!< while the scene stands still
    double d_objective_value = 0;
    int d_last_id = 0;
    bool d_frozen = false;

    instant d_position = 0;    //!< the input time of the block's first output
    instant d_past_change = 0; //!< the first sample that is surely beyond the last change

    // Of the present call.
    sample* const* d_outputs = nullptr;
    bool d_stream_ends = false;
    bool d_searched = false;
    waveforms d_portless;
};

} // namespace gr::bca
