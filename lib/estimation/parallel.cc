// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/parallel.h"

#include "estimation/work.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace gr::bca {

void in_parallel(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& job)
{
    std::atomic<std::ptrdiff_t> next = 0;
    const auto take_jobs = [&] {
        const work_meter meter(0);
        for (std::ptrdiff_t k = next++; k < count; k = next++) {
            job(k);
        }
        return meter.reading();
    };
    std::vector<std::future<std::int64_t>> helpers;
    for (std::ptrdiff_t k = 1;
         k < std::min<std::ptrdiff_t>(count, std::thread::hardware_concurrency()); ++k) {
        helpers.push_back(std::async(std::launch::async, take_jobs));
    }
    take_jobs();
    for (auto& helper : helpers) {
        count_work(helper.get());
    }
}

} // namespace gr::bca
