// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/window.h"

#include "kernels/streams.h"

#include <algorithm>

namespace gr::bca {

Eigen::ArrayXf erode(const Eigen::Ref<const Eigen::ArrayXf>& flags, int reach)
{
    Eigen::ArrayXf result = flags;
    if (reach == 0 || flags.size() == 0 || flags.minCoeff() > 0) {
        return result;
    }
    for (Index n = 0; n < flags.size(); ++n) {
        if (flags(n) == 0) {
            const Index first = std::max<Index>(n - reach, 0);
            result.segment(first, std::min(n + reach + 1, flags.size()) - first).setZero();
        }
    }
    return result;
}

Eigen::ArrayXf window::kept(int reach) const
{
    if (const auto around = Eigen::ArrayXf::Map(flags - reach, length() + 2 * Index{ reach });
        reach == 0 || around.minCoeff() > 0) {
        return around.segment(reach, length());
    }
    return erode(Eigen::ArrayXf::Map(flags - reach, length() + 2 * Index{ reach }), reach)
        .segment(reach, length());
}

waveforms window::centred(const column_vector& offsets) const
{
    waveforms result(length(), antennas.size());
    for (Index a = 0; a < antennas.size(); ++a) {
        kernels::shift(antennas.rows[a], length(), sample(offsets(a)), flags, result.col(a).data());
    }
    return result;
}

column_vector window::mean() const
{
    const Eigen::ArrayXf counted = kept();
    const waveform weights = counted.cast<sample>() / std::max(counted.sum(), 1.0F);
    return cross_sum(antennas, signal_set(waveform_view(weights)));
}

} // namespace gr::bca
