// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/names.h"

#include <glob.h>

#include <algorithm>
#include <cctype>

namespace gr::bca::capture {
namespace {

//! The name in lower case, with `replace` applied to each run of digits.
template <typename Replace>
std::string with_numbers_replaced(const path& name, Replace replace)
{
    constexpr const char* digits = "0123456789";
    std::string text = lower_case(name.string());
    for (auto first = text.find_first_of(digits); first != std::string::npos;) {
        const std::string number =
            text.substr(first, text.find_first_not_of(digits, first) - first);
        const std::string replacement = replace(number);
        text.replace(first, number.size(), replacement);
        first = text.find_first_of(digits, first + replacement.size());
    }
    return text;
}

std::string outline(const path& name)
{
    return with_numbers_replaced(name, [](const std::string&) { return "0"; });
}

std::string sort_key(const path& name)
{
    constexpr std::size_t width = 20; // holds any 64-bit counter
    return with_numbers_replaced(name, [](const std::string& number) {
        return std::string(width - std::min(number.size(), std::size_t{ width }), '0') + number;
    });
}

} // namespace

std::string lower_case(std::string text)
{
    std::transform(text.begin(), text.end(), text.begin(),
                   [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    return text;
}

std::string suffix_of(const path& name) { return lower_case(name.extension().string()); }

bool has_suffix(const path& name, const std::string& suffix)
{
    const std::string text = lower_case(name.filename().string());
    return text.size() > suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

bool differ_only_in_numbers(const std::vector<path>& names)
{
    return std::all_of(names.begin(), names.end(),
                       [&](const path& name) { return outline(name) == outline(names.front()); });
}

void sort_numerically(std::vector<path>& names)
{
    std::vector<std::pair<std::string, std::string>> keyed;
    keyed.reserve(names.size());
    for (const path& name : names) {
        keyed.emplace_back(sort_key(name), name.string());
    }
    std::sort(keyed.begin(), keyed.end());
    std::transform(keyed.begin(), keyed.end(), names.begin(),
                   [](const auto& pair) { return pair.second; });
}

std::vector<path> expand_pattern(const std::string& pattern)
{
    glob_t matches{};
    glob(pattern.c_str(), GLOB_TILDE, nullptr, &matches);
    std::vector<path> names(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    globfree(&matches);
    sort_numerically(names);
    return names;
}

} // namespace gr::bca::capture
