// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/backoff.h"

#include <algorithm>

namespace gr::bca {

bool backoff::tick()
{
    if (--d_left > 0) {
        return false;
    }
    d_period = std::min(2 * d_period, d_longest);
    d_left = d_period;
    return true;
}

} // namespace gr::bca
