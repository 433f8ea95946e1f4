// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "support/recording.h"

#include <gnuradio/bca/settings.h>

#include <chrono>
#include <string>

namespace gr::bca::bench {

enum class air {
    QAM,          //!< QPSK, 16-QAM and 64-QAM at the symbol rate
    PULSE_SHAPED, //!< the same at about four samples a symbol, with carrier offsets
    ECHOES,       //!< QAM with two echoes
    NOISE,        //!< no transmitter
    NEVER_LOCKS,  //!< as many Gaussian transmitters as antennas
};

//! A separator, at its defaults otherwise, and what it hears: a transmitter an output, at 30 dB.
struct workload {
    air kind;
    int antennas;
    int outputs;
    int block_length = default_block_length;
    int taps = 0;

    bool separable() const { return kind != air::NOISE && kind != air::NEVER_LOCKS; }
    separator_settings settings() const;
    //! Such as "qam/16x8/length:2048/taps:0".
    std::string name() const;
};

//! Plays a workload's scene in a loop. The channel holds across the seam.
class player
{
public:
    explicit player(const workload& load);

    //! Runs the receiver on the next block, and returns how many seconds it took.
    template <typename Receiver>
    double play(Receiver& receiver)
    {
        advance();
        const auto start = std::chrono::steady_clock::now();
        d_length = static_cast<Eigen::Index>(
            receiver.process(d_from.data(), d_to.data(), d_outputs.cols()).length);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    //! The samples in the last block, which may be fewer than were offered.
    Eigen::Index length() const { return d_length; }
    //! The true SINR of the worst transmitter in the last block.
    double worst_sinr_db() const;

private:
    void advance();

    test::recording d_loop;
    test::streams d_inputs; //!< freshly written, as in a flowgraph, whatever the loop's length
    test::streams d_outputs;
    Eigen::Index d_position = 0;
    Eigen::Index d_length = 0;
    int d_max_delay;
    std::vector<std::complex<float>*> d_from;
    std::vector<std::complex<float>*> d_to;
};

} // namespace gr::bca::bench
