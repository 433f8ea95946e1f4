// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/trace_ascent.h>

using namespace gr::bca;

namespace {

constexpr auto trace_ascent_doc = R"(Every iterate of the paper's subgradient ascent on one block.

The samples are first centred, reduced to one principal component for each output, and whitened.

Args:
    samples: real, inputs by samples.
    start: outputs by inputs, with independent rows.
    steps: the step size of each iteration.
    objective: the measure of the outputs' bounding box.
    alpha: up to 1, the paper's alpha; 0 chooses from the data.

Returns:
    Iterates by outputs by inputs: the start, then the matrix after each step.)";

py::array_t<double> trace(const real_rows& samples,
                          const real_rows& start,
                          const std::vector<double>& steps,
                          objective kind,
                          double alpha)
{
    return py::cast(trace_ascent(samples, start, steps, kind, alpha));
}

} // namespace

void bind_ascent(py::module_& module)
{
    module.def("trace_ascent", &trace, py::arg("samples"), py::arg("start"), py::arg("steps"),
               py::arg("objective") = objective::J21, py::arg("alpha") = 1.0, trace_ascent_doc);
}
