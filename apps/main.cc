// SPDX-License-Identifier: GPL-3.0-or-later
#include "arguments.h"
#include "text.h"

#include <gnuradio/logger.h>

#include <csignal>
#include <cstdio>

namespace gr::bca::cli {
namespace {

enum exit_status { DONE = 0, FAILED = 1, WRONG_USAGE = 2 };

constexpr auto help = R"(Usage: gr_bca COMMAND [options]

Separates co-channel transmitters in the capture of an antenna array.

Commands:
  separate INPUT... --output DIR   write each transmitter as a recording
  info INPUT...                    tell what a capture holds
  simulate --output NAME           write a simulated capture with its truth

Examples:
  gr_bca simulate --output scene
  gr_bca info scene
  gr_bca separate scene --output out
  gr_bca_plot out

gr_bca COMMAND --help lists a command's options. gr_bca --version gives the version.
)";

template <typename Options>
void run_unless_help(void (*command)(const Options&), const std::optional<Options>& options)
{
    if (options) {
        command(*options);
    }
}

void run(const std::string& command, const arguments& words)
{
    if (command == "separate") {
        run_unless_help(separate, parse_separate(words));
    } else if (command == "info") {
        run_unless_help(info, parse_info(words));
    } else if (command == "simulate") {
        run_unless_help(simulate, parse_simulate(words));
    } else if (command == "help" && !words.empty()) {
        run(words.front(), { "--help" });
    } else if (command == "--help" || command == "-h" || command == "help") {
        std::fputs(help, stdout);
    } else if (command == "--version") {
        std::puts("gr_bca " BCA_VERSION);
    } else {
        throw std::invalid_argument("'" + command + "' is not one of separate, info and simulate");
    }
}

exit_status run_and_report(const arguments& all)
{
    if (all.empty()) {
        std::fputs(help, stderr);
        return WRONG_USAGE;
    }
    try {
        run(all.front(), { all.begin() + 1, all.end() });
        if (std::fflush(stdout) != 0) {
            throw std::runtime_error("cannot write to the standard output");
        }
        return DONE;
    } catch (const std::invalid_argument& wrong) {
        complain(wrong.what());
        return WRONG_USAGE;
    } catch (const std::exception& failure) {
        complain(failure.what());
        return FAILED;
    }
}

} // namespace
} // namespace gr::bca::cli

int main(int argc, char** argv)
{
    // What the blocks would log is said here, in the command line's own terms.
    gr::logging::singleton().set_default_level(spdlog::level::off);
    // A quota on file size is then an error like a full disk, not a sudden death.
    std::signal(SIGXFSZ, SIG_IGN);
    return gr::bca::cli::run_and_report({ argv + 1, argv + argc });
}
