// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/reader.h"
#include "commands.h"
#include "survey/trial.h"

#include <memory>

namespace gr::bca::cli {

//! An open capture whose channels are aligned, with a bounded sample of it to judge it by.
class input
{
public:
    input(capture::recording opened, input_options options);

    const input_options& options() const { return d_options; }
    const capture::recording& source() const { return d_reader->source(); }
    const std::shared_ptr<capture::reader>& reader() const { return d_reader; }

    //! By how many samples each channel was late. The reader has removed that.
    const std::vector<int>& offsets() const { return d_offsets; }

    //! Aligned stretches from all over the capture, up to its first retune, joined end to end.
    const survey::stretch& excerpt() const { return d_excerpt; }
    //! The excerpt as the separator would get it: only the selected channel, if one is.
    survey::stretch selected() const;
    //! DC is removed before a shift, since afterwards it would be a tone.
    bool selector_removes_dc() const { return d_options.offset != 0 && !d_options.keep_dc; }

    //! Settings with this capture's number of channels, and its way with DC.
    separator_settings fitted(separator_settings settings) const;
    //! Runs a separator on the selected excerpt.
    survey::trial try_separator(const separator_settings& settings) const;

private:
    void check_selection() const;

    input_options d_options;
    std::shared_ptr<capture::reader> d_reader;
    std::vector<int> d_offsets;
    survey::stretch d_excerpt;
};

//! Refuses a folder for transmitters before any work, so that not even --force removes an input.
void check_output(const capture::path& folder, bool force, const capture::recording& source);

} // namespace gr::bca::cli
