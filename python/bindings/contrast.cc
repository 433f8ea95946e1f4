// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/measure_contrast.h>

using namespace gr::bca;

namespace {

constexpr auto measure_contrast_doc = R"(A contrast of dependent component analysis for one signal.

The samples are first brought to zero mean and unit variance. Time is linear in their number.

Args:
    samples: a one-dimensional real array, finite and not constant.
    contrast: which of the three to measure.
    beta: the order of contrast.MOMENT.)";

double measure(const py::array_t<double, py::array::c_style>& samples, contrast kind, double beta)
{
    if (samples.ndim() != 1)
        throw std::invalid_argument("samples must be one-dimensional");
    return measure_contrast(samples.data(), static_cast<std::size_t>(samples.size()), kind, beta);
}

} // namespace

void bind_contrast(py::module_& module)
{
    module.def("measure_contrast", &measure, py::arg("samples"),
               py::arg("contrast") = contrast::NON_GAUSSIANITY, py::arg("beta") = default_beta,
               measure_contrast_doc);
}
