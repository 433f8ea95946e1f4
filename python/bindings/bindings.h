// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Every file must see the same type casters, so all of them are included here.
#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace py = pybind11;

// For calls that wait for a block's work, so that other Python threads run meanwhile.
using without_gil = py::call_guard<py::gil_scoped_release>;

// From one name or several, each a str, bytes or os.PathLike.
std::vector<std::string> to_paths(const py::object& names);

// One function for each file of this folder; module.cc calls them in this order.
void bind_settings(py::module_& module);
void bind_separators(py::module_& module);
void bind_separate(py::module_& module);
void bind_receiver(py::module_& module);
void bind_contrast(py::module_& module);
void bind_ascent(py::module_& module);
void bind_array_blocks(py::module_& module);
void bind_direction_finder(py::module_& module);
void bind_simulator(py::module_& module);
void bind_capture(py::module_& module);
void bind_offline(py::module_& module);
