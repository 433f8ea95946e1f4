// SPDX-License-Identifier: GPL-3.0-or-later
#include "support/recording.h"

namespace gr::bca::test {

recording record(const sim::scene& description, Eigen::Index length)
{
    sim::simulator source(description);
    return record(source, length);
}

recording record(sim::simulator& source, Eigen::Index length)
{
    const auto antennas = source.description().num_antennas;
    const auto transmitters = static_cast<Eigen::Index>(source.description().transmitters.size());
    recording result{
        streams(antennas, length), streams(transmitters, length), {}, source.noise_power()
    };
    source.generate(row_pointers(result.antennas).data(), row_pointers(result.truth).data(),
                    length);
    result.channel =
        streams::Map(source.channel().data(), antennas, transmitters).cast<std::complex<double>>();
    return result;
}

} // namespace gr::bca::test
