// SPDX-License-Identifier: GPL-3.0-or-later
#include "bearing/geometry.h"
#include "bindings.h"

#include <gnuradio/bca/direction_finder.h>

using namespace gr::bca;

namespace {

constexpr auto finder_doc = R"(Turns a separator's `status` messages into a bearing for each port.

Bearings are in degrees anticlockwise from the x axis, and go to the `bearings` message port. A port
that is not locked, or whose channel fits no direction, gets NaN.

Args:
    positions: (x, y) of each antenna, in metres.
    frequency: of the channel, in Hz.
    gains: of the receivers, which are taken out; empty if they are alike.)";

} // namespace

void bind_direction_finder(py::module_& module)
{
    py::class_<direction_finder, gr::block, gr::basic_block, direction_finder::sptr>(
        module, "direction_finder", finder_doc)
        .def(py::init(&direction_finder::make), py::arg("positions"), py::arg("frequency"),
             py::arg("gains") = std::vector<gr_complex>())
        .def("set_frequency", &direction_finder::set_frequency, py::arg("frequency"),
             "Sets the channel's frequency, in Hz.")
        .def("set_gains", &direction_finder::set_gains, py::arg("gains"),
             "Sets the receivers' gains; [] if they are alike.")
        .def("bearings", &direction_finder::bearings, "Each port's, from the last status.");

    module.def("circular_array", &bearing::circle, py::arg("num_antennas"), py::arg("radius"),
               "Positions on a circle, with antenna k of n at 360 k / n degrees.");
    module.def("linear_array", &bearing::line, py::arg("num_antennas"), py::arg("spacing"),
               "Positions along the x axis.");
}
