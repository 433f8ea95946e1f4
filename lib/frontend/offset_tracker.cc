// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/offset_tracker.h"

#include "frontend/covariance.h"
#include "frontend/offsets.h"

#include <algorithm>
#include <utility>

namespace gr::bca::frontend {
namespace {

//! Six standard deviations of a stretch's power, at four samples a symbol.
constexpr double telling_rise = 1.1;
//! Antennas that share less than that show no rise, so one stretch in this many is searched anyway.
constexpr std::uint64_t stretches_per_routine_search = 64;
//! Bounds the work: searches of one length that find nothing cover one sample in this many...
constexpr std::uint64_t samples_per_sample_searched = 16;
//! ...though this many may come in a row.
constexpr std::uint64_t searches_in_a_row = 4;

} // namespace

offset_tracker::offset_tracker(int num_antennas, int max_offset)
    : d_max_offset(max_offset), d_stretch(num_antennas), d_length(first_length(max_offset)),
      d_usual_power(num_antennas), d_pending_power(num_antennas, INFINITY)
{
}

std::optional<std::vector<int>> offset_tracker::add(const std::vector<const sample*>& antennas,
                                                    std::size_t count)
{
    for (std::size_t k = 0; k < d_stretch.size(); ++k) {
        const std::size_t filled = d_stretch[k].size();
        d_stretch[k].resize(filled + count);
        copy_finite(antennas[k], count, d_stretch[k].data() + filled);
    }
    d_position += count;
    if (wanted() > 0)
        return std::nullopt;

    auto offsets = judge();
    if (offsets) {
        ++d_stretches;
        d_length = least_stretch_length;
        for (auto& samples : d_stretch)
            samples.clear();
    }
    return offsets;
}

std::vector<int> offset_tracker::offsets_so_far() const
{
    return find_offsets(d_stretch, d_max_offset).offsets;
}

//! Gives nothing if the stretch must grow first.
std::optional<std::vector<int>> offset_tracker::judge()
{
    const std::size_t size = d_stretch.size();
    const std::vector<int> none(size);
    const Eigen::ArrayXd measured = unshared_power(d_stretch);
    const std::vector<double> unshared(measured.begin(), measured.end());
    std::vector<bool> risen(size);
    for (std::size_t k = 0; k < size; ++k) {
        risen[k] = unshared[k] > telling_rise * d_usual_power[k];
        d_usual_power[k] = std::min(d_usual_power[k], unshared[k]);
    }
    const bool any_risen = risen != std::vector<bool>(size);
    const bool due = any_risen || d_length > least_stretch_length ||
                     d_stretches % stretches_per_routine_search == 0;
    if (!due || !can_afford(d_length))
        return none;

    const alignment found = find_offsets(d_stretch, d_max_offset);
    const std::size_t longer = next_length(d_length, d_max_offset, static_cast<int>(size));
    // A dead antenna is a stray too, but its power does not rise.
    const bool lost =
        std::any_of(found.strays.begin(), found.strays.end(), [&](int k) { return risen[k]; });
    // A faint peak may be the echo of one packet under the taper's end.
    const bool doubtful = found.faint && d_length == least_stretch_length;
    const bool look_further = longer > d_length && (lost || doubtful);
    if (look_further && can_afford(longer)) {
        pay_for(std::exchange(d_length, longer));
        return std::nullopt;
    }
    // When paths fade, an echo that the array has shown before can pass for a late antenna.
    const bool beyond_echoes =
        *std::max_element(found.offsets.begin(), found.offsets.end()) > d_delay_spread &&
        (found.far || d_delay_spread < max_delay_spread);
    if (beyond_echoes && !(doubtful && look_further)) {
        d_pending_spread = 0;
        return found.offsets;
    }
    pay_for(d_length);
    if (any_risen && !look_further)
        note_in_step(unshared);
    return none;
}

bool offset_tracker::can_afford(std::size_t length) const
{
    const auto paid_at = d_paid_at.find(length);
    return paid_at == d_paid_at.end() ||
           paid_at->second < d_position + searches_in_a_row * samples_per_sample_searched * length;
}

void offset_tracker::pay_for(std::size_t length)
{
    std::uint64_t& paid_at = d_paid_at[length];
    paid_at = std::max(paid_at, d_position) + samples_per_sample_searched * length;
}

void offset_tracker::note_in_step(const std::vector<double>& unshared)
{
    for (std::size_t k = 0; k < unshared.size(); ++k)
        d_usual_power[k] = std::min(std::exchange(d_pending_power[k], unshared[k]), unshared[k]);
    const int spread = find_delay_spread(d_stretch, std::vector<int>(unshared.size()));
    d_delay_spread = std::max(d_delay_spread, d_stretches == 0 ? spread : d_pending_spread);
    d_pending_spread = spread;
}

} // namespace gr::bca::frontend
