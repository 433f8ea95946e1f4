// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace gr::bca::test {

//! A new folder that goes away with its contents.
class scratch_folder
{
public:
    scratch_folder()
    {
        std::string name = (std::filesystem::temp_directory_path() / "bca_test_XXXXXX").string();
        d_path = mkdtemp(name.data());
    }
    ~scratch_folder() { std::filesystem::remove_all(d_path); }
    scratch_folder(const scratch_folder&) = delete;
    scratch_folder& operator=(const scratch_folder&) = delete;

    std::string operator/(const std::string& name) const { return (d_path / name).string(); }

    //! Returns the file's path.
    std::string write(const std::string& name, const std::string& bytes) const
    {
        std::filesystem::remove(d_path / name); // truncating would wait for the disk
        std::ofstream(d_path / name, std::ios::binary) << bytes;
        return *this / name;
    }

private:
    std::filesystem::path d_path;
};

//! A value as it lies in memory, which is little-endian.
template <typename Value>
std::string bytes_of(Value value)
{
    return { reinterpret_cast<const char*>(&value), sizeof value };
}

} // namespace gr::bca::test
