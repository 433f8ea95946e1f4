// SPDX-License-Identifier: GPL-3.0-or-later
// The loop behind bca.separate, which checks the arguments and shapes the results.
#include "bindings.h"

#include <gnuradio/bca/separator.h>

#include <chrono>
#include <cstdint>

using namespace gr::bca;

namespace {

// Ctrl-C feels prompt, and waiting for the GIL this seldom costs nothing.
constexpr std::chrono::milliseconds interrupt_latency{ 200 };

template <typename Value>
py::array to_array(const std::vector<Value>& values, const py::dtype& type = py::dtype::of<Value>())
{
    return { type, { values.size() }, values.data() };
}

//! The reports and matrices of all blocks, one after another.
template <typename Sample>
class block_log
{
public:
    void add(std::size_t offset, const block_report& report, const separator<Sample>& source)
    {
        d_offsets.push_back(static_cast<std::int64_t>(offset));
        d_num_sources.push_back(report.num_sources);
        for (const auto& port : report.ports) {
            d_sinr.push_back(port.sinr_db);
            d_locked.push_back(port.locked);
            d_new_source.push_back(port.new_source);
        }
        const auto matrix = source.matrix();
        d_matrices.insert(d_matrices.end(), matrix.begin(), matrix.end());
        d_filters.push_back(source.filters());
        const auto channel = source.channel();
        d_channels.insert(d_channels.end(), channel.begin(), channel.end());
    }

    py::dict flat_arrays() const
    {
        py::dict arrays;
        arrays["offsets"] = to_array(d_offsets);
        arrays["num_sources"] = to_array(d_num_sources);
        arrays["sinr"] = to_array(d_sinr);
        arrays["locked"] = to_array(d_locked, py::dtype::of<bool>());
        arrays["new_source"] = to_array(d_new_source, py::dtype::of<bool>());
        arrays["matrices"] = to_array(d_matrices);
        arrays["channels"] = to_array(d_channels);
        py::list filters;
        for (const auto& taps : d_filters)
            filters.append(to_array(taps));
        arrays["filters"] = filters;
        return arrays;
    }

private:
    std::vector<std::int64_t> d_offsets;
    std::vector<std::int64_t> d_num_sources;
    std::vector<double> d_sinr;
    std::vector<std::uint8_t> d_locked;
    std::vector<std::uint8_t> d_new_source;
    std::vector<Sample> d_matrices;
    std::vector<std::vector<Sample>> d_filters;
    std::vector<Sample> d_channels;
};

template <typename Sample>
void point_at_column(std::vector<Sample*>& rows,
                     Sample* matrix,
                     std::size_t width,
                     std::size_t column)
{
    for (std::size_t row = 0; row < rows.size(); ++row)
        rows[row] = matrix + row * width + column;
}

template <typename Sample>
py::dict separate(const py::array_t<Sample, py::array::c_style>& samples,
                  separator_settings settings)
{
    settings.num_inputs = static_cast<int>(samples.shape(0));
    separator<Sample> core(settings);
    const auto length = static_cast<std::size_t>(samples.shape(1));
    // The system gives zeros no memory until they are written, so idle ports need none.
    py::array_t<Sample> streams = py::module_::import("numpy").attr("zeros")(
        py::make_tuple(settings.num_outputs, length), py::dtype::of<Sample>());
    const Sample* const first_input = samples.data();
    Sample* const first_output = streams.mutable_data();

    std::vector<const Sample*> inputs(settings.num_inputs);
    std::vector<Sample*> outputs(settings.num_outputs);
    const auto width = std::min<std::size_t>(settings.block_length, length);
    std::vector<Sample> spare(outputs.size() * width);
    std::vector<bool> was_active(outputs.size());
    block_log<Sample> log;
    for (std::size_t offset = 0; offset < length;) {
        if (PyErr_CheckSignals() != 0)
            throw py::error_already_set();
        const py::gil_scoped_release released;
        const auto deadline = std::chrono::steady_clock::now() + interrupt_latency;
        while (offset < length && std::chrono::steady_clock::now() < deadline) {
            point_at_column(inputs, first_input, length, offset);

            for (std::size_t port = 0; port < outputs.size(); ++port)
                outputs[port] =
                    was_active[port] ? first_output + port * length + offset : &spare[port * width];
            const auto available = std::min<std::size_t>(settings.block_length, length - offset);
            const auto& report = core.process(inputs.data(), outputs.data(), available);
            for (std::size_t port = 0; port < outputs.size(); ++port) {
                if (!was_active[port] && report.ports[port].active)
                    std::copy_n(outputs[port], report.length,
                                first_output + port * length + offset);
                else if (was_active[port] &&
                         !report.ports[port].active) // a call may write beyond its block
                    std::fill_n(outputs[port], available, Sample());
                was_active[port] = report.ports[port].active;
            }
            log.add(offset, report, core);
            offset += report.length;
        }
    }

    auto result = log.flat_arrays();
    result["streams"] = streams;
    result["delay"] = core.delay();
    return result;
}

} // namespace

void bind_separate(py::module_& module)
{
    module.def("_separate", &separate<std::complex<float>>, py::arg("samples").noconvert(),
               py::arg("settings"));
    module.def("_separate", &separate<float>, py::arg("samples").noconvert(), py::arg("settings"));
}
