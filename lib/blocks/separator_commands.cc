// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/separator_commands.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

namespace gr::bca {
namespace {

// In the order of the enumeration.
constexpr std::array<std::string_view, 4> objective_names{ "J1", "J21", "J22", "J2INF" };

void require(bool holds, const char* complaint)
{
    if (!holds)
        throw std::invalid_argument(complaint);
}

// Companion's buttons and switches often send 0 and 1.
bool to_switch(const pmt::pmt_t& value)
{
    require(pmt::is_bool(value) || pmt::is_integer(value), "it takes true or false");
    return pmt::is_bool(value) ? pmt::to_bool(value) : pmt::to_long(value) != 0;
}

double to_number(const pmt::pmt_t& value)
{
    require(pmt::is_real(value) || pmt::is_integer(value), "it takes a number");
    return pmt::to_double(value);
}

objective to_objective(const pmt::pmt_t& value)
{
    for (std::size_t i = 0; i < objective_names.size(); ++i) {
        if (pmt::is_symbol(value) ? pmt::symbol_to_string(value) == objective_names[i]
                                  : pmt::eqv(value, pmt::from_long(static_cast<long>(i))))
            return static_cast<objective>(i);
    }
    throw std::invalid_argument("it takes J1, J21, J22 or J2INF");
}

std::vector<int> to_ports(const pmt::pmt_t& value)
{
    if (pmt::is_s32vector(value))
        return pmt::s32vector_elements(value);
    const char* const complaint = "it takes a vector, tuple or s32vector of port numbers";
    require(pmt::is_vector(value) || pmt::is_tuple(value), complaint);
    const auto tuple = pmt::to_tuple(value);
    std::vector<int> ports(pmt::length(tuple));
    for (std::size_t k = 0; k < ports.size(); ++k) {
        const auto port = pmt::tuple_ref(tuple, k);
        require(pmt::is_integer(port), complaint);
        // Out of range stays out of range, for the separator to refuse.
        ports[k] = static_cast<int>(std::clamp<long>(pmt::to_long(port), -1, max_inputs));
    }
    return ports;
}

void apply(separator_block& block, const std::string& name, const pmt::pmt_t& value)
{
    if (name == "reset") {
        if (!pmt::is_false(value))
            block.reset();
    } else if (name == "freeze") {
        block.set_frozen(to_switch(value));
    } else if (name == "alpha") {
        block.set_alpha(to_number(value));
    } else if (name == "objective") {
        block.set_objective(to_objective(value));
    } else if (name == "refine") {
        block.set_refine(to_switch(value));
    } else if (name == "port_order") {
        block.set_port_order(to_ports(value));
    } else {
        throw std::invalid_argument(
            "the commands are reset, freeze, alpha, objective, refine and port_order");
    }
}

bool is_command(const pmt::pmt_t& item)
{
    return pmt::is_pair(item) && pmt::is_symbol(pmt::car(item));
}

} // namespace

std::vector<std::string> apply_commands(separator_block& block, const pmt::pmt_t& message)
{
    std::vector<std::string> complaints;
    // A dictionary is a list of pairs.
    auto rest = is_command(message) ? pmt::list1(message) : message;
    for (; pmt::is_pair(rest) && is_command(pmt::car(rest)); rest = pmt::cdr(rest)) {
        const auto name = pmt::symbol_to_string(pmt::caar(rest));
        try {
            apply(block, name, pmt::cdar(rest));
        } catch (const std::exception& error) {
            complaints.push_back("ignored the command '" + name + "': " + error.what());
        }
    }
    if (!pmt::is_null(rest))
        complaints.emplace_back(
            "ignored a message that is not a dictionary or a (name . value) pair");
    return complaints;
}

} // namespace gr::bca
