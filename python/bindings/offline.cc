// SPDX-License-Identifier: GPL-3.0-or-later
// The loops behind bca.load and bca.select, which check the arguments and shape the results.
#include "bindings.h"
#include "capture/error.h"
#include "capture/open.h"
#include "capture/reader.h"
#include "frontend/channel_selector.h"

using namespace gr::bca;

namespace {

using complex = std::complex<float>;

//! Keeps the scratch memory small, and Ctrl-C prompt.
constexpr std::size_t chunk_length = 1 << 16;

void heed_ctrl_c()
{
    if (PyErr_CheckSignals() != 0)
        throw py::error_already_set();
}

template <typename Sample>
std::vector<Sample*> column(Sample* matrix, std::size_t rows, std::size_t width, std::size_t index)
{
    std::vector<Sample*> pointers(rows);
    for (std::size_t row = 0; row < rows; ++row)
        pointers[row] = matrix + row * width + index;
    return pointers;
}

template <typename Sample>
py::object read(capture::reader& source, std::uint64_t start, std::size_t count)
{
    const std::size_t channels = source.source().channels();
    py::array_t<Sample> samples({ channels, count });
    Sample* const first = samples.mutable_data();
    std::size_t done = 0;
    for (std::size_t step = chunk_length; step == chunk_length; done += step) {
        heed_ctrl_c();
        const py::gil_scoped_release released;
        step = source.read(start + done, column(first, channels, count, done).data(),
                           std::min(chunk_length, count - done));
    }
    return samples[py::make_tuple(py::ellipsis(), py::slice(0, static_cast<py::ssize_t>(done), 1))];
}

py::tuple load(const py::object& paths,
               int channels,
               const std::string& format,
               double sample_rate,
               bool real,
               bool ignore_times,
               std::uint64_t start,
               std::optional<std::uint64_t> count)
{
    capture::reader reader(capture::open_recording(
        to_paths(paths), { format, channels, sample_rate, 0, real, ignore_times }));
    const capture::recording& source = reader.source();
    if (!count && reader.length() == capture::unknown_length)
        throw capture::settings_error(source.name, "a pipe has no length; give count");
    reader.set_patience([] {
        const py::gil_scoped_acquire held;
        heed_ctrl_c();
        return true;
    });
    const std::uint64_t length = std::min(count.value_or(reader.length()),
                                          reader.length() - std::min(start, reader.length()));
    const py::object samples =
        (source.is_complex() ? read<complex> : read<float>)(reader, start, length);
    py::list notes;
    for (const std::string& note : reader.notes())
        notes.append(py::bytes(note));
    return py::make_tuple(samples, source.sample_rate,
                          capture::piece_at(source.segments, start)->frequency, notes);
}

py::tuple select_channel(const py::array_t<complex, py::array::c_style>& samples,
                         double sample_rate,
                         double offset,
                         double bandwidth,
                         bool remove_dc)
{
    const std::size_t antennas = samples.shape(0);
    const std::size_t length = samples.shape(1);
    frontend::channel_selector selector(static_cast<int>(antennas), sample_rate, offset, bandwidth,
                                        remove_dc);
    for (std::size_t done = 0; done < length; done += chunk_length) {
        heed_ctrl_c();
        const auto inputs = column(samples.data(), antennas, length, done);
        const py::gil_scoped_release released;
        selector.push(inputs.data(), std::min(chunk_length, length - done));
    }
    selector.finish();
    const std::size_t ready = selector.ready();
    py::array_t<complex> selected({ antennas, ready });
    selector.pull(column(selected.mutable_data(), antennas, ready, 0).data(), ready);
    return py::make_tuple(selected, sample_rate / selector.decimation());
}

} // namespace

void bind_offline(py::module_& module)
{
    module.def("_load", &load);
    module.def("_select", &select_channel);
}
