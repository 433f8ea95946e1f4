// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/open.h"

#include <gnuradio/bca/aligner_cc.h>
#include <gnuradio/bca/scene.h>
#include <gnuradio/bca/settings.h>

// Each command throws std::invalid_argument for wrong usage, and another exception if it fails.
namespace gr::bca::cli {

enum exit_status { DONE = 0, FAILED = 1, WRONG_USAGE = 2, NOTHING_FOUND = 3 };

enum class pipe_format { CF32, CS16, CU8 };

struct input_options {
    std::vector<std::string> names;
    capture::read_settings settings;
    int max_offset = aligner_cc::default_max_offset; //!< 0 leaves the channels as they are
    double offset = 0;                               //!< of the channel to select, in Hz
    std::optional<double> bandwidth;                 //!< nothing: the whole band
    bool keep_dc = false;
};

struct separate_options {
    input_options input;
    capture::path output;
    bool force = false;
    bool symbols = false;
    std::optional<int> port; //!< the one source to write, if the output is a pipe
    std::optional<pipe_format> output_format;
    std::optional<int> sources;   //!< nothing: as many as antennas
    separator_settings separator; //!< but for what the capture and the fields above decide
};

struct scan_options {
    input_options input;
    capture::path output;
    bool force = false;
    std::optional<std::string> array; //!< as the user wrote it
    std::optional<int> threads;       //!< nothing: all cores
};

struct simulate_options {
    capture::path output;
    bool force = false;
    sim::scene scene;
    std::uint64_t samples = 0;
    double sample_rate = 0;
    double frequency = 0;
};

exit_status separate(const separate_options& options);
exit_status scan(const scan_options& options);
exit_status info(const input_options& options);
exit_status simulate(const simulate_options& options);

} // namespace gr::bca::cli
