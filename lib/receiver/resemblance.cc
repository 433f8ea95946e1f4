// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/resemblance.h"

#include "tracking/window.h"

namespace gr::bca {

double explained_energy(const waveform_view& z, const waveform_view& reference)
{
    const waveforms storage = padded(reference, longest_reach);
    const signal_set delays =
        signal_set(storage).part(longest_reach, z.size()).delays(-longest_reach, longest_reach);
    return cross_sum(signal_set(z), delays).cwiseAbs2().maxCoeff() / (energy(reference) + 1e-30);
}

} // namespace gr::bca
