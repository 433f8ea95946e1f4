// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/emitter.h"

#include <algorithm>

namespace gr::bca::sim {

emitter::emitter(const scene& description, int index)
    : d_modulator(description, index), d_amplifier(description, index),
      d_carrier(description.transmitters[index].carrier_offset,
                description.transmitters[index].carrier_drift,
                description.transmitters[index].linewidth,
                random_stream(description.seed, purpose::PHASE_NOISE, index)),
      d_schedule(description, index)
{
}

void emitter::generate(sample* output, std::size_t length)
{
    d_modulator.generate(output, length);
    d_amplifier.amplify(output, length);
    d_carrier.mix(output, length);
    silence_off_times(output, length);
}

void emitter::silence_off_times(sample* output, std::size_t length)
{
    while (length > 0) {
        d_schedule.advance_to(d_position);
        const auto run =
            std::min<std::uint64_t>(length, d_schedule.next_edge(d_position) - d_position);
        if (!d_enabled || !d_schedule.is_on(d_position))
            std::fill_n(output, run, sample());
        output += run;
        length -= run;
        d_position += run;
    }
}

} // namespace gr::bca::sim
