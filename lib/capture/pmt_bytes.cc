// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/pmt_bytes.h"

#include <pmt/pmt_serial_tags.h>

#include <array>
#include <cstdint>
#include <stdexcept>

namespace gr::bca::capture {
namespace {

//! Far more than the tags of any stream, and few enough that nesting cannot overflow the stack.
constexpr std::uint64_t max_objects = 4096;

//! Steps over serialised objects without building them.
class walker
{
public:
    explicit walker(const std::string& bytes) : d_bytes(bytes) {}

    //! Returns how many objects the next one contains.
    std::uint64_t skip_object()
    {
        switch (number(1)) {
        case PST_TRUE:
        case PST_FALSE:
        case PST_NULL:
            return 0;
        case PST_SYMBOL:
            return skip(number(2));
        case PST_INT32:
            return skip(4);
        case PST_INT64:
        case PST_UINT64:
        case PST_DOUBLE:
            return skip(8);
        case PST_COMPLEX:
            return skip(16);
        case PST_PAIR:
        case PST_DICT:
            return 2;
        case PST_VECTOR:
        case PST_TUPLE:
            return number(4);
        case PST_UNIFORM_VECTOR:
            return skip_uniform_vector();
        default:
            throw std::invalid_argument("unknown PMT type");
        }
    }

private:
    std::uint64_t skip(std::uint64_t count)
    {
        if (count > d_bytes.size() - d_position) {
            throw std::invalid_argument("PMT is cut off");
        }
        d_position += count;
        return 0;
    }

    std::uint64_t number(std::size_t size)
    {
        std::uint64_t value = 0;
        while (size-- > 0) {
            value = value << 8 | static_cast<unsigned char>(d_bytes.at(d_position++));
        }
        return value;
    }

    std::uint64_t skip_uniform_vector()
    {
        // From UVI_U8 to UVI_C64.
        constexpr std::array<std::uint64_t, 12> element_bytes{
            1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16
        };
        const std::uint64_t size = element_bytes.at(number(1));
        const std::uint64_t count = number(4);
        const std::uint64_t padding = number(1);
        return skip(padding + count * size);
    }

    const std::string& d_bytes;
    std::size_t d_position = 0;
};

} // namespace

pmt::pmt_t deserialize_checked(const std::string& bytes)
{
    walker objects(bytes);
    for (std::uint64_t seen = 0, announced = 1; seen < announced; ++seen) {
        announced += objects.skip_object();
        if (announced > max_objects) {
            throw std::invalid_argument("PMT holds too many objects");
        }
    }
    return pmt::deserialize_str(bytes);
}

} // namespace gr::bca::capture
