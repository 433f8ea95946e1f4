// SPDX-License-Identifier: GPL-3.0-or-later
#include "progress.h"

#include "text.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <stdexcept>

namespace gr::bca::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::atomic<bool> was_interrupted = false;

std::string clock_text(double seconds)
{
    const long whole = std::lround(std::ceil(seconds));
    return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

} // namespace

progress::progress(std::uint64_t total, const char* label)
    : d_total(total), d_label(label), d_on_terminal(isatty(STDERR_FILENO) != 0)
{
    std::fflush(stdout);
}

progress::~progress()
{
    if (d_shown != d_start) {
        std::fputs(erase_line, stderr);
    }
}

void progress::show(std::uint64_t done)
{
    if (!d_on_terminal || done == 0 || clock::now() - d_shown < interval) {
        return;
    }
    d_shown = clock::now();
    const double speed =
        static_cast<double>(done) / std::chrono::duration<double>(d_shown - d_start).count();
    const std::string line =
        d_total == 0 ? fmt::format("{} samples at {}", done, with_prefix(speed, "S/s", 3))
                     : fmt::format("{:3} % at {}, {} left", 100 * done / d_total,
                                   with_prefix(speed, "S/s", 3),
                                   clock_text(static_cast<double>(d_total - done) / speed));
    std::fputs((erase_line + (d_label + line)).c_str(), stderr);
}

void catch_interruptions()
{
    struct sigaction action = {};
    action.sa_handler = [](int) { was_interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int number : { SIGINT, SIGTERM, SIGHUP }) {
        struct sigaction before = {};
        sigaction(number, &action, &before);
        if (number == SIGHUP && before.sa_handler == SIG_IGN) { // under nohup
            sigaction(number, &before, nullptr);
        }
    }
}

bool interrupted() { return was_interrupted; }

void throw_if_interrupted()
{
    if (interrupted()) {
        throw std::runtime_error("interrupted; what was written is valid");
    }
}

} // namespace gr::bca::cli
