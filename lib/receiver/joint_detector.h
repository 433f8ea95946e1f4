// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "receiver/error_bursts.h"
#include "tracking/window.h"

namespace gr::bca {

/*!
 * \brief Soft successive cancellation in one window.
 *
 * Each user in turn is filtered out of the antennas less the others' shares, cleaned by its model,
 * and subtracted again through the channel that fits best. A reference's error is not correlated
 * with the interference that caused it, so no user's mistakes come back to it through another.
 */
class joint_detector
{
public:
    //! Runs the first round, for users in the order of handed_on().
    joint_detector(const window& samples, const std::vector<user>& known);

    //! Cancels one more, given an output at unit gain that is zero where it is unknown.
    void add(model_ptr model, waveform output);
    void remove(int index);
    //! Cleans a user's output with another model.
    void remodel(int index, const model_ptr& model);
    //! The same, once its filter has been trained again.
    void refilter(int index, const model_ptr& model);
    //! Goes back to what was known of a user before this window.
    void restart(int index);
    //! Gives each channel the taps and the motion that pay for themselves.
    void choose_shapes();
    //! More rounds and repairs of error bursts, until they gain nothing.
    void settle();

    //! Takes those whose decisions are reliable for transmitters from now on.
    void confirm();

    //! Brings user::leak up to date.
    void estimate_leaks();

    //! Whether envelopes can take up so much of a user's signal that wrong symbols would fit too.
    bool is_ambiguous(const detection& one) const;

    //! The users for the next window. With `reorder`, the easiest to decide come first.
    std::vector<user> handed_on(bool reorder) const;

    int size() const { return static_cast<int>(d_users.size()); }
    const std::vector<detection>& users() const { return d_users; }
    std::vector<detection>& users() { return d_users; }
    instant start() const { return d_start; }
    Index length() const { return d_residual.rows(); }
    const Eigen::ArrayXf& kept() const { return d_kept; }
    const waveforms& residual() const { return d_residual; }
    //! Where every user can be rebuilt.
    stretch inside() const;
    //! The log-determinant of the residual's covariance: minus the log-likelihood of a sample.
    double residual_level() const;
    //! The same, were a user's output cleaned with another model.
    double level_with(int index, const signal_model& model) const;

private:
    void run_rounds();
    bool repair();
    std::vector<hard_decisions> decide_hard() const;
    joint_detector with(const std::vector<hard_decisions>& decided) const;
    void decide(detection& one, waveform output, const model_ptr& model);
    void subtract(detection& one);
    void choose_shape(detection& one);
    stretch fitted_part(const detection& one) const;
    matrix covariance(const waveforms& residual) const;
    int filter_reach(int channel_reach, Index samples) const;

    instant d_start;
    Eigen::ArrayXf d_kept;
    waveforms d_residual; //!< zero where a sample is left out
    std::vector<detection> d_users;
};

} // namespace gr::bca
