// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstring>
#include <string>

namespace gr::bca::capture {

//! A little-endian field of a header, or 0 if the header is too short to hold it.
template <typename Integer>
Integer field_at(const std::string& header, std::size_t offset)
{
    Integer value = 0;
    if (offset + sizeof value <= header.size()) {
        std::memcpy(&value, &header[offset], sizeof value);
    }
    return value;
}

} // namespace gr::bca::capture
