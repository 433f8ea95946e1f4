// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/separator.h>
#include <pmt/pmt.h>

#include <bitset>
#include <cstdint>
#include <optional>

namespace gr::bca {

//! Decides which blocks get a `status` message. It counts samples, so that replays repeat.
class status_schedule
{
public:
    //! In samples; 0 for a few messages a second. Throws std::invalid_argument if negative.
    void set_interval(std::int64_t samples);
    std::int64_t interval() const { return d_interval; }

    //! Call for every block, in order.
    bool is_due(const block_report& report, std::optional<double> sample_rate);

private:
    std::int64_t d_interval = 0;
    std::optional<std::size_t> d_samples_since_last;
    std::bitset<max_inputs> d_locked;
};

std::vector<double> port_sinrs(const block_report& report);
std::vector<bool> port_locks(const block_report& report);

//! The `status` dictionary for the block that `source` has just taken, at `offset`.
template <typename Core>
pmt::pmt_t status_message(const Core& source, const block_report& report, std::uint64_t offset);

} // namespace gr::bca
