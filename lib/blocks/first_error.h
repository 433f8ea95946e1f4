// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/logger.h>

#include <mutex>
#include <new>
#include <string>

namespace gr::bca {

//! In words for the user.
inline const char* cause_of(const std::exception& failure)
{
    return dynamic_cast<const std::bad_alloc*>(&failure) ? "out of memory" : failure.what();
}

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
            keep(log, failure);
            return false;
        }
    }

    void keep(gr::logger& log, const std::exception& failure)
    {
        const std::lock_guard lock(d_mutex);
        if (d_message.empty()) {
            d_message = cause_of(failure);
            log.error("{:s}", d_message);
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
