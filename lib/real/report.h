// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "real/separation.h"

#include <gnuradio/bca/separator.h>

namespace gr::bca::real {

//! For a port that carries this source.
port_report report_source(const separation::rating& source);

//! For a port whose weights are not the block's own, as while frozen.
port_report report_weights(const vector& weights, const separation& found, const moments& block);

obstacle find_obstacle(const separation& found);

} // namespace gr::bca::real
