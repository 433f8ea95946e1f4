// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace gr::bca {

//! In the units of work_meter. Less is done before another thread has started.
inline constexpr std::int64_t least_parallel_work = 400'000;

//! Runs the jobs from 0 to count - 1 on all cores, and counts their work as this thread's. They
//! must not depend on each other, nor ask is_overworked().
void in_parallel(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& job);

} // namespace gr::bca
