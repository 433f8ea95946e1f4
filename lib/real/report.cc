// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/report.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::real {

port_report report_source(const separation::rating& source)
{
    // What floats can hold.
    constexpr double highest_sinr_db = 110;
    port_report report;
    report.active = true;
    if (source.inverse_sinr >= 0) {
        report.sinr_db =
            std::clamp(-10 * std::log10(source.inverse_sinr), lowest_sinr_db, highest_sinr_db);
        report.alpha = source.alpha;
        report.locked = source.locked;
    }
    return report;
}

// An output holds all that the inputs have of its source, so the SINR of other weights follows from
// their coherence with that output.
port_report report_weights(const vector& weights, const separation& found, const moments& block)
{
    const vector heard = block.covariance * weights;
    const double power = weights.dot(heard);
    if (!(power > 0)) {
        port_report silent;
        silent.active = !weights.isZero(0);
        return silent;
    }
    separation::rating best;
    for (int i = 0; i < found.size(); ++i) {
        const vector own = found.weights.row(i);
        const double coherence =
            std::pow(own.dot(heard), 2) / (power * own.dot(block.covariance * own));
        const separation::rating& source = found.ratings[i];
        const double inverse_sinr = (1 + source.inverse_sinr) / std::min(coherence, 1.0) - 1;
        if (inverse_sinr < best.inverse_sinr) {
            best = source;
            best.inverse_sinr = inverse_sinr;
            // A lock under a low tag rests on the contrast, and holds while under 3 dB are lost.
            best.locked &=
                within_lock(inverse_sinr, true) || inverse_sinr <= 2 * source.inverse_sinr;
        }
    }
    return report_source(best);
}

obstacle find_obstacle(const separation& found)
{
    if (found.size() == 0) {
        return obstacle::NO_SIGNAL;
    }
    const auto locked = std::count_if(found.ratings.begin(), found.ratings.end(),
                                      [](const auto& source) { return source.locked; });
    // One unlocked source beside locked ones is a Gaussian one, and separated like them.
    return locked == 0 || locked + 1 < found.size() ? obstacle::TOO_MANY_TRANSMITTERS
                                                    : obstacle::NONE;
}

} // namespace gr::bca::real
