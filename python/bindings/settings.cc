// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/settings.h>

using namespace gr::bca;

void bind_settings(py::module_& module)
{
    py::enum_<objective>(module, "objective",
                         "How the outputs' ranges add up to the size of their bounding box.")
        .value("J1", objective::J1, "their product")
        .value("J21", objective::J21, "their sum")
        .value("J22", objective::J22, "their Euclidean norm")
        .value("J2INF", objective::J2INF, "the largest");

    py::enum_<contrast>(module, "contrast", "What dependent component analysis looks for.")
        .value("NON_GAUSSIANITY", contrast::NON_GAUSSIANITY,
               "the squared distance of an output's density from the Gaussian")
        .value("MOMENT", contrast::MOMENT, "the mean of |x|**beta")
        .value("ENTROPY", contrast::ENTROPY, "the differential entropy");

    py::enum_<method>(module, "method", "How sources are told apart.")
        .value("BCA", method::BCA, "bounded component analysis")
        .value("DCA", method::DCA, "dependent component analysis; real samples only");

    using settings = separator_settings;
    py::class_<settings>(module, "separator_settings", "The parameters of a separator.")
        .def(py::init())
        .def_readwrite("num_inputs", &settings::num_inputs)
        .def_readwrite("num_outputs", &settings::num_outputs)
        .def_readwrite("block_length", &settings::block_length)
        .def_readwrite("method", &settings::method)
        .def_readwrite("objective", &settings::objective)
        .def_readwrite("alpha", &settings::alpha)
        .def_readwrite("refine", &settings::refine)
        .def_readwrite("contrast", &settings::contrast)
        .def_readwrite("beta", &settings::beta)
        .def_readwrite("remove_dc", &settings::remove_dc)
        .def_readwrite("taps", &settings::taps)
        .def_readwrite("bursts", &settings::bursts)
        .def_readwrite("live_rate", &settings::live_rate);

    module.attr("max_inputs") = max_inputs;
}
