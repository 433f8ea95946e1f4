// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/simulator.h>

#include <Eigen/Core>

#include <vector>

namespace gr::bca::test {

//! One contiguous row for each antenna, transmitter or output.
using streams = Eigen::Matrix<std::complex<float>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct recording {
    streams antennas;
    streams truth;
    Eigen::MatrixXcd channel; //!< antennas by transmitters, at the last sample
    double noise_power = 0;
};

//! The first samples of a scene.
recording record(const sim::scene& description, Eigen::Index length);
//! The next samples of a running simulator.
recording record(sim::simulator& source, Eigen::Index length);

//! The address of one column in every row of a row-major matrix, as streaming classes take them.
template <typename Matrix>
auto row_pointers(Matrix& matrix, Eigen::Index column = 0)
{
    static_assert(Matrix::IsRowMajor);
    std::vector<decltype(matrix.data())> pointers;
    for (Eigen::Index row = 0; row < matrix.rows(); ++row)
        pointers.push_back(matrix.data() + row * matrix.outerStride() + column);
    return pointers;
}

} // namespace gr::bca::test
