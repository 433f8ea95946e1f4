// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/antenna_faults.h"

#include "tracking/radio_faults.h"

#include <algorithm>
#include <cstring>

namespace gr::bca::survey {
namespace {

//! The weaker rail is then 60 dB down, which a receiver's own noise never allows.
constexpr double one_rail_noncircularity = 1 - 2e-6;
//! IQ imbalance with an image at -18 dB gives this much. More comes from real-valued signals.
constexpr double most_noncircularity = 0.25;

bool is_finite(sample value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

bool is_mostly_bad(const std::vector<sample>& raw)
{
    const auto good = std::count_if(raw.begin(), raw.end(), is_finite);
    return 2 * static_cast<std::size_t>(good) < raw.size();
}

bool is_constant(const std::vector<sample>& raw)
{
    const auto first = std::find_if(raw.begin(), raw.end(), is_finite);
    return std::all_of(first, raw.end(), [&](sample x) { return x == *first || !is_finite(x); });
}

//! By their bits, so that a copied NaN is a copy too.
bool are_same(const std::vector<sample>& a, const std::vector<sample>& b)
{
    return std::memcmp(a.data(), b.data(), a.size() * sizeof(sample)) == 0;
}

//! |E y^2| / E |y|^2: 0 if I and Q are alike and unrelated, and 1 if the samples lie on a line.
double noncircularity(const std::vector<sample>& centred)
{
    complex squares = 0;
    double power = 0;
    for (const complex value : centred) {
        squares += value * value;
        power += std::norm(value);
    }
    return std::abs(squares) / power;
}

//! The faults that show in the values themselves.
std::vector<antenna_fault> find_bad_streams(const stretch& antennas)
{
    std::vector<antenna_fault> faults(antennas.size());
    const bool silence = std::all_of(antennas.begin(), antennas.end(), is_constant);
    for (std::size_t a = 0; a < antennas.size(); ++a) {
        const auto same = [&](const auto& other) { return are_same(antennas[a], other); };
        if (is_mostly_bad(antennas[a])) {
            faults[a].kind = antenna_fault::NOT_FINITE;
        } else if (is_constant(antennas[a])) {
            faults[a].kind = silence ? antenna_fault::NONE : antenna_fault::CONSTANT;
        } else if (const auto first = static_cast<std::size_t>(
                       std::find_if(antennas.begin(), antennas.end(), same) - antennas.begin());
                   first < a) {
            faults[a] = { antenna_fault::COPY, static_cast<int>(first) };
        }
    }
    return faults;
}

void mark_swapped(const stretch& centred,
                  const std::vector<std::size_t>& sound,
                  std::vector<antenna_fault>& faults)
{
    const auto length = static_cast<Index>(centred.front().size());
    waveforms columns(length, static_cast<Index>(sound.size()));
    for (Index k = 0; k < columns.cols(); ++k) {
        columns.col(k) = waveform::Map(centred[sound[k]].data(), length);
    }
    // If more than half were swapped, it would be the others that are.
    for (std::size_t round = 0; round < sound.size() / 2; ++round) {
        const auto correction = find_swapped_rails(columns);
        if (!correction) {
            return;
        }
        Index k = 0;
        correction->mirrored.abs2().maxCoeff(&k);
        columns.col(k) = columns.col(k).conjugate();
        faults[sound[k]].kind = antenna_fault::SWAPPED;
    }
}

} // namespace

std::vector<antenna_fault> find_antenna_faults(const stretch& antennas)
{
    if (antennas.empty() || antennas.front().empty()) {
        return std::vector<antenna_fault>(antennas.size());
    }
    std::vector<antenna_fault> faults = find_bad_streams(antennas);
    const stretch without_dc = centred(antennas);
    std::vector<std::size_t> sound;
    std::vector<std::size_t> on_a_line;
    bool all_circular = true;
    for (std::size_t a = 0; a < antennas.size(); ++a) {
        if (faults[a].kind != antenna_fault::NONE || is_constant(antennas[a])) {
            continue;
        }
        const double measured = noncircularity(without_dc[a]);
        if (measured > one_rail_noncircularity) {
            on_a_line.push_back(a);
        } else {
            sound.push_back(a);
            all_circular = all_circular && measured < most_noncircularity;
        }
    }
    if (sound.empty()) {
        return faults; // silence, or a real-valued recording
    }
    for (const std::size_t a : on_a_line) {
        faults[a].kind = antenna_fault::ONE_RAIL;
    }
    // The conjugate of a mixture of BPSK or AM at 0 Hz is just another mixture, and proves nothing.
    if (all_circular) {
        mark_swapped(without_dc, sound, faults);
    }
    return faults;
}

std::string describe(const antenna_fault& fault, int antenna)
{
    const std::string name = "antenna " + std::to_string(antenna);
    switch (fault.kind) {
    case antenna_fault::NOT_FINITE:
        return name + " gives NaN or infinity; the array works as if it had one antenna fewer";
    case antenna_fault::CONSTANT:
        return name + " is silent or constant; the array works as if it had one antenna fewer";
    case antenna_fault::COPY:
        return name + " is a copy of antenna " + std::to_string(fault.original) +
               "; check the connections, since it adds nothing";
    case antenna_fault::ONE_RAIL:
        return name + " has lost its I or its Q; the array works as if it had one antenna fewer";
    case antenna_fault::SWAPPED:
        return name + " has I and Q swapped against the others; swap them back, unless it is the "
                      "others that mirror the spectrum";
    case antenna_fault::NONE:
        break;
    }
    return name + " is sound";
}

} // namespace gr::bca::survey
