// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/capture_sink.h>
#include <gnuradio/bca/capture_source.h>

using namespace gr::bca;

namespace {

constexpr auto source_doc = R"(Replays an array capture, one port for each channel.

It reads SigMF (recordings, collections and archives), Heimdall frames, WAV, .npy, file meta sink
and headerless files. Every port has rx_rate, rx_freq and rx_time tags at the start and at each gap
or retune. Calibration stretches come out as zeros.

Args:
    paths: a file, stem, folder or shell pattern, or a list of them; "-" is the standard input.
    num_channels: of the capture; 0 for as many as it says.
    format: of headerless samples: a SigMF datatype, or an alias such as "sc16".
    sample_rate: in Hz; 0 for the capture's own.
    repeat: True starts again at the end.

Raises:
    ValueError: for a bad or missing parameter.
    RuntimeError: for a file that cannot be read, naming it and the cause.)";

constexpr auto sink_doc = R"(Writes its inputs as a SigMF collection.

The first input's rx_rate, rx_freq and rx_time tags become the metadata. The files are complete
once the flowgraph has stopped; check error() then.

Args:
    path: a folder for capture_contents.TRANSMITTERS, a stem for capture_contents.ANTENNAS.
    num_inputs: from 1 to 64.
    contents: what the inputs are.
    sample_rate, frequency: in Hz; 0 follows the tags.
    overwrite: True replaces earlier output under the same names when the flowgraph stops.

Raises:
    ValueError: for a bad parameter.
    RuntimeError: if the files exist or cannot be made.)";

std::string to_path(const py::handle& name)
{
    return py::module_::import("os").attr("fsencode")(name).cast<std::string>();
}

template <typename Block>
using block_class =
    py::class_<Block, gr::sync_block, gr::block, gr::basic_block, std::shared_ptr<Block>>;

template <typename Source>
void bind_source(py::module_& module, const char* name)
{
    const auto make = [](const py::object& paths, int channels, const std::string& format,
                         double rate, bool repeat) {
        return Source::make(to_paths(paths), channels, format, rate, repeat);
    };
    block_class<Source>(module, name, source_doc)
        .def(py::init(make), py::arg("paths"), py::arg("num_channels") = 0, py::arg("format") = "",
             py::arg("sample_rate") = 0, py::arg("repeat") = false)
        .def("num_channels", &Source::num_channels, "The number of ports.")
        .def("sample_rate", &Source::sample_rate, "In Hz; 0 if unknown.")
        .def("frequency", &Source::frequency, "Of the first sample, in Hz; 0 if unknown.")
        .def("length", &Source::length, "Samples in each channel; 0 for a pipe.")
        .def("error", &Source::error, "Why the stream ended early; empty if it did not.");
}

template <typename Sink>
void bind_sink(py::module_& module, const char* name)
{
    const auto make = [](const py::object& path, int inputs, capture_contents contents, double rate,
                         double frequency, bool overwrite) {
        return Sink::make(to_path(path), inputs, contents, rate, frequency, overwrite);
    };
    block_class<Sink>(module, name, sink_doc)
        .def(py::init(make), py::arg("path"), py::arg("num_inputs"),
             py::arg("contents") = capture_contents::TRANSMITTERS, py::arg("sample_rate") = 0,
             py::arg("frequency") = 0, py::arg("overwrite") = false)
        .def("error", &Sink::error, "Why writing failed, as on a full disk; empty if it did not.");
}

} // namespace

std::vector<std::string> to_paths(const py::object& names)
{
    if (!py::isinstance<py::iterable>(names) || py::isinstance<py::str>(names) ||
        py::isinstance<py::bytes>(names)) {
        return { to_path(names) };
    }
    std::vector<std::string> paths;
    for (const py::handle name : names) {
        paths.push_back(to_path(name));
    }
    return paths;
}

void bind_capture(py::module_& module)
{
    py::enum_<capture_contents>(module, "capture_contents", "What a capture sink's inputs are.")
        .value("TRANSMITTERS", capture_contents::TRANSMITTERS,
               "a separator's ports, written as gr_bca separate writes them")
        .value("ANTENNAS", capture_contents::ANTENNAS, "an array's channels, for later replay");

    bind_source<capture_source_c>(module, "capture_source_c");
    bind_source<capture_source_f>(module, "capture_source_f");
    bind_sink<capture_sink_c>(module, "capture_sink_c");
    bind_sink<capture_sink_f>(module, "capture_sink_f");
}
