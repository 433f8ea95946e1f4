// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/bca/scene.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace gr::bca::sim {

//! Plays a scene as an endless stream, which is the same however it is cut up. Not thread-safe.
class BCA_API simulator
{
public:
    //! Throws std::invalid_argument, naming the field and its range.
    explicit simulator(const scene& description);
    ~simulator();
    simulator(const simulator&) = delete;
    simulator& operator=(const simulator&) = delete;

    /*!
     * \brief Writes the next samples of every antenna and, unless truth is null, every transmitter.
     *
     * The truth is what went on the air, after the amplifier and on its carrier: at unit power
     * while the transmitter is on, zero while it is off, and in step with the direct path.
     */
    void generate(std::complex<float>* const* antennas,
                  std::complex<float>* const* truth,
                  std::size_t length);

    void set_snr_db(double snr_db);
    //! A disabled transmitter is silent whatever its schedule says.
    void set_enabled(int transmitter, bool enabled);

    const scene& description() const;
    //! The number of samples generated so far.
    std::uint64_t position() const;
    //! At each antenna, before its tuner.
    double noise_power() const;
    /*!
     * \brief From truth to the tuners' inputs by the direct paths, at the last sample generated.
     *
     * Row-major, antennas by transmitters. It includes their powers; a silent one's column is zero.
     */
    std::vector<std::complex<float>> channel() const;

private:
    struct state;
    std::unique_ptr<state> d_state;
};

} // namespace gr::bca::sim
