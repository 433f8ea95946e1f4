// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/open.h"

#include "capture/error.h"
#include "capture/formats.h"
#include "capture/input_names.h"
#include "capture/sigmf_reader.h"
#include "capture/start_times.h"

#include <gnuradio/bca/settings.h>

#include <fmt/format.h>

#include <algorithm>

namespace gr::bca::capture {
namespace {

void validate(const std::vector<std::string>& names, const read_settings& settings)
{
    if (names.empty() || std::count(names.begin(), names.end(), "") > 0) {
        throw std::invalid_argument("no capture is named");
    }
    if (!settings.format.empty() && !parse_datatype(settings.format)) {
        throw std::invalid_argument("format must be a SigMF datatype such as ci16_le, or an alias "
                                    "such as fc32, sc16, cs16 or cu8, not " +
                                    settings.format);
    }
    if (settings.channels < 0 || settings.channels > max_inputs) {
        throw std::invalid_argument(fmt::format(
            "the number of channels must be from 1 to {}, not {}", max_inputs, settings.channels));
    }
    validate_tuning(settings.sample_rate, settings.frequency);
}

std::string signature_of(const path& name)
{
    return is_pipe(name) ? "" : file::open(name).read(0, signature_bytes);
}

//! Refuses files that are known not to be bare samples, whatever the user says of their type.
void refuse_unless_bare(const path& name,
                        const std::string& signature,
                        const read_settings& settings)
{
    const std::string suffix = suffix_of(name);
    const auto refuse_for_npy = [&](const char* what, const char* loader) {
        throw file_error(name.string(), fmt::format("{} is not read; convert it in Python with "
                                                    "numpy.save(\"capture.npy\", {})",
                                                    what, loader));
    };
    if (suffix == ".mat" || signature.rfind("MATLAB ", 0) == 0) {
        refuse_for_npy("a MATLAB file", "scipy.io.loadmat(FILE)[VARIABLE]");
    }
    if (has_any_suffix(name, { ".csv", ".tsv", ".txt" })) {
        refuse_for_npy("CSV or other text", "numpy.loadtxt(FILE, delimiter=\",\")");
    }
    if (has_any_suffix(name, { ".h5", ".hdf5" })) {
        refuse_for_npy("an HDF5 file", "h5py.File(FILE)[DATASET]");
    }
    if (has_any_suffix(name, { ".gz", ".xz", ".bz2", ".zst", ".npz" })) {
        throw file_error(name.string(), "it is compressed; unpack it first");
    }
    if (has_any_suffix(name, { ".wav", ".iqf", ".npy", ".hdr" })) {
        throw file_error(name.string(), suffix == ".hdr"
                                            ? "its data file is missing"
                                            : "it lacks the header of a " + suffix + " file");
    }
    if (suffix == data_suffix && settings.format.empty()) {
        throw file_error(name.string(), "its metadata file " + name.stem().string() + meta_suffix +
                                            " is missing; without it, give --format");
    }
}

recording read_file(const path& name, const read_settings& settings, bool only_file)
{
    const std::string suffix = suffix_of(name);
    if (suffix == meta_suffix || suffix == collection_suffix ||
        has_any_suffix(name, archive_suffixes) ||
        has_any_suffix(name, { ".tar", ".tar.gz", ".tar.xz", ".tgz", ".zip" })) {
        return read_sigmf(name);
    }
    const std::string signature = signature_of(name);
    if (is_wav(signature)) {
        const auto type = parse_datatype(settings.format);
        return read_wav(name, settings.real || (type && !type->is_complex));
    }
    if (is_heimdall(signature)) {
        return read_heimdall({ name });
    }
    if (is_npy(signature)) {
        return read_npy(name);
    }
    if (is_meta_sink(signature) && suffix != ".hdr") {
        return read_meta_sink(name, name);
    }
    // Other programs write .hdr files too, so one that is not recognised yields to a known type.
    const bool has_type =
        !settings.format.empty() || (!suffix.empty() && parse_datatype(suffix.substr(1)));
    if (const auto headers = file_tree().find(name, ".hdr");
        headers && (!has_type || is_meta_sink(signature_of(*headers)))) {
        return read_meta_sink(name, *headers);
    }
    refuse_unless_bare(name, signature, settings);
    return read_headerless(name, settings, only_file);
}

std::vector<recording> read_files(const std::vector<path>& files, const read_settings& settings)
{
    if ((has_suffix(files.front(), ".iqf") && !is_pipe(files.front())) ||
        is_heimdall(signature_of(files.front()))) {
        return { read_heimdall(files) };
    }
    if (files.size() > max_inputs) {
        throw file_error(
            files[max_inputs].string(),
            fmt::format("{} files are named, but a capture may have at most {} channels",
                        files.size(), max_inputs));
    }
    std::vector<recording> parts;
    parts.reserve(files.size());
    for (const path& name : files) {
        parts.push_back(read_file(name, settings, files.size() == 1));
    }
    return parts;
}

void apply(const read_settings& settings, recording& result)
{
    const std::string stated = result.tracks.front().type.name();
    if (!settings.format.empty() && parse_datatype(settings.format)->name() != stated) {
        throw settings_error(result.name,
                             fmt::format("it says that it holds {}, not {}; leave out the format",
                                         stated, settings.format));
    }
    if (settings.channels != 0 && settings.channels != result.channels()) {
        throw settings_error(result.name,
                             fmt::format("the capture's number of channels is {}, not {}",
                                         result.channels(), settings.channels));
    }
    if (settings.real && result.is_complex()) {
        throw settings_error(result.name,
                             fmt::format("it holds complex samples ({}), not real ones", stated));
    }
    if (settings.frequency != 0) {
        for (segment& run : result.segments) {
            if (run.frequency.value_or(settings.frequency) != settings.frequency) {
                throw settings_error(result.name,
                                     fmt::format("it says that its frequency is {} Hz, not {}",
                                                 *run.frequency, settings.frequency));
            }
            run.frequency = settings.frequency;
        }
    }
    if (settings.sample_rate != 0) {
        if (result.sample_rate && *result.sample_rate != settings.sample_rate) {
            result.notes.push_back(
                fmt::format("{}: its sample rate of {} S/s is replaced by {} S/s", result.name,
                            *result.sample_rate, settings.sample_rate));
        }
        result.sample_rate = settings.sample_rate;
    }
}

} // namespace

recording open_recording(const std::vector<std::string>& names, const read_settings& settings)
{
    validate(names, settings);
    recording result = stack_files(read_files(resolve_names(names), settings));
    if (!settings.ignore_times) {
        align_start_times(result,
                          settings.sample_rate != 0 ? settings.sample_rate : result.sample_rate);
    }
    merge_segments(result);
    apply(settings, result);
    return result;
}

} // namespace gr::bca::capture
