// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/names.h"

namespace gr::bca::capture {

//! What a scan writes beside its transmitters.
inline constexpr const char* table_name = "transmitters.csv";
inline constexpr const char* spectrogram_name = "spectrogram.csv";

//! The files of a SigMF collection that is to be written.
struct output_names {
    //! folder/source0, folder/sources.sigmf-collection and folder/sinr.csv.
    static output_names of_transmitters(const path& folder);
    //! stem_ch0 and stem.sigmf-collection, as KrakenSDR's recorder names them.
    static output_names of_antennas(const path& stem);

    std::string stream(std::size_t index) const { return stream_prefix + std::to_string(index); }

    //! What is there under these names, for any number of streams.
    std::vector<path> existing() const;
    //! Throws file_error if anything is.
    void refuse_existing() const;

    path folder;
    std::string collection;
    std::string stream_prefix;
    std::string log; //!< empty if there is none
    //! Numbers a separator's ports as they come into use, so that idle ones leave no holes.
    bool by_first_use = false;
    std::string symbols_prefix = {}; //!< of the recordings of symbols that go with the streams
};

} // namespace gr::bca::capture
