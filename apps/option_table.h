// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace gr::bca::cli {

//! A command's options, each with the action that takes its value. It keeps Boost to one file.
class option_table
{
public:
    using action = std::function<void(const std::string& value)>;

    option_table();
    ~option_table();

    //! Options that are added next appear under this heading in the help.
    void heading(const char* text);
    void add(const char* name, const char* value_name, const std::string& help, action take);
    void add_flag(const char* name, const char* help, std::function<void()> take);
    //! Takes each word that is no option. Without this, such words are refused.
    void add_operands(action take);

    /*!
     * Runs the actions, or prints the help between the two texts and returns false.
     * Throws std::invalid_argument, naming the option.
     */
    bool parse(const std::vector<std::string>& words, const char* usage, const char* examples);

private:
    struct state;
    std::unique_ptr<state> d_state;
};

// These read an option's value, and throw std::invalid_argument.

//! With an optional k, M or G, as in 2.4M.
double to_number(const std::string& text);
double to_positive(const std::string& text);
double to_whole(const std::string& text, double lowest, double highest);
int to_int(const std::string& text, int lowest, int highest);
//! A name to write to.
std::string to_output(const std::string& text);
std::vector<std::string> split(const std::string& text, char separator = ',');
//! The index of the text among the names, in either case.
std::size_t to_choice(const std::string& text, const std::vector<std::string>& names);

} // namespace gr::bca::cli
