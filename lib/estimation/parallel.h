// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

#include <functional>

namespace gr::bca {

//! Runs the jobs from 0 to count - 1 on all cores, and counts their work as this thread's. They
//! must not depend on each other, nor ask is_overworked(). It pays from a millisecond of work.
void in_parallel(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& job);

} // namespace gr::bca
