// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/aligner_cc.h>
#include <gnuradio/bca/channel_selector_cc.h>
#include <gnuradio/bca/gate.h>
#include <gnuradio/bca/sinr_meter.h>

using namespace gr::bca;

namespace {

template <typename Block>
using block_class = py::class_<Block, gr::block, gr::basic_block, std::shared_ptr<Block>>;

constexpr auto selector_doc =
    R"(Shifts one channel to 0 Hz, filters and decimates it, on all antennas alike.

Output sample m belongs to input sample m * decimation(). Tags stay with their samples, and
`rx_rate`, `rx_freq` and `rx_time` are corrected.

Args:
    num_inputs: antennas, from 1 to 64.
    sample_rate: of the inputs, in Hz.
    offset: of the channel's centre from the inputs' centre, in Hz.
    bandwidth: of the channel, in Hz. The output rate is about 1.25 times this.
    remove_dc: take out each receiver's DC before the shift.)";

constexpr auto aligner_doc =
    R"(Finds by how many whole samples each antenna is late, and removes that.

It measures at the start, and again when an antenna seems to have lost samples, and shifts nothing
unless it is sure. The `offsets` message port gives each result.

Args:
    num_inputs: antennas, from 1 to 64.
    max_offset: the largest offset to look for, from 1 to 262144 samples.
    offsets: one for each antenna, if they are known.)";

constexpr auto meter_doc = R"(Turns a separator's tags into float streams.

Output 0 holds the latest `sinr`, in dB. The optional output 1 is 1 while `locked`, else 0.

Args:
    decimation: input samples for each reading.)";

constexpr auto gate_doc = R"(Passes a separator's output only while it is locked and good enough.

Args:
    threshold_db: the lowest SINR that passes.
    drop: while closed, give nothing instead of zeros.)";

template <typename Sample>
void bind_tag_readers(py::module_& module, const char* meter_name, const char* gate_name)
{
    block_class<sinr_meter<Sample>>(module, meter_name, meter_doc)
        .def(py::init(&sinr_meter<Sample>::make), py::arg("decimation") = 1);

    block_class<gate<Sample>>(module, gate_name, gate_doc)
        .def(py::init(&gate<Sample>::make), py::arg("threshold_db") = default_gate_threshold_db,
             py::arg("drop") = false)
        .def("threshold_db", &gate<Sample>::threshold_db, "The lowest SINR that passes.")
        .def("set_threshold_db", &gate<Sample>::set_threshold_db, py::arg("threshold_db"),
             "Sets the lowest SINR that passes.");
}

} // namespace

void bind_array_blocks(py::module_& module)
{
    block_class<channel_selector_cc>(module, "channel_selector_cc", selector_doc)
        .def(py::init(&channel_selector_cc::make), py::arg("num_inputs"), py::arg("sample_rate"),
             py::arg("offset"), py::arg("bandwidth"), py::arg("remove_dc") = false)
        .def("decimation", &channel_selector_cc::decimation,
             "Input samples for each output sample.")
        .def("output_rate", &channel_selector_cc::output_rate, "In Hz.")
        .def("offset", &channel_selector_cc::offset, "Of the channel's centre, in Hz.")
        .def("error", &channel_selector_cc::error,
             "Why the streams ended early; empty if they did not.")
        .def("set_offset", &channel_selector_cc::set_offset, py::arg("offset"), without_gil(),
             "Retunes at the next input sample.");

    block_class<aligner_cc>(module, "aligner_cc", aligner_doc)
        .def(py::init(&aligner_cc::make), py::arg("num_inputs"),
             py::arg("max_offset") = aligner_cc::default_max_offset,
             py::arg("offsets") = std::vector<int>())
        .def("error", &aligner_cc::error, "Why the streams ended early; empty if they did not.")
        .def(
            "offsets", &aligner_cc::offsets,
            "By how many samples each input is now later than the earliest; empty until measured.");

    bind_tag_readers<gr_complex>(module, "sinr_meter_cf", "gate_cc");
    bind_tag_readers<float>(module, "sinr_meter_ff", "gate_ff");
}
