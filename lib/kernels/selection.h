// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::bca::kernels {

//! The value that std::nth_element would put at `rank`, but without its unpredictable branches.
//! It overwrites the values.
float order_statistic(float* values, std::ptrdiff_t count, std::ptrdiff_t rank);

} // namespace gr::bca::kernels
