// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/datatype.h"

#include "capture/names.h"

#include <volk/volk.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>

namespace gr::bca::capture {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "samples are decoded to little-endian");

std::map<std::string, datatype> all_datatypes()
{
    using kind = number_kind;
    const std::pair<kind, int> numbers[] = {
        { kind::FLOAT, 32 },  { kind::FLOAT, 64 },   { kind::SIGNED, 8 },    { kind::SIGNED, 16 },
        { kind::SIGNED, 32 }, { kind::UNSIGNED, 8 }, { kind::UNSIGNED, 16 }, { kind::UNSIGNED, 32 },
    };
    std::map<std::string, datatype> types;
    for (const bool is_complex : { true, false }) {
        for (const auto& [number, bits] : numbers) {
            const datatype little{ is_complex, number, bits, false };
            const std::string stem = little.name().substr(0, little.name().find('_'));
            types[stem] = types[stem + "_le"] = little;
            types[stem + "_be"] = { is_complex, number, bits, bits > 8 };
        }
    }
    // As UHD, SoapySDR and GNU Radio spell them.
    const std::pair<const char*, const char*> aliases[] = {
        { "fc64", "cf64" }, { "fc32", "cf32" }, { "cfile", "cf32" }, { "complex64", "cf32" },
        { "sc32", "ci32" }, { "cs32", "ci32" }, { "sc16", "ci16" },  { "cs16", "ci16" },
        { "sc8", "ci8" },   { "cs8", "ci8" },   { "f32", "rf32" },   { "f64", "rf64" },
    };
    for (const auto& [alias, name] : aliases) {
        types[alias] = types.at(name);
    }
    types["sc16q11"] = { true, kind::SIGNED, 16, false, 4 }; // bladeRF: full scale 2048
    return types;
}

void swap_bytes(std::byte* stored, int bits, unsigned count)
{
    if (bits == 16) {
        volk_16u_byteswap(reinterpret_cast<std::uint16_t*>(stored), count);
    } else if (bits == 32) {
        volk_32u_byteswap(reinterpret_cast<std::uint32_t*>(stored), count);
    } else {
        for (std::byte* end = stored + std::size_t{ count } * bits / 8; stored != end;
             stored += bits / 8) {
            std::reverse(stored, stored + bits / 8);
        }
    }
}

void decode_24_bits(const std::byte* stored, unsigned count, float full_scale, float* numbers)
{
    for (std::size_t i = 0; i < count; ++i) {
        std::int32_t times_256 = 0;
        std::memcpy(reinterpret_cast<std::byte*>(&times_256) + 1, stored + 3 * i, 3);
        numbers[i] = static_cast<float>(times_256) / (256 * full_scale);
    }
}

void decode_signed(const std::byte* stored, int bits, unsigned count, float scale, float* numbers)
{
    if (bits == 8) {
        volk_8i_s32f_convert_32f(numbers, reinterpret_cast<const int8_t*>(stored), scale, count);
    } else if (bits == 16) {
        volk_16i_s32f_convert_32f(numbers, reinterpret_cast<const int16_t*>(stored), scale, count);
    } else if (bits == 24) {
        decode_24_bits(stored, count, scale, numbers);
    } else {
        volk_32i_s32f_convert_32f(numbers, reinterpret_cast<const int32_t*>(stored), scale, count);
    }
}

template <typename Unsigned>
void flip_top_bits(std::byte* stored, unsigned count)
{
    constexpr Unsigned top_bit = Unsigned{ 1 } << (8 * sizeof(Unsigned) - 1);
    auto* values = reinterpret_cast<Unsigned*>(stored);
    std::for_each(values, values + count, [](Unsigned& value) { value ^= top_bit; });
}

//! Zero lies midway between the extremes, at 127.5 for bytes.
void decode_unsigned(std::byte* stored, int bits, unsigned count, float scale, float* numbers)
{
    if (bits == 8) {
        flip_top_bits<std::uint8_t>(stored, count);
    } else if (bits == 16) {
        flip_top_bits<std::uint16_t>(stored, count);
    } else {
        flip_top_bits<std::uint32_t>(stored, count);
    }
    decode_signed(stored, bits, count, scale, numbers);
    const float half_step = 0.5F / scale;
    std::for_each(numbers, numbers + count, [half_step](float& number) { number += half_step; });
}

} // namespace

std::string datatype::name() const
{
    const char* letter = kind == number_kind::FLOAT ? "f" : kind == number_kind::SIGNED ? "i" : "u";
    const char* order = bits == 8 ? "" : big_endian ? "_be" : "_le";
    return std::string(is_complex ? "c" : "r") + letter + std::to_string(bits) + order;
}

std::optional<datatype> parse_datatype(const std::string& name)
{
    static const auto types = all_datatypes();
    const auto found = types.find(lower_case(name));
    return found == types.end() ? std::nullopt : std::optional(found->second);
}

void decode(const datatype& type, std::byte* stored, std::size_t count, float* numbers)
{
    const auto points = static_cast<unsigned>(count);
    const float full_scale = std::ldexp(1.0F, type.bits - 1 - type.unused_bits);
    if (type.big_endian) {
        swap_bytes(stored, type.bits, points);
    }
    if (type.kind == number_kind::SIGNED) {
        decode_signed(stored, type.bits, points, full_scale, numbers);
    } else if (type.kind == number_kind::UNSIGNED) {
        decode_unsigned(stored, type.bits, points, full_scale, numbers);
    } else if (type.bits == 64) {
        volk_64f_convert_32f(numbers, reinterpret_cast<const double*>(stored), points);
    } else {
        std::memcpy(numbers, stored, count * sizeof(float));
    }
}

} // namespace gr::bca::capture
