// SPDX-License-Identifier: GPL-3.0-or-later
#include "array_option.h"

#include "capture/error.h"
#include "capture/file.h"
#include "option_table.h"
#include "text.h"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <sstream>

namespace gr::bca::cli {
namespace {

//! A thousand bytes for each of the most antennas.
constexpr std::size_t largest_file = 1 << 16;

std::optional<double> to_metres(std::string cell)
{
    boost::replace_all(cell, ",", ".");
    std::istringstream text(cell);
    double value = 0;
    return text >> value && text.eof() ? std::optional(value) : std::nullopt;
}

//! Beside a semicolon or a tab, a comma is a decimal one.
std::vector<std::string> to_cells(const std::string& line)
{
    const auto has = [&](const char* any) { return line.find_first_of(any) != std::string::npos; };
    std::vector<std::string> cells;
    boost::split(cells, line, boost::is_any_of(has(";\t") ? ";\t" : has(",") ? "," : " "));
    for (std::string& cell : cells) {
        boost::trim_if(cell, boost::is_any_of(" \"'"));
    }
    cells.erase(std::remove(cells.begin(), cells.end(), ""), cells.end());
    return cells;
}

std::vector<std::string> read_lines(const std::string& name)
{
    if (capture::is_pipe(name) || !std::filesystem::exists(name)) {
        throw std::invalid_argument("'" + name +
                                    "' is not circle:RADIUS, line:SPACING or a regular file");
    }
    std::string text = capture::file::open(name).read(0, largest_file + 1);
    if (text.size() > largest_file || text.find('\0') != std::string::npos) {
        throw capture::file_error(name, "not a list of antennas: text in UTF-8, up to 64 KiB");
    }
    boost::erase_first(text, "\xEF\xBB\xBF");
    boost::replace_all(text, "\r\n", "\n");
    std::vector<std::string> lines;
    return boost::split(lines, text, boost::is_any_of("\r\n"));
}

bearing::geometry read_positions(const std::string& name)
{
    bearing::geometry array;
    bool y_first = false;
    int number = 0;
    for (const std::string& line : read_lines(name)) {
        ++number;
        const std::vector<std::string> cells = to_cells(line.substr(0, line.find('#')));
        const auto numbers = std::count_if(cells.begin(), cells.end(), to_metres);
        if (numbers == 2 && to_metres(cells[0]) && to_metres(cells[1])) { // a label may follow
            array.push_back(
                { *to_metres(cells[y_first ? 1 : 0]), *to_metres(cells[y_first ? 0 : 1]) });
        } else if (numbers == 0 && array.empty()) {
            y_first = cells.size() >= 2 && boost::istarts_with(cells[0], "y") &&
                      boost::istarts_with(cells[1], "x");
        } else if (!cells.empty()) {
            throw capture::file_error(
                fmt::format("{}, line {}", name, number),
                fmt::format("expected x,y in metres, such as 0.1,-0.25, not '{:.60}'", line));
        }
    }
    return array;
}

} // namespace

bearing::geometry to_array(const std::string& text, int antennas, double frequency)
try {
    const auto metres = [&] { return to_positive(text.substr(text.find(':') + 1)); };
    bearing::geometry array =
        boost::istarts_with(text, "circle:") ? bearing::circle(antennas, metres())
        : boost::istarts_with(text, "line:") ? bearing::line(antennas, metres())
                                             : read_positions(text);
    if (static_cast<int>(array.size()) != antennas) {
        throw std::invalid_argument(fmt::format("{} lists {}, but the capture has {}", text,
                                                counted(array.size(), "antenna"), antennas));
    }
    bearing::validate(array, frequency);
    return array;
} catch (const std::invalid_argument& wrong) {
    throw std::invalid_argument(std::string("--array: ") + wrong.what());
}

} // namespace gr::bca::cli
