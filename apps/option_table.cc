// SPDX-License-Identifier: GPL-3.0-or-later
#include "option_table.h"

#include "capture/names.h"

#include <boost/program_options.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <iostream>
#include <list>
#include <map>
#include <sstream>

namespace gr::bca::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 80;
constexpr const char* operand = "operand";

//! "output,o" gives "output".
std::string long_name(const char* name) { return split(name).front(); }

} // namespace

struct option_table::state {
    std::list<po::options_description> groups;
    std::map<std::string, action> actions;
};

option_table::option_table() : d_state(std::make_unique<state>()) {}

option_table::~option_table() = default;

void option_table::heading(const char* text) { d_state->groups.emplace_back(text, help_width); }

void option_table::add(const char* name,
                       const char* value_name,
                       const std::string& help,
                       action take)
{
    d_state->groups.back().add_options()(name, po::value<std::string>()->value_name(value_name),
                                         help.c_str());
    d_state->actions[long_name(name)] = std::move(take);
}

void option_table::add_flag(const char* name, const char* help, std::function<void()> take)
{
    d_state->groups.back().add_options()(name, help);
    d_state->actions[long_name(name)] = [take = std::move(take)](const std::string&) { take(); };
}

void option_table::add_operands(action take) { d_state->actions[operand] = std::move(take); }

bool option_table::parse(const std::vector<std::string>& words,
                         const char* usage,
                         const char* examples)
{
    d_state->groups.front().add_options()("help,h", "show this help");
    po::options_description all(help_width);
    for (const auto& group : d_state->groups) {
        all.add(group);
    }
    std::vector<po::option> given;
    try {
        // An abbreviation that works today would break a script once a later option shares it.
        const int style =
            po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
        given = po::command_line_parser(words).options(all).style(style).run().options;
    } catch (const po::error& wrong) {
        throw std::invalid_argument(wrong.what());
    }
    if (std::any_of(given.begin(), given.end(),
                    [](const auto& one) { return one.string_key == "help"; })) {
        std::cout << usage << all << "\nExamples:\n" << examples;
        return false;
    }
    for (const po::option& one : given) {
        const std::string value = one.value.empty() ? "" : one.value.front();
        const auto found = d_state->actions.find(one.string_key.empty() ? operand : one.string_key);
        if (found == d_state->actions.end()) {
            throw std::invalid_argument("unexpected argument '" + value + "'");
        }
        try {
            // As after an empty shell variable. With "=" between them, it is meant.
            if (one.original_tokens.size() > 1 && value.rfind("--", 0) == 0) {
                throw std::invalid_argument("its value is missing before " + value);
            }
            found->second(value);
        } catch (const std::invalid_argument& wrong) {
            throw std::invalid_argument("--" + one.string_key + ": " + wrong.what());
        }
    }
    return true;
}

double to_number(const std::string& text)
{
    static const std::map<std::string, double> prefixes{
        { "", 1 }, { "k", 1e3 }, { "K", 1e3 }, { "M", 1e6 }, { "G", 1e9 }
    };
    char* rest = nullptr;
    const double number = std::strtod(text.c_str(), &rest);
    const auto prefix = prefixes.find(rest);
    if (rest == text.c_str() || prefix == prefixes.end() ||
        !std::isfinite(number * prefix->second)) {
        throw std::invalid_argument("'" + text + "' is not a number such as 1500, 1.5e3 or 1.5k");
    }
    // With the exponent in the text, 433.92M is exact where a product would be rounded twice.
    const std::string digits(text.c_str(), static_cast<const char*>(rest));
    return digits.find_first_of("eExX") != std::string::npos
               ? number * prefix->second
               : std::strtod(fmt::format("{}e{:.0f}", digits, std::log10(prefix->second)).c_str(),
                             nullptr);
}

double to_positive(const std::string& text)
{
    const double number = to_number(text);
    if (number <= 0) {
        throw std::invalid_argument("must be above 0, not " + text);
    }
    return number;
}

double to_whole(const std::string& text, double lowest, double highest)
{
    const double number = to_number(text);
    if (number < lowest || number > highest || number != std::floor(number)) {
        throw std::invalid_argument(
            fmt::format("must be a whole number from {} to {}, not {}", lowest, highest, text));
    }
    return number;
}

int to_int(const std::string& text, int lowest, int highest)
{
    return static_cast<int>(to_whole(text, lowest, highest));
}

std::string to_output(const std::string& text)
{
    if (text == "-") {
        throw std::invalid_argument("several files are written, so it cannot be a pipe");
    }
    return text;
}

std::vector<std::string> split(const std::string& text, char separator)
{
    std::vector<std::string> parts;
    std::istringstream stream(text + separator);
    for (std::string part; std::getline(stream, part, separator);) {
        parts.push_back(part);
    }
    return parts;
}

std::size_t to_choice(const std::string& text, const std::vector<std::string>& names)
{
    const auto found = std::find(names.begin(), names.end(), capture::lower_case(text));
    if (found == names.end()) {
        throw std::invalid_argument(
            fmt::format("must be one of {}, not '{}'", fmt::join(names, ", "), text));
    }
    return found - names.begin();
}

} // namespace gr::bca::cli
