// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/receiver_cc.h>

using namespace gr::bca;

namespace {

constexpr auto receiver_doc = R"(Gives the soft symbols of each QAM, PSK or APSK transmitter.

It is told no rate, carrier or modulation. Each port runs at its transmitter's symbol rate, and an
idle one gives nothing. Each block's first symbol has the tags sinr, locked, modulation,
symbol_rate, carrier and input_offset. The methods and messages are the separator's.

Args:
    num_inputs: antennas, from 1 to 64, on one clock and one oscillator.
    num_outputs: from 1 to 64. They may be more than the antennas, since decided transmitters are
        cancelled and others found beneath them.
    block_length: samples in each update, from 16 to 2**20.
    preambles: for each port a list of symbols, or an empty one. The transmitter that sends them
        gets that port and its true turn, and a `preamble` tag wherever they start.

Raises:
    ValueError: naming the parameter and its range.)";

py::dict to_dict(const symbol_block& block)
{
    py::dict fields;
    fields["port"] = block.port;
    fields["symbols"] =
        py::array(static_cast<py::ssize_t>(block.symbols.size()), block.symbols.data());
    fields["modulation"] = block.modulation;
    fields["input_offset"] = block.input_offset;
    fields["symbol_rate"] = block.symbol_rate;
    fields["carrier"] = block.carrier;
    fields["sinr"] = block.sinr_db;
    fields["locked"] = block.locked;
    fields["new_source"] = block.new_source;
    fields["preambles"] = block.preambles;
    return fields;
}

//! The loop behind bca.receive, which checks the arguments and shapes the results.
py::list receive(const py::array_t<gr_complex, py::array::c_style>& samples,
                 int num_outputs,
                 int block_length,
                 const preamble_list& preambles)
{
    // Between two looks for Ctrl-C: waiting for the GIL this seldom costs nothing.
    constexpr std::size_t stretch = 1 << 16;
    receiver core({ static_cast<int>(samples.shape(0)), num_outputs, block_length }, preambles);
    const auto length = static_cast<std::size_t>(samples.shape(1));
    const gr_complex* const first = samples.data();
    std::vector<const gr_complex*> inputs(samples.shape(0));
    for (std::size_t offset = 0; offset < length;) {
        if (PyErr_CheckSignals() != 0)
            throw py::error_already_set();
        const py::gil_scoped_release released;
        for (const std::size_t end = std::min(offset + stretch, length); offset < end;) {
            for (std::size_t row = 0; row < inputs.size(); ++row)
                inputs[row] = first + row * length + offset;
            const auto available = std::min<std::size_t>(block_length, length - offset);
            offset += core.process(inputs.data(), available).length;
        }
    }
    core.flush();
    py::list blocks;
    for (const symbol_block& block : core.take_symbols())
        blocks.append(to_dict(block));
    return blocks;
}

} // namespace

void bind_receiver(py::module_& module)
{
    py::class_<receiver_cc, separator_block, gr::block, gr::basic_block, receiver_cc::sptr>(
        module, "receiver_cc", receiver_doc)
        .def(py::init(&receiver_cc::make), py::arg("num_inputs"), py::arg("num_outputs"),
             py::arg("block_length") = default_block_length, py::arg("preambles") = py::list())
        .def("matrix", &receiver_cc::matrix, without_gil(),
             "The weights before the demodulator, row-major: num_outputs by num_inputs.")
        .def("channel", &receiver_cc::channel, without_gil(),
             "Each port's transmitter at the antennas, row-major: num_inputs by num_outputs.");
    module.def("_receive", &receive, py::arg("samples").noconvert(), py::arg("num_outputs"),
               py::arg("block_length"), py::arg("preambles"));
}
