// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// This process's resident memory as Linux reports it, in MiB.

namespace gr::bca::bench {

double resident_mib();

//! The most that resident memory has grown since construction. Use one at a time.
class memory_peak
{
public:
    memory_peak();
    double mib() const;

private:
    double d_start;
};

} // namespace gr::bca::bench
