// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>

namespace gr::bca {

//! How the outputs' ranges add up to the size of their bounding box (Inan, Erdogan and Cruces).
enum class objective {
    J1,    //!< their product
    J21,   //!< their sum
    J22,   //!< their Euclidean norm
    J2INF, //!< the largest
};

//! What dependent component analysis looks for in each output (Caiafa).
enum class contrast {
    NON_GAUSSIANITY, //!< the squared distance of its density from the Gaussian
    MOMENT,          //!< the mean of |x|^beta
    ENTROPY,         //!< its differential entropy
};

enum class method {
    BCA, //!< bounded component analysis
    DCA, //!< dependent component analysis; real samples only
};

inline constexpr int max_inputs = 64;
inline constexpr int min_block_length = 16;
inline constexpr int max_block_length = 1 << 20;
//! Limit on num_inputs * taps: the work in each block grows with its cube.
inline constexpr int max_coefficients = 256;
//! Enough samples to acquire dense QAM, and under a millisecond at common radio rates.
inline constexpr int default_block_length = 2048;
//! Kurtosis, the moment that suits most independent sources.
inline constexpr double default_beta = 4;

struct separator_settings {
    int num_inputs = 2;
    int num_outputs = 2; //!< the most transmitters expected
    int block_length = default_block_length;
    bca::method method = bca::method::BCA;

    bca::objective objective = bca::objective::J21;
    double alpha = 0;   //!< 0: chosen from the data; up to 1: the paper's alpha
    bool refine = true; //!< false: the paper's iteration and nothing after it

    bca::contrast contrast = bca::contrast::NON_GAUSSIANITY;
    double beta = default_beta;

    bool remove_dc = true; //!< false keeps a carrier at 0 Hz
    int taps = 0;          //!< of the FIR filter on each antenna; 0: as many as the channel needs
    bool bursts = false;   //!< true: the block tags where transmissions start and end
    //! Samples a second that it must keep up with, even if it then misses packets; 0: none.
    double live_rate = 0;
};

//! The largest `taps` that the other settings allow.
BCA_API int most_taps(const separator_settings& settings);

//! Throws std::invalid_argument, naming the parameter and its range.
BCA_API void validate(const separator_settings& settings);

} // namespace gr::bca
