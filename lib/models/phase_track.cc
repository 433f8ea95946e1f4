// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/phase_track.h"

#include "kernels/streams.h"

#include <cmath>

namespace gr::bca {

void phase_track::turn(waveform& z, double sign, double offset, double step) const
{
    const Index pieces = fitted.wanders ? fitted.values.size() - 1 : 1;
    Index begin = 0;
    for (Index k = 0; k < pieces; ++k) {
        const double from = first + static_cast<double>(k) * spacing;
        const auto end =
            k + 1 < pieces ? static_cast<Index>((from + spacing - offset) / step) : z.size();
        const double slope =
            fitted.wanders ? (fitted.values(k + 1) - fitted.values(k)) / spacing : rate();
        const double phase =
            fitted.values(k) + slope * (offset + static_cast<double>(begin) * step - from);
        kernels::rotate(z.data() + begin, end - begin, std::polar(1.0, sign * phase),
                        sign * slope * step, z.data() + begin);
        begin = end;
    }
}

phase_track follow_phase(const waveform& z, const waveform& reference, Index margin, double chunk)
{
    const Index inside = z.size() - 2 * margin;
    const Index chunks =
        std::max<Index>(static_cast<Index>(static_cast<double>(inside) / chunk), 2);
    Eigen::ArrayXd phases(chunks);
    for (Index k = 0; k < chunks; ++k) {
        const Index begin = margin + k * inside / chunks;
        const Index count = margin + (k + 1) * inside / chunks - begin;
        const complex along = inner(z.segment(begin, count), reference.segment(begin, count));
        const double last = k > 0 ? phases(k - 1) : 0;
        phases(k) = along == 0.0 ? last : last + std::remainder(std::arg(along) - last, two_pi);
    }
    const double spacing = static_cast<double>(inside) / static_cast<double>(chunks);
    return { smooth(phases), static_cast<double>(margin) + (spacing - 1) / 2, spacing };
}

} // namespace gr::bca
