// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/names.h"

#include <cstddef>
#include <cstdint>
#include <string>

namespace gr::bca::capture {

//! The name that stands for the standard input.
inline constexpr const char* standard_input = "-";

//! Whether the name is of something that can be read only once, from its start.
bool is_pipe(const path& name);

//! An open file. Every failure throws file_error.
class file
{
public:
    static file open(const path& name);
    //! Never replaces a file, nor follows a link.
    static file create(const path& name);
    //! In TMPDIR, under a name that only this process can open, and only until it is closed.
    static file temporary();

    file(file&& other) noexcept;
    file& operator=(file&& other) noexcept;
    ~file();

    const path& name() const { return d_name; }
    int descriptor() const { return d_descriptor; }
    std::uint64_t size() const;

    //! Returns the bytes read, which are fewer than asked only at the end of the file.
    std::size_t read(std::uint64_t offset, void* bytes, std::size_t count) const;
    std::string read(std::uint64_t offset, std::size_t count) const;

    void write(std::uint64_t offset, const void* bytes, std::size_t count) const;
    //! What was never written reads as zeros and takes no room.
    void resize(std::uint64_t size) const;
    //! Raises the errors that network file systems hold back until a file is closed.
    void check_written() const;

    //! Throws the error that the last system call left.
    [[noreturn]] void fail() const;

private:
    file(path name, int flags);

    path d_name;
    int d_descriptor;
};

//! Gives a file new contents in one step, so that nobody ever sees half of them.
void replace_file(const path& name, const std::string& contents);

} // namespace gr::bca::capture
