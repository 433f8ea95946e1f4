// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gr::bca::cli {

//! Writes a line to the standard output.
void say(const std::string& line = "");
//! Writes a line to the standard error, after the program's name.
void complain(const std::string& message);

//! Prints rows in aligned columns: the first `left` of them flush left, the rest flush right.
void say_table(const std::vector<std::vector<std::string>>& rows, std::size_t left = 1);

//! "2.4 MHz" or "48 kS/s", with up to that many significant digits.
std::string with_prefix(double value, const char* unit, int digits = 9);
//! "1 gap" or "3 gaps".
std::string counted(std::uint64_t count, const std::string& noun);
//! "99.9 %"; never rounded to 0 or 100 unless it is.
std::string percent(double share);

} // namespace gr::bca::cli
