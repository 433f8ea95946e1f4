// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/separator_cc.h>

using namespace gr::bca;

void bind_separators(py::module_& module)
{
    py::enum_<objective>(module, "objective")
        .value("J1", objective::J1)
        .value("J21", objective::J21)
        .value("J22", objective::J22)
        .value("J2INF", objective::J2INF);

    py::class_<separator_cc, gr::block, gr::basic_block, separator_cc::sptr>(module, "separator_cc")
        .def(py::init(&separator_cc::make),
             py::arg("num_inputs"),
             py::arg("num_outputs"),
             py::arg("block_length") = default_block_length,
             py::arg("objective") = objective::J21,
             py::arg("alpha") = 0.0,
             py::arg("refine") = true,
             py::arg("remove_dc") = true,
             py::arg("taps") = 1,
             py::arg("bursts") = false)
        .def("delay", &separator_cc::delay);
}
