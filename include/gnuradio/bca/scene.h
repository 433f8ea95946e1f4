// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>

#include <complex>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

//! Simulated airwaves. Times are in samples, and frequencies in cycles a sample.
namespace gr::bca::sim {

enum class modulation {
    BPSK,
    QPSK,
    PSK8,
    QAM16,
    QAM32, //!< cross
    QAM64,
    QAM128, //!< cross
    QAM256,
    APSK16,
    APSK32,
    GMSK,    //!< BT = 0.4, as in AIS
    FSK,     //!< binary, continuous phase, modulation index 1
    TONE,    //!< a bare carrier
    FM,      //!< by a noise-like message as wide as the symbol rate
    NOISE,   //!< Gaussian
    UNIFORM, //!< I and Q continuous and uniform
    OQPSK,   //!< Q half a symbol after I; plain QPSK at one sample a symbol
    PI4QPSK, //!< every other symbol turned by 45 degrees
    AM,      //!< with its carrier, by syllables and pauses as wide as the symbol rate
    SSB,     //!< the upper sideband alone, of the same message
    OOK,     //!< on for half the symbols, always with rectangular pulses
    OFDM,    //!< QPSK subcarriers; samples_per_symbol is the oversampling
};

inline constexpr std::uint64_t forever = std::numeric_limits<std::uint64_t>::max();

struct interval {
    std::uint64_t start = 0;
    std::uint64_t end = forever; //!< one past the last sample
};

//! Random bursts that never overlap each other.
struct burst_traffic {
    int length = 0;            //!< 0: no bursts
    int slot = 0;              //!< bursts start in slots of this length; 0: at any time
    int jitter = 0;            //!< the longest delay of a burst in its slot
    double load = 0.5;         //!< the share of slots used or, without slots, of time on the air
    int group = 0;             //!< transmitters in the same group above 0 pick the same slots
    bool keep_channel = false; //!< false: each burst comes from a new direction
};

struct ofdm_layout {
    int size = 64;   //!< of the transform
    int used = 52;   //!< subcarriers, half on each side of an empty one at the centre
    int prefix = 16; //!< in samples of the transform
};

struct transmitter {
    sim::modulation modulation = sim::modulation::QPSK;
    double power_db = 0;
    //! 1: plain symbols. Above: root-raised-cosine pulses on a clock with a random phase.
    double samples_per_symbol = 1;
    double rolloff = 0.35;
    double carrier_offset = 0;
    std::vector<interval> on_air = {}; //!< in order; empty: always
    burst_traffic bursts = {};         //!< in place of on_air
    bool rectangular = false;          //!< pulses, in place of root-raised-cosine ones
    //! The amplifier's input back-off from saturation: -20 is nearly a hard limiter.
    double backoff_db = std::numeric_limits<double>::infinity();
    double carrier_drift = 0; //!< what the carrier offset gains with each sample
    double linewidth = 0; //!< of the phase noise: a random walk of 2 pi linewidth rad^2 a sample
    ofdm_layout ofdm = {};
};

//! A further path from every transmitter, with a random gain at each antenna.
struct echo {
    double delay = 1;        //!< may be fractional
    double power_db = -6;    //!< against the direct path
    std::uint64_t start = 0; //!< the first sample at which it is heard
};

//! One antenna's tuner. It acts on the signals and the noise alike.
struct tuner {
    double gain_db = 0;
    double iq_gain_db = 0;       //!< of Q over I
    double iq_phase = 0;         //!< in radians: Q becomes Q cos(iq_phase) + I sin(iq_phase)
    double frequency_offset = 0; //!< by which it shifts all that it hears
    double linewidth = 0;        //!< of its own phase noise, as a transmitter's
};

//! What the receiver does to the signal, in this order: tuners, DC, impulses, converter.
struct impairments {
    double dc = 0;                  //!< the magnitude of each antenna's offset
    double impulse_rate = 0;        //!< the share of samples hit, on all antennas at once
    double impulse_power_db = 30;   //!< against a 0 dB transmitter
    double full_scale = 0;          //!< I and Q are clipped here; 0: never
    int bits = 0;                   //!< of a converter that spans full_scale; 0: no rounding
    std::uint64_t dc_start = 0;     //!< there is no DC before this sample
    double dc_settling = 0;         //!< the time constant with which it then rises; 0: a step
    std::vector<tuner> tuners = {}; //!< one for each antenna; empty: all are perfect
};

struct scene {
    int num_antennas = 4;
    std::vector<transmitter> transmitters;
    //! The mean power of one 0 dB transmitter at one antenna, over the noise there.
    double snr_db = 30;
    std::uint64_t seed = 1;
    //! Transmitters j and k draw symbols from a t-copula with parameter correlation^|j - k|.
    double correlation = 0;

    //! The direct paths, row-major, antennas by transmitters. Empty: Rayleigh, of unit mean power.
    std::vector<std::complex<float>> channel;
    double max_condition = 10;        //!< of a Rayleigh channel, before the transmitters' powers
    std::vector<std::uint64_t> jumps; //!< in order: the channel is drawn anew at these samples
    double doppler = 0;               //!< the highest Doppler shift of the fading
    std::vector<echo> echoes;
    std::vector<double> antenna_delays; //!< how late each antenna is; empty: none is

    sim::impairments impairments;
};

//! Of echoes and late antennas: bounds the simulator's memory.
inline constexpr int max_delay = 1 << 16;
inline constexpr int max_transmitters = 256;

//! Throws std::invalid_argument, naming the field and its range.
BCA_API void validate(const scene& description);

//! A scene with one 0 dB transmitter at the symbol rate for each modulation given.
BCA_API scene make_scene(int num_antennas,
                         const std::vector<modulation>& modulations,
                         double snr_db,
                         std::uint64_t seed = 1);

//! A 2x2 scene::channel in which each polarisation leaks into the other, isolation_db down.
BCA_API std::vector<std::complex<float>> dual_polarisation_link(double isolation_db,
                                                                std::uint64_t seed);

struct transmission {
    int transmitter = 0;
    interval time;
};

//! Everything that the scene puts on the air in its first samples, by start, cut off at length.
BCA_API std::vector<transmission> transmissions(const scene& description, std::uint64_t length);

struct symbol {
    double time = 0;           //!< of its pulse's peak in the truth; for offset QPSK, of I's
    std::complex<float> value; //!< before the amplifier and the carrier
};

/*!
 * \brief The symbols of one transmitter that peak in the first samples, while it is on the air.
 *
 * Throws std::invalid_argument unless its modulation has a constellation.
 */
BCA_API std::vector<symbol> sent_symbols(const scene& description, int index, std::uint64_t length);

//! The points at unit mean power; none unless the modulation is linear. Pi/4-QPSK has 8.
BCA_API std::vector<std::complex<float>> constellation(modulation kind);

//! "bpsk", "8psk", "16qam" and so on, in the order of the enumeration.
BCA_API const std::vector<std::string>& modulation_names();
//! Ignores case. Throws std::invalid_argument, listing the names.
BCA_API modulation modulation_from_name(const std::string& name);

} // namespace gr::bca::sim
