// SPDX-License-Identifier: GPL-3.0-or-later
#include "resident_memory.h"

#include <malloc.h>

#include <fstream>
#include <stdexcept>
#include <string>

namespace gr::bca::bench {
namespace {

double status_mib(const std::string& field)
{
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (double kib = 0; word == field && status >> kib) {
            return kib / 1024;
        }
    }
    throw std::runtime_error("/proc/self/status has no " + field);
}

} // namespace

double resident_mib()
{
    malloc_trim(0); // how much freed heap the allocator holds on to is a matter of chance
    return status_mib("VmRSS:");
}

memory_peak::memory_peak() : d_start(resident_mib())
{
    constexpr int reset_peak = 5;
    std::ofstream("/proc/self/clear_refs") << reset_peak;
}

double memory_peak::mib() const { return status_mib("VmHWM:") - d_start; }

} // namespace gr::bca::bench
