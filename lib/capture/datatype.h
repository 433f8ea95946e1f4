// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace gr::bca::capture {

enum class number_kind { FLOAT, SIGNED, UNSIGNED };

//! How one sample of one channel is stored.
struct datatype {
    bool is_complex = true;
    number_kind kind = number_kind::FLOAT;
    int bits = 32; //!< of each number
    bool big_endian = false;
    int unused_bits = 0; //!< above the converter's full scale

    std::size_t number_bytes() const { return bits / 8; }
    std::size_t numbers_per_sample() const { return is_complex ? 2 : 1; }
    std::size_t sample_bytes() const { return numbers_per_sample() * number_bytes(); }

    //! As SigMF spells it.
    std::string name() const;
};

//! Reads a SigMF datatype or a usual alias (fc32, sc16, cs16), in either case.
std::optional<datatype> parse_datatype(const std::string& name);

//! Converts numbers to floats with a full scale of 1, using `stored` as scratch space.
void decode(const datatype& type, std::byte* stored, std::size_t count, float* numbers);

} // namespace gr::bca::capture
