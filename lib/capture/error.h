// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <stdexcept>
#include <string>

namespace gr::bca::capture {

//! A file that cannot be read or written. The message names the file and the cause.
class file_error : public std::runtime_error
{
public:
    file_error(const std::string& file, const std::string& cause)
        : std::runtime_error(file + ": " + cause)
    {
    }
};

//! Settings that are missing or that contradict the file: the caller's to mend.
class settings_error : public std::invalid_argument
{
public:
    settings_error(const std::string& file, const std::string& cause)
        : std::invalid_argument(file + ": " + cause)
    {
    }
};

} // namespace gr::bca::capture
