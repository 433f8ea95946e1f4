// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/bca/settings.h>
#include <gnuradio/block.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gr::bca {

/*!
 * \brief What separator_cc, separator_ff and dca_separator_ff share.
 *
 * Every output has a `sinr` and a `locked` tag at the first sample of every block. The message
 * ports are `command` (in) and `status` (out); see docs/separators.md.
 *
 * Any thread may call these methods during a run. Setters apply from the next block, and throw
 * std::invalid_argument for a bad value. Getters describe the last block.
 */
class BCA_API separator_block : virtual public gr::block
{
public:
    //! Forgets everything, as after a retune.
    virtual void reset() = 0;

    //! While frozen the matrix stays as it is, and the tags stay true.
    virtual void set_frozen(bool frozen) = 0;
    virtual bool frozen() const = 0;

    //! Port k takes over the transmitter of port order[k].
    virtual void set_port_order(const std::vector<int>& order) = 0;

    //! Samples between status messages; 0 for a few messages a second.
    virtual void set_status_interval(std::int64_t samples) = 0;
    virtual std::int64_t status_interval() const = 0;

    //! See separator_settings. dca_separator_ff refuses these three.
    virtual void set_alpha(double alpha) = 0;
    virtual void set_objective(bca::objective objective) = 0;
    virtual void set_refine(bool refine) = 0;
    virtual separator_settings settings() const = 0;

    //! Samples by which the outputs lag the inputs; taps / 2.
    virtual int delay() const = 0;
    //! Each output's SINR in dB.
    virtual std::vector<double> sinr() const = 0;
    //! Whether each output carries one separated transmitter.
    virtual std::vector<bool> locked() const = 0;
    //! Transmitters on the air, with or without a port.
    virtual int num_sources() const = 0;

    //! Why the streams ended early, as when memory ran out; empty if they did not.
    virtual std::string error() const = 0;
};

//! A separator_block on streams of Sample.
template <typename Sample>
class BCA_API basic_separator_block : public separator_block
{
public:
    using sample_type = Sample;

    //! See separator::matrix().
    virtual std::vector<Sample> matrix() const = 0;
    //! See separator::filters().
    virtual std::vector<Sample> filters() const = 0;
    //! Each port's transmitter as the antennas hear it, row-major: num_inputs by num_outputs.
    virtual std::vector<Sample> channel() const = 0;
};

} // namespace gr::bca
