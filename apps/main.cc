// SPDX-License-Identifier: GPL-3.0-or-later
#include "arguments.h"
#include "blocks/first_error.h"
#include "text.h"

#include <fcntl.h>
#include <gnuradio/logger.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace gr::bca::cli {
namespace {

constexpr auto help = R"(Usage: gr_bca COMMAND [options]

Separates co-channel transmitters in the capture of an antenna array.

Commands:
  scan INPUT... --output DIR       find, separate and list all in a wide band
  separate INPUT... --output DIR   write each transmitter of one channel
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
exit_status run_unless_help(exit_status (*command)(const Options&),
                            const std::optional<Options>& options)
{
    return options ? command(*options) : DONE;
}

exit_status run(const std::string& command, const arguments& words)
{
    if (command == "scan") {
        return run_unless_help(scan, parse_scan(words));
    }
    if (command == "separate") {
        return run_unless_help(separate, parse_separate(words));
    }
    if (command == "info") {
        return run_unless_help(info, parse_info(words));
    }
    if (command == "simulate") {
        return run_unless_help(simulate, parse_simulate(words));
    }
    if (command == "help" && !words.empty()) {
        return run(words.front(), { "--help" });
    }
    if (command == "--help" || command == "-h" || command == "help") {
        std::fputs(help, stdout);
    } else if (command == "--version") {
        std::puts("gr_bca " BCA_VERSION);
    } else {
        throw std::invalid_argument("'" + command +
                                    "' is not one of scan, separate, info and simulate");
    }
    return DONE;
}

//! Otherwise the first file to be opened would take a closed stream's place, and get its text.
void plug_closed_streams()
{
    for (const int stream : { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO }) {
        if (fcntl(stream, F_GETFD) < 0) {
            // The wrong way round, so that using it still fails.
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

//! For a failure in the scheduler's own threads, where nothing can catch it and end the flowgraph.
[[noreturn]] void fail_at_once()
{
    const char* cause = "an internal error";
    try {
        if (const auto failure = std::current_exception()) {
            std::rethrow_exception(failure);
        }
    } catch (const std::exception& failure) {
        cause = cause_of(failure);
    } catch (...) {
    }
    std::fprintf(stderr, "gr_bca: %s; the output is incomplete\n", cause);
    std::_Exit(FAILED);
}

exit_status run_and_report(const arguments& all)
{
    if (all.empty()) {
        std::fputs(help, stderr);
        return WRONG_USAGE;
    }
    try {
        const exit_status status = run(all.front(), { all.begin() + 1, all.end() });
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
            throw std::runtime_error("cannot write to the standard output");
        }
        return status;
    } catch (const std::invalid_argument& wrong) {
        complain(wrong.what());
        return WRONG_USAGE;
    } catch (const std::exception& failure) {
        complain(cause_of(failure));
        return FAILED;
    }
}

} // namespace
} // namespace gr::bca::cli

int main(int argc, char** argv)
{
    gr::bca::cli::plug_closed_streams();
    std::set_terminate(gr::bca::cli::fail_at_once);
    // What the blocks would log is said here, in the command line's own terms.
    gr::logging::singleton().set_default_level(spdlog::level::off);
    // A quota on file size or a closed pipe is then an error like a full disk, not a sudden death.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    return gr::bca::cli::run_and_report({ argv + 1, argv + argc });
}
