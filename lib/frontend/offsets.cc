// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/offsets.h"

#include "frontend/antenna_pairs.h"
#include "frontend/covariance.h"
#include "frontend/dispersion.h"

#include <algorithm>
#include <numeric>

namespace gr::bca::frontend {
namespace {

//! The tapered stretch then overlaps itself almost wholly at the largest offset.
constexpr std::size_t length_over_offset = 16;
//! Covers receivers or file sinks that start a buffer or two apart.
constexpr int usual_max_offset = 4096;
//! Each search is this many times longer than the last, which then adds little to the work.
constexpr std::size_t growth = 4;
//! The search reaches a quarter of the stretch.
constexpr std::size_t longest_length = std::size_t{ 4 } * largest_max_offset;
//! Over all antennas: bounds the memory and the work of large arrays.
constexpr std::size_t most_samples = 1 << 23;
//! 15 dB: the paths that would unmask a peak as an echo are seldom all weaker.
constexpr double peak_over_weak_path = 32;
//! Chance gives this squared correlation only to a stretch of fewer than 100 symbols (2^-32).
constexpr double plainly_coherent = 0.25;
//! Polishing counts if it leaves a tenth of the dispersion; drifting among echoes gains less.
constexpr double polish_ratio = 10;
//! With two antennas, a small shift can mimic most of an echo's dispersion, but not this much.
constexpr double convincing_ratio = 100;
//! Bounds the work. Larger offsets stand clear of all but the widest correlation peaks.
constexpr int longest_lag_weighed = 256;
//! Shifts that differ by less than this may come from one and the same echo.
constexpr double far_over_together = 1.5;
//! Antennas: polishing costs their fifth power.
constexpr std::size_t most_polished = 16;
//! The dispersion is the square of an echo's power, so this leaves out echoes 15 dB below the most.
constexpr double least_share = 1e-3;
//! An impulse is twice the size that 31 samples in 32 stay below; Gaussian noise hardly ever is.
constexpr float impulse_over_usual = 2;
constexpr std::size_t values_per_impulse = 32;
//! This many among 33 samples are a packet; impulses come so close with a probability below 10^-4.
constexpr int least_in_packet = 8;

void centre_and_scale(std::vector<sample>& samples)
{
    std::complex<double> mean = 0;
    for (const sample value : samples)
        mean += std::complex<double>(value) / static_cast<double>(samples.size());
    double power = 0;
    for (const sample value : samples)
        power +=
            std::norm(std::complex<double>(value) - mean) / static_cast<double>(samples.size());
    const double scale = power > 0 ? 1 / std::sqrt(power) : 0;
    for (sample& value : samples)
        value = sample((std::complex<double>(value) - mean) * scale);
}

void blank_impulses(std::vector<sample>& samples)
{
    if (samples.empty())
        return;
    std::vector<float> sizes(samples.size());
    std::transform(samples.begin(), samples.end(), sizes.begin(),
                   [](sample x) { return std::norm(x); });
    const auto usual =
        sizes.end() - 1 - static_cast<std::ptrdiff_t>(sizes.size() / values_per_impulse);
    std::nth_element(sizes.begin(), usual, sizes.end());
    const float limit = impulse_over_usual * impulse_over_usual * *usual;
    std::vector<int> large_before(samples.size() + 1);
    for (std::size_t n = 0; n < samples.size(); ++n)
        large_before[n + 1] = large_before[n] + (std::norm(samples[n]) > limit ? 1 : 0);
    for (std::size_t n = 0; n < samples.size(); ++n) {
        constexpr std::size_t half = values_per_impulse / 2;
        const int near = large_before[std::min(n + half + 1, samples.size())] -
                         large_before[n - std::min(n, half)];
        if (std::norm(samples[n]) > limit && near < least_in_packet)
            samples[n] = 0;
    }
}

//! Rows of equal length and unit power, without DC, impulses or bad samples.
stretch cleaned(const stretch& antennas)
{
    std::size_t length = longest_length;
    for (const auto& samples : antennas)
        length = std::min(length, samples.size());
    stretch rows;
    for (const auto& samples : antennas) {
        std::vector<sample>& row = rows.emplace_back(length);
        copy_finite(samples.data(), length, row.data());
        blank_impulses(row);
        centre_and_scale(row);
    }
    return rows;
}

//! Joins the antennas by their strongest peaks (Kruskal's spanning tree).
std::vector<int> join(std::vector<antenna_pair> pairs, std::size_t num_antennas)
{
    std::sort(pairs.begin(), pairs.end(),
              [](const auto& a, const auto& b) { return a.strength > b.strength; });
    std::vector<int> offsets(num_antennas);
    std::vector<int> group(num_antennas); // named after its lowest antenna, whose offset is 0
    std::iota(group.begin(), group.end(), 0);
    for (const antenna_pair& pair : pairs) {
        const int first = group[pair.first];
        const int second = group[pair.second];
        if (first == second || pair.strength == 0)
            continue;
        const int shift = pair.lag + offsets[pair.first] - offsets[pair.second];
        for (std::size_t k = 0; k < num_antennas; ++k)
            if (group[k] == std::max(first, second)) {
                group[k] = std::min(first, second);
                offsets[k] += first < second ? shift : -shift;
            }
    }
    return from_earliest(offsets);
}

//! Some pair is clearly apart, and no pair that would move about as far shares a signal as it is.
bool are_far_apart(const std::vector<antenna_pair>& pairs, const std::vector<int>& offsets)
{
    int longest_far = 0;
    int longest_together = 0;
    for (const antenna_pair& pair : pairs) {
        const int shift = std::abs(offsets[pair.second] - offsets[pair.first]);
        if (pair.far && pair.strength > 0)
            longest_far = std::max(longest_far, shift);
        if (pair.together)
            longest_together = std::max(longest_together, shift);
    }
    return longest_far > far_over_together * longest_together;
}

//! Everything one step away: one antenna anywhere within the leeway, or two by a sample each.
std::vector<std::vector<int>> neighbours(const std::vector<int>& offsets,
                                         const std::vector<int>& start)
{
    std::vector<std::vector<int>> all;
    const auto is_allowed = [&](std::size_t k, int step) {
        return std::abs(offsets[k] + step - start[k]) <= dispersion_meter::leeway;
    };
    for (std::size_t k = 0; k < offsets.size(); ++k) {
        for (int step = -dispersion_meter::leeway; step <= dispersion_meter::leeway; ++step)
            all.emplace_back(offsets)[k] = start[k] + step;
        for (std::size_t j = 0; j < k; ++j)
            for (const auto& [step_k, step_j] :
                 { std::pair(1, 1), { 1, -1 }, { -1, 1 }, { -1, -1 } })
                if (is_allowed(k, step_k) && is_allowed(j, step_j)) {
                    all.emplace_back(offsets)[k] += step_k;
                    all.back()[j] += step_j;
                }
    }
    return all;
}

//! A wide peak's centre can be a little off: descends to the least dispersion nearby.
std::vector<int> polish(const dispersion_meter& meter, const std::vector<int>& start)
{
    const double at_start = meter.total(start);
    if (at_start < meter.chance_level() || start.size() > most_polished)
        return start;
    std::vector<int> best = start;
    double least = at_start;
    for (std::vector<int> last; last != best;) {
        last = best;
        for (const std::vector<int>& tried : neighbours(last, start))
            if (const double total = meter.total(tried); total < least) {
                best = tried;
                least = total;
            }
    }
    return least * polish_ratio < at_start ? best : start;
}

//! A late antenna shows most at the lag by which it is late, so the lags reach that far.
bool removes_dispersion(const stretch& rows, const std::vector<int>& offsets)
{
    const std::vector<int> none(offsets.size());
    const int latest = *std::max_element(offsets.begin(), offsets.end());
    const int max_lag = std::clamp(latest, max_delay_spread, longest_lag_weighed);
    const dispersion_meter shifted(rows, offsets, max_lag);
    const double unshifted = dispersion_meter(rows, none, max_lag).total(none);
    // What chance puts at one lag of a narrow signal, it puts at all, and some shift may undo it.
    return unshifted > max_delay_spread * shifted.chance_level() &&
           unshifted > convincing_ratio * shifted.total(offsets);
}

//! Those outside the largest group that shared signals link.
std::vector<int> find_strays(const stretch& antennas, const std::vector<antenna_pair>& pairs)
{
    // The pairs miss a packet that lies under the taper's ends.
    const Eigen::MatrixXd products = covariance_of(antennas).cwiseAbs();
    std::vector<int> group(antennas.size());
    std::iota(group.begin(), group.end(), 0);
    for (const antenna_pair& pair : pairs)
        if (pair.together || pair.strength > 0 ||
            std::pow(products(pair.first, pair.second), 2) > plainly_coherent *
                                                                 products(pair.first, pair.first) *
                                                                 products(pair.second, pair.second))
            std::replace(group.begin(), group.end(), int{ group[pair.second] },
                         int{ group[pair.first] });
    const auto size_of = [&](int name) { return std::count(group.begin(), group.end(), name); };
    const int largest = *std::max_element(group.begin(), group.end(),
                                          [&](int a, int b) { return size_of(a) < size_of(b); });
    std::vector<int> strays;
    for (int k = 0; k < static_cast<int>(group.size()); ++k)
        if (group[k] != largest)
            strays.push_back(k);
    return strays;
}

} // namespace

std::vector<int> from_earliest(std::vector<int> offsets)
{
    const int earliest = *std::min_element(offsets.begin(), offsets.end());
    for (int& offset : offsets)
        offset -= earliest;
    return offsets;
}

std::size_t first_length(int max_offset)
{
    return std::max(length_over_offset * std::min(max_offset, usual_max_offset),
                    least_stretch_length);
}

std::size_t next_length(std::size_t length, int max_offset, int num_antennas)
{
    return std::max(length, std::min({ growth * length, length_over_offset * max_offset,
                                       longest_length, most_samples / num_antennas }));
}

alignment find_offsets(const stretch& antennas, int max_offset)
{
    const stretch rows = cleaned(antennas);
    const std::vector<antenna_pair> pairs = correlate_pairs(rows, max_offset);
    alignment found{ std::vector<int>(rows.size()), find_strays(antennas, pairs) };
    if (const std::vector<int> joined = join(pairs, rows.size()); joined != found.offsets) {
        const std::vector<int> best =
            from_earliest(polish(dispersion_meter(rows, joined, max_delay_spread), joined));
        found.far = are_far_apart(pairs, joined);
        found.faint =
            found.far && std::none_of(pairs.begin(), pairs.end(), [](const auto& pair) {
                return pair.far && pair.strength > chance_over_median * peak_over_weak_path;
            });
        if (found.far || removes_dispersion(rows, best))
            found.offsets = best;
    }
    return found;
}

int find_delay_spread(const stretch& antennas, const std::vector<int>& offsets)
{
    const dispersion_meter meter(cleaned(antennas), offsets, max_delay_spread);
    const std::vector<double> profile = meter.profile(offsets);
    const double level = std::max(meter.chance_level(),
                                  least_share * *std::max_element(profile.begin(), profile.end()));
    return static_cast<int>(profile.rend() -
                            std::find_if(profile.rbegin(), profile.rend(),
                                         [&](double value) { return value > level; }));
}

} // namespace gr::bca::frontend
