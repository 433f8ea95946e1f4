// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace gr::bca::test {

//! What a test's randomness derives from: BCA_TEST_SEED, or else 1.
inline std::uint64_t seed()
{
    const char* given = std::getenv("BCA_TEST_SEED"); // NOLINT(concurrency-mt-unsafe)
    return given != nullptr ? std::stoull(given) : 1;
}

} // namespace gr::bca::test
