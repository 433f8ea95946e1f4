// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/work.h"

#include <limits>
#include <utility>

namespace gr::bca {
namespace {

thread_local std::int64_t work_done = 0;
thread_local std::int64_t work_limit = std::numeric_limits<std::int64_t>::max();

} // namespace

void count_work(std::int64_t units) { work_done += units; }

work_meter::work_meter(std::int64_t limit)
    : d_start(work_done), d_outer_limit(std::exchange(work_limit, work_done + limit))
{
}

work_meter::~work_meter() { work_limit = d_outer_limit; }

std::int64_t work_meter::reading() const { return work_done - d_start; }

bool is_overworked() { return work_done > work_limit; }

} // namespace gr::bca
