// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <limits>

namespace gr::bca {

//! Martin's minimum statistics: the lowest value of the last one to two horizons.
class running_minimum
{
public:
    //! In samples. Speech in a voice channel pauses at least this often.
    static constexpr double horizon = 32768;

    //! With one more value, which stands for this many new samples.
    running_minimum after(double value, double samples) const
    {
        running_minimum next = *this;
        if (d_age >= horizon) {
            next = {};
            next.d_earlier = d_recent;
        }
        next.d_recent = std::min(next.d_recent, value);
        next.d_age += samples;
        return next;
    }

    double value() const { return std::min(d_earlier, d_recent); }

private:
    double d_earlier = std::numeric_limits<double>::infinity();
    double d_recent = std::numeric_limits<double>::infinity();
    double d_age = 0;
};

} // namespace gr::bca
