// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/dca_separator_ff.h>
#include <gnuradio/bca/separator_cc.h>
#include <gnuradio/bca/separator_ff.h>

using namespace gr::bca;

namespace {

constexpr auto separator_block_doc = R"(What the three separator blocks share.

Every output has a `sinr` (dB) and a `locked` tag at the first sample of every block, and
`new_source` where it starts to carry another transmitter. Upstream tags come out once, with their
samples. The message ports are `command` (in) and `status` (out).

The methods are safe during a run. Setters apply from the next block and raise ValueError for a bad
value. Getters describe the last block.)";

constexpr auto separator_cc_doc = R"(Separates co-channel transmitters, heard by an antenna array.

Args:
    num_inputs: antennas, from 1 to 64, on one clock and one oscillator.
    num_outputs: the most transmitters expected, at most num_inputs. Idle ports give zeros.
    block_length: the most samples in a block, from 16 to 2**20, and so the latency. A block ends
        sooner where the scene changes.
    objective: the measure of the outputs' bounding box.
    alpha: 0 chooses the range estimate from the data; up to 1, the paper's alpha.
    refine: False runs the paper's iteration and nothing after it.
    remove_dc: False keeps a carrier at 0 Hz.
    taps: 0 finds echoes and unequal cables by itself. Above 0, the fixed length of the FIR filter
        on each antenna; the outputs then lag by delay(). num_inputs * taps is at most 256 and
        below block_length.
    bursts: True tags where transmissions start and end. Packets are separated either way.
    live_rate: samples a second that it must keep up with, even if it then misses packets.

Raises:
    ValueError: naming the parameter and its range.)";

constexpr auto separator_ff_doc = R"(Separates bounded real sources, which may be correlated.

The parameters are those of separator_cc.)";

constexpr auto dca_separator_ff_doc = R"(Separates real sources by dependent component analysis.

The sources may be dependent and need not be bounded.

Args:
    num_inputs, num_outputs, block_length: as for separator_cc.
    contrast: what is sought in each output.
    beta: the order of contrast.MOMENT: above 0, at most 32, and not 2.

Raises:
    ValueError: naming the parameter and its range.)";

void bind_shared(py::module_& module)
{
    using block = separator_block;
    py::class_<block, gr::block, gr::basic_block, std::shared_ptr<block>>(module, "separator_block",
                                                                          separator_block_doc)
        .def("reset", &block::reset, without_gil(), "Forget everything, as after a retune.")
        .def("set_frozen", &block::set_frozen, py::arg("frozen"), without_gil(),
             "While frozen the matrix stays as it is, and the tags stay true.")
        .def("set_port_order", &block::set_port_order, py::arg("order"), without_gil(),
             "Port k takes over the transmitter of port order[k].")
        .def("set_status_interval", &block::set_status_interval, py::arg("samples"), without_gil(),
             "Samples between status messages; 0 for a few messages a second.")
        .def("set_alpha", &block::set_alpha, py::arg("alpha"), without_gil(),
             "0 chooses from the data; up to 1, the paper's alpha. Not for DCA.")
        .def("set_objective", &block::set_objective, py::arg("objective"), without_gil(),
             "The measure of the outputs' bounding box. Not for DCA.")
        .def("set_refine", &block::set_refine, py::arg("refine"), without_gil(),
             "False runs the paper's iteration and nothing after it. Not for DCA.")
        .def("frozen", &block::frozen, without_gil(), "Whether the matrix is held.")
        .def("status_interval", &block::status_interval, without_gil(),
             "Samples between status messages; 0 for a few messages a second.")
        .def("error", &block::error, "Why the streams ended early; empty if they did not.")
        .def("settings", &block::settings, without_gil(), "A copy of the current settings.")
        .def("delay", &block::delay, without_gil(),
             "Samples by which the outputs lag the inputs: taps // 2.")
        .def("sinr", &block::sinr, without_gil(), "Each output's SINR in dB.")
        .def("locked", &block::locked, without_gil(),
             "Whether each output carries one separated transmitter.")
        .def("num_sources", &block::num_sources, without_gil(),
             "Transmitters on the air, with or without a port.");
}

template <typename Block>
auto bind_block(py::module_& module, const char* name, const char* doc)
{
    return py::class_<Block, separator_block, gr::block, gr::basic_block, typename Block::sptr>(
               module, name, doc)
        .def("matrix", &Block::matrix, without_gil(),
             "With taps=0, the response at each transmitter's centre frequency, row-major: "
             "num_outputs by num_inputs. Otherwise the same as filters().")
        .def("filters", &Block::filters, without_gil(),
             "The weights, row-major: num_outputs by taps by num_inputs, newest tap first. With "
             "taps=0 their number is odd, and the middle one is in step with the output.")
        .def("channel", &Block::channel, without_gil(),
             "Each port's transmitter at the antennas, row-major: num_inputs by num_outputs.");
}

} // namespace

void bind_separators(py::module_& module)
{
    const separator_settings defaults;
    bind_shared(module);

    bind_block<separator_cc>(module, "separator_cc", separator_cc_doc)
        .def(py::init(&separator_cc::make), py::arg("num_inputs"), py::arg("num_outputs"),
             py::arg("block_length") = defaults.block_length,
             py::arg("objective") = defaults.objective, py::arg("alpha") = defaults.alpha,
             py::arg("refine") = defaults.refine, py::arg("remove_dc") = defaults.remove_dc,
             py::arg("taps") = defaults.taps, py::arg("bursts") = defaults.bursts,
             py::arg("live_rate") = defaults.live_rate);

    bind_block<separator_ff>(module, "separator_ff", separator_ff_doc)
        .def(py::init(&separator_ff::make), py::arg("num_inputs"), py::arg("num_outputs"),
             py::arg("block_length") = defaults.block_length,
             py::arg("objective") = defaults.objective, py::arg("alpha") = defaults.alpha,
             py::arg("refine") = defaults.refine);

    bind_block<dca_separator_ff>(module, "dca_separator_ff", dca_separator_ff_doc)
        .def(py::init(&dca_separator_ff::make), py::arg("num_inputs"), py::arg("num_outputs"),
             py::arg("block_length") = defaults.block_length,
             py::arg("contrast") = defaults.contrast, py::arg("beta") = defaults.beta);
}
