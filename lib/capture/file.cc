// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/file.h"

#include "capture/error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace gr::bca::capture {
namespace {

constexpr mode_t left_to_umask = 0666;

} // namespace

bool is_pipe(const path& name)
{
    std::error_code missing;
    return name == standard_input || std::filesystem::is_other(name, missing);
}

file::file(path name, int flags)
    : d_name(std::move(name)),
      d_descriptor(d_name == standard_input
                       ? dup(STDIN_FILENO)
                       : ::open(d_name.c_str(), flags | O_CLOEXEC, left_to_umask))
{
    if (d_descriptor < 0) {
        fail();
    }
}

// Without O_NONBLOCK, opening a named pipe would wait for its writer beyond the reach of Ctrl-C.
file file::open(const path& name) { return { name, O_RDONLY | O_NONBLOCK }; }

file file::create(const path& name) { return { name, O_WRONLY | O_CREAT | O_EXCL }; }

file file::temporary()
{
    const char* folder = std::getenv("TMPDIR");
    file made(folder != nullptr ? folder : "/tmp", O_RDWR | O_TMPFILE);
    made.d_name = "/proc/self/fd/" + std::to_string(made.d_descriptor);
    return made;
}

file::file(file&& other) noexcept
    : d_name(std::move(other.d_name)), d_descriptor(std::exchange(other.d_descriptor, -1))
{
}

file& file::operator=(file&& other) noexcept
{
    std::swap(d_name, other.d_name);
    std::swap(d_descriptor, other.d_descriptor);
    return *this;
}

file::~file()
{
    if (d_descriptor >= 0) {
        close(d_descriptor);
    }
}

void file::fail() const
{
    const int code = errno;
    throw file_error(d_name.string(), std::generic_category().message(code));
}

std::uint64_t file::size() const
{
    struct stat status = {};
    if (fstat(d_descriptor, &status) != 0) {
        fail();
    }
    return status.st_size;
}

std::size_t file::read(std::uint64_t offset, void* bytes, std::size_t count) const
{
    std::size_t done = 0;
    while (done < count) {
        const ssize_t step =
            TEMP_FAILURE_RETRY(pread(d_descriptor, static_cast<char*>(bytes) + done, count - done,
                                     static_cast<off_t>(offset + done)));
        if (step < 0) {
            fail();
        }
        if (step == 0) {
            break;
        }
        done += step;
    }
    return done;
}

std::string file::read(std::uint64_t offset, std::size_t count) const
{
    std::string bytes(count, '\0');
    bytes.resize(read(offset, bytes.data(), count));
    return bytes;
}

void file::write(std::uint64_t offset, const void* bytes, std::size_t count) const
{
    for (std::size_t done = 0; done < count;) {
        const ssize_t step =
            TEMP_FAILURE_RETRY(pwrite(d_descriptor, static_cast<const char*>(bytes) + done,
                                      count - done, static_cast<off_t>(offset + done)));
        if (step < 0) {
            fail();
        }
        done += step;
    }
}

void file::resize(std::uint64_t size) const
{
    if (ftruncate(d_descriptor, static_cast<off_t>(size)) != 0) {
        fail();
    }
}

void file::check_written() const
{
    if (close(dup(d_descriptor)) != 0) {
        fail();
    }
}

void replace_file(const path& name, const std::string& contents)
{
    const path draft_name = name.string() + ".part" + std::to_string(getpid());
    const file draft = file::create(draft_name);
    try {
        draft.write(0, contents.data(), contents.size());
        draft.check_written();
        std::filesystem::rename(draft_name, name);
    } catch (const std::runtime_error&) {
        std::filesystem::remove(draft_name);
        throw;
    }
}

} // namespace gr::bca::capture
