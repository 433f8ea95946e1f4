// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/bca/settings.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace gr::bca {
namespace {

// Higher moments see only the largest sample of a block.
constexpr double max_beta = 32;

template <typename Number>
void require(bool holds, const char* name, Number value, const std::string& range)
{
    if (!holds) {
        std::ostringstream message;
        message << name << " must be " << range << ", not " << value;
        throw std::invalid_argument(message.str());
    }
}

void require_between(const char* name, int value, int low, int high, const std::string& why = "")
{
    require(low <= value && value <= high, name, value,
            "from " + std::to_string(low) + " to " + std::to_string(high) + why);
}

} // namespace

int most_taps(const separator_settings& settings)
{
    return std::min(max_coefficients, settings.block_length - 1) / settings.num_inputs;
}

void validate(const separator_settings& s)
{
    require_between("num_inputs", s.num_inputs, 1, max_inputs);
    require_between("num_outputs", s.num_outputs, 1, s.num_inputs, " (num_inputs)");
    require_between("block_length", s.block_length, min_block_length, max_block_length);
    require_between("block_length", s.block_length, s.num_inputs + 1, max_block_length,
                    " (above num_inputs)");
    require_between("taps", s.taps, 0, most_taps(s),
                    " (num_inputs * taps at most " + std::to_string(max_coefficients) +
                        " and below block_length)");
    require_between("objective", static_cast<int>(s.objective), 0,
                    static_cast<int>(objective::J2INF), " (J1, J21, J22 or J2INF)");
    require_between("contrast", static_cast<int>(s.contrast), 0,
                    static_cast<int>(contrast::ENTROPY), " (NON_GAUSSIANITY, MOMENT or ENTROPY)");
    require(s.alpha >= 0 && s.alpha <= 1, "alpha", s.alpha, "from 0 (automatic) to 1");
    require(s.live_rate >= 0 && std::isfinite(s.live_rate), "live_rate", s.live_rate,
            "0 or a sample rate");
    require(s.beta > 0 && s.beta <= max_beta && s.beta != 2, "beta", s.beta,
            "above 0 and at most " + std::to_string(static_cast<int>(max_beta)) +
                ", and other than 2 (the same in every direction)");
}

} // namespace gr::bca
