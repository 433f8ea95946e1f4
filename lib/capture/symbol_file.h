// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/file.h"
#include "capture/sigmf_json.h"

#include <complex>

namespace gr::bca::capture {

//! Consecutive symbols of one transmitter and one modulation.
struct symbol_run {
    std::uint64_t start = 0;
    std::uint64_t length = 0;
    symbol_facts facts; //!< the rate and the carrier are means
    double sinr_db = 0;
    double locked_share = 0;
};

//! Writes one of the receiver's ports as a SigMF recording. Every failure throws file_error.
class symbol_file
{
public:
    //! The samples stay under a temporary name until finish().
    explicit symbol_file(const path& temporary) : d_data(file::create(temporary)) {}
    ~symbol_file();
    symbol_file(const symbol_file&) = delete;
    symbol_file& operator=(const symbol_file&) = delete;

    //! What holds from the next symbol on. Its start and length are not read.
    void start_block(const symbol_run& block, bool new_source);
    void write(const std::complex<float>* symbols, std::size_t count);

    const std::vector<symbol_run>& runs() const { return d_runs; }
    //! The one with the most locked symbols.
    const symbol_run& main_run() const;
    //! The first symbols of a run.
    std::vector<std::complex<float>> read(const symbol_run& run, std::size_t most) const;

    //! Gives the recording its name and metadata. `input` is what the receiver was fed.
    void finish(const path& stem, const recording& input);

private:
    file d_data;
    std::vector<symbol_run> d_runs;
    symbol_run d_block;
    std::uint64_t d_length = 0;
};

} // namespace gr::bca::capture
