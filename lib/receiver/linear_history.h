// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "receiver/regressors.h"
#include "tracking/estimate.h"

namespace gr::bca {

//! One of the tracker's transmitters in one block.
struct linear_output {
    const transmitter& source;
    waveform_view samples;
    bool locked;
};

//! The recent part of one of the tracker's outputs, without a pause.
struct linear_transmission {
    int id = 0;
    instant start = 0;
    std::vector<sample> samples;
    model_fit fit;
    bool locked = false;
    bool on_air = true;

    instant end() const { return start + static_cast<instant>(samples.size()); }
    //! Which samples of a window it covers.
    stretch in_window(instant first, Index length) const
    {
        return stretch{ start - first, end() - first }.within({ 0, length });
    }
    Eigen::Map<const waveform> between(instant from, instant to) const
    {
        return { samples.data() + (from - start), to - from };
    }
};

//! What the tracker has given lately, in the order in which the transmissions began.
class linear_history
{
public:
    //! All that are on the air from `start` on. Samples before `needed` may go.
    void append(const std::vector<linear_output>& outputs, instant start, instant needed);
    const std::vector<linear_transmission>& transmissions() const { return d_transmissions; }

private:
    std::vector<linear_transmission> d_transmissions;
};

} // namespace gr::bca
