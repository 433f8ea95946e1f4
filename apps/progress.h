// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <chrono>
#include <cstdint>

namespace gr::bca::cli {

//! A line on the terminal with the share done and the time left. Silent in a pipe or a log.
class progress
{
public:
    //! How often the line is redrawn: smooth enough to read.
    static constexpr std::chrono::milliseconds interval{ 200 };

    //! `total` is 0 if it is unknown.
    explicit progress(std::uint64_t total, const char* label = "");
    ~progress();
    progress(const progress&) = delete;
    progress& operator=(const progress&) = delete;

    void show(std::uint64_t done);

private:
    using clock = std::chrono::steady_clock;

    std::uint64_t d_total;
    const char* d_label;
    bool d_on_terminal;
    clock::time_point d_start = clock::now();
    clock::time_point d_shown = d_start;
};

//! From now on, Ctrl-C or a request to terminate only sets interrupted(). A second one kills.
void catch_interruptions();
bool interrupted();
//! For the end of a command, which has failed if it was cut short.
void throw_if_interrupted();

} // namespace gr::bca::cli
