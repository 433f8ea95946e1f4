// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace gr::bca::capture {

using path = std::filesystem::path;

inline constexpr const char* meta_suffix = ".sigmf-meta";
inline constexpr const char* data_suffix = ".sigmf-data";
inline constexpr const char* collection_suffix = ".sigmf-collection";
inline constexpr const char* archive_suffix = ".sigmf";
//! With the compressed forms that sigmf-python writes.
inline constexpr std::array archive_suffixes{ archive_suffix, ".sigmf.gz", ".sigmf.xz",
                                              ".sigmf.zip" };

std::string lower_case(std::string text);

//! The name's extension in lower case, with its dot.
std::string suffix_of(const path& name);

//! In either case. Unlike an extension, the suffix may have several dots.
bool has_suffix(const path& name, const std::string& suffix);

template <typename Suffixes = std::initializer_list<const char*>>
bool has_any_suffix(const path& name, const Suffixes& suffixes)
{
    return std::any_of(suffixes.begin(), suffixes.end(),
                       [&](const char* suffix) { return has_suffix(name, suffix); });
}

//! Whether the names are alike but for their numbers, as ch2.dat and ch10.dat are.
bool differ_only_in_numbers(const std::vector<path>& names);

//! Puts ch2.dat before ch10.dat.
void sort_numerically(std::vector<path>& names);

//! The files that a shell pattern matches, in numeric order.
std::vector<path> expand_pattern(const std::string& pattern);

} // namespace gr::bca::capture
