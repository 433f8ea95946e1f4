// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/recording.h"

namespace gr::bca::capture {

//! What the user says about a capture. Headerless files need it; others are checked against it.
struct read_settings {
    std::string format;        //!< a SigMF datatype or an alias; empty: as the file says
    int channels = 0;          //!< in the whole capture; 0: as the files say
    double sample_rate = 0;    //!< replaces the file's; 0: as the file says
    double frequency = 0;      //!< of the centre, if the file does not say
    bool real = false;         //!< a WAV file's channels are signals, not I and Q in turn
    bool ignore_times = false; //!< the channels start together, whatever their files say
};

/*!
 * Finds the files that the names, stems, folders or patterns stand for, and reads their metadata.
 * The result holds at least one sample. Throws file_error or settings_error.
 */
recording open_recording(const std::vector<std::string>& names, const read_settings& settings = {});

} // namespace gr::bca::capture
