// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

PYBIND11_MODULE(bca_python, module)
{
    // Registers gr::block and PMT, which our classes build on.
    py::module_::import("gnuradio.gr");

    bind_settings(module);
    bind_separators(module);
    bind_separate(module);
    bind_receiver(module);
    bind_contrast(module);
    bind_ascent(module);
    bind_array_blocks(module);
    bind_direction_finder(module);
    bind_simulator(module);
    bind_capture(module);
    bind_offline(module);
}
