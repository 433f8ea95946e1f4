// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/logger.h>

#include <mutex>
#include <string>

namespace gr::bca {

//! Keeps a block's first failure for another thread: an exception from work() would hang run().
class first_error
{
public:
    //! Returns whether the action succeeded. boost::thread_interrupted passes through.
    template <typename Action>
    bool attempt(gr::logger& log, Action action)
    {
        try {
            action();
            return true;
        } catch (const std::exception& failure) {
            const std::lock_guard lock(d_mutex);
            if (d_message.empty()) {
                d_message = failure.what();
                log.error("{:s}", d_message);
            }
            return false;
        }
    }

    std::string message() const
    {
        const std::lock_guard lock(d_mutex);
        return d_message;
    }

private:
    mutable std::mutex d_mutex;
    std::string d_message;
};

} // namespace gr::bca
