// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/trace_ascent.h>

using namespace gr::bca;

namespace {

constexpr auto trace_ascent_doc = R"(Every iterate of the paper's subgradient ascent on one block.

The samples are first centred, reduced to one principal component for each output, and whitened.

Args:
    samples: real or complex, inputs by samples.
    start: outputs by inputs, with independent rows.
    steps: the step size of each iteration.
    objective: the measure of the outputs' bounding box.
    alpha: up to 1, the paper's alpha; 0 chooses from the data.

Returns:
    Iterates by outputs by inputs: the start, then the matrix after each step.
    They are complex if the samples or the start are.)";

bool is_complex(const py::object& values)
{
    const py::array array = py::array::ensure(values);
    return array && array.dtype().kind() == 'c';
}

// Overloads would let a complex64 array pass for a real one, and lose its imaginary parts.
py::array trace(const py::object& samples,
                const py::object& start,
                const std::vector<double>& steps,
                objective kind,
                double alpha)
{
    try {
        if (is_complex(samples) || is_complex(start)) {
            return py::cast(trace_ascent(samples.cast<complex_rows>(), start.cast<complex_rows>(),
                                         steps, kind, alpha));
        }
        return py::cast(
            trace_ascent(samples.cast<real_rows>(), start.cast<real_rows>(), steps, kind, alpha));
    } catch (const py::cast_error&) {
        throw py::type_error("samples and start must be rows of numbers");
    }
}

} // namespace

void bind_ascent(py::module_& module)
{
    module.def("trace_ascent", &trace, py::arg("samples"), py::arg("start"), py::arg("steps"),
               py::arg("objective") = objective::J21, py::arg("alpha") = 1.0, trace_ascent_doc);
}
