// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/antenna_pairs.h"

#include <unsupported/Eigen/FFT>

#include <algorithm>

namespace gr::bca::frontend {
namespace {

//! One value in this many may be an impulse, or in the spectrum a tone, and is cut down to size.
constexpr std::size_t values_per_outlier = 256;
//! A peak is all the lags within 6 dB of the highest. With noise alone, or with a periodic signal,
//! those lie all over the search.
constexpr float peak_share = 0.25F;
//! So a peak counts only if it is this many times narrower than the search.
constexpr int search_over_width = 32;
//! Fringes leave more than one lag in this many high; peaks from separate paths do not.
constexpr int most_hollow = 6;
//! A pulse's side lobes reach this many widths from the peak.
constexpr int skirt_over_width = 4;
//! From the second on, they are 20 dB down.
constexpr float side_lobe_share = 0.01F;
//! Enough lags to see the floor, however small the offsets looked for.
constexpr int least_reach = 2048;
//! Beyond a quarter of the stretch, the tapered ends hardly overlap.
constexpr int length_over_reach = 4;
//! Below this, too few lags are left to tell a peak from chance.
constexpr int least_length = 256;
//! In samples: a peak this close to lag 0 may be an echo, which is work for the separator's taps.
constexpr int echo_reach = 8;

float nth_smallest(std::vector<float> values, std::size_t n)
{
    std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(n), values.end());
    return values[n];
}

//! Scales the values to a magnitude of at most 1, which all but the outliers reach unclipped.
void limit_outliers(std::vector<sample>& values)
{
    std::vector<float> sizes(values.size());
    std::transform(values.begin(), values.end(), sizes.begin(),
                   [](sample x) { return std::sqrt(std::norm(x)); });
    const float limit = nth_smallest(sizes, sizes.size() - 1 - sizes.size() / values_per_outlier);
    for (std::size_t n = 0; n < values.size(); ++n)
        values[n] = limit > 0 ? values[n] / std::max(sizes[n], limit) : 0;
}

std::vector<sample> spectrum_of(std::vector<sample> samples, Eigen::FFT<float>& fft)
{
    limit_outliers(samples);
    // The Hann taper keeps a tone within a few bins, and makes the wrap-around harmless.
    const auto length = static_cast<Eigen::Index>(samples.size());
    Eigen::ArrayXcf::Map(samples.data(), length) *=
        Eigen::ArrayXf::LinSpaced(length, 0, static_cast<float>(M_PI)).sin().square();
    samples.resize(std::size_t{ 1 } << static_cast<int>(std::ceil(std::log2(samples.size()))));
    std::vector<sample> spectrum;
    fft.fwd(spectrum, samples);
    limit_outliers(spectrum);
    return spectrum;
}

//! The squared magnitude of the cross-correlation, at lags from -reach to reach.
std::vector<float> correlation_power(const std::vector<sample>& first,
                                     std::vector<sample> second,
                                     int reach,
                                     Eigen::FFT<float>& fft)
{
    for (std::size_t bin = 0; bin < second.size(); ++bin)
        second[bin] *= std::conj(first[bin]);
    std::vector<sample> correlation;
    fft.inv(correlation, second);
    std::vector<float> power;
    for (int lag = -reach; lag <= reach; ++lag)
        power.push_back(std::norm(correlation[(correlation.size() + lag) % correlation.size()]));
    return power;
}

//! Transmitters on different frequencies put fringes on a peak, but leave its centre alone.
int centre_of(const std::vector<float>& power, int first_lag, int last_lag)
{
    const int reach = static_cast<int>(power.size()) / 2;
    double mass = 0;
    double moment = 0;
    for (int lag = std::max(first_lag, -reach); lag <= std::min(last_lag, reach); ++lag) {
        mass += power[reach + lag];
        moment += static_cast<double>(lag) * power[reach + lag];
    }
    return static_cast<int>(std::lround(moment / mass));
}

//! Whether an antenna hears its own signal again after that lag, as it does an echo.
bool repeats(const std::vector<sample>& spectrum, int lag, int reach, Eigen::FFT<float>& fft)
{
    const std::vector<float> power = correlation_power(spectrum, spectrum, reach, fft);
    return power[reach + lag] > std::max(chance_over_median * nth_smallest(power, reach),
                                         side_lobe_share * power[reach]);
}

antenna_pair judge(const stretch& spectra,
                   int first,
                   int second,
                   int max_offset,
                   int reach,
                   Eigen::FFT<float>& fft)
{
    const std::vector<float> power = correlation_power(spectra[first], spectra[second], reach, fft);
    const auto at_zero = power.begin() + reach;
    const float highest = *std::max_element(power.begin(), power.end());
    const auto belongs = [&](float value) { return value >= peak_share * highest; };
    const auto low = static_cast<int>(std::find_if(power.begin(), power.end(), belongs) - at_zero);
    const auto high = reach - static_cast<int>(std::find_if(power.rbegin(), power.rend(), belongs) -
                                               power.rbegin());
    const int width = high - low;
    const int distance = std::max(low, -high);
    const float floor = nth_smallest(power, reach);

    antenna_pair pair{ first, second };
    const float near_zero = *std::max_element(at_zero - echo_reach, at_zero + echo_reach + 1);
    const float side_lobe = distance <= skirt_over_width * width ? side_lobe_share * highest : 0;
    // A packet raises the floor only at the lags where it overlaps itself. If it is short, that
    // floor could hide the direct path, so nothing above the side lobes is put down to it.
    const bool well_clear = distance > skirt_over_width * (width + echo_reach);
    const float local_floor =
        well_clear ? nth_smallest({ at_zero - distance, at_zero + distance }, distance) : 0;
    const float overlap = std::min(chance_over_median * local_floor, side_lobe_share * highest);
    pair.together = near_zero > std::max({ chance_over_median * floor, side_lobe, overlap });

    const auto filled = std::count_if(power.begin(), power.end(), belongs);
    const bool compact =
        width * search_over_width <= 2 * reach && width <= most_hollow * filled + echo_reach;
    const bool far_echo = pair.together && well_clear;
    if (compact && !far_echo) {
        pair.lag = centre_of(power, low - width, high + width);
        pair.strength = std::abs(pair.lag) <= max_offset ? highest / floor : 0;
        pair.far = !pair.together && distance > width + echo_reach;
    }
    // The paths' sum at lag 0 can fade away, which leaves an echo as the only peak.
    if (pair.far && (repeats(spectra[first], pair.lag, reach, fft) ||
                     repeats(spectra[second], pair.lag, reach, fft)))
        return { first, second, 0, 0, false, true };
    return pair;
}

} // namespace

std::vector<antenna_pair> correlate_pairs(const stretch& antennas, int max_offset)
{
    const int length = static_cast<int>(antennas.front().size());
    if (length < least_length)
        return {};
    // A little past the largest offset, so that a peak there is seen whole.
    const int reach =
        std::min(std::max(max_offset + max_offset / 4, least_reach), length / length_over_reach);

    Eigen::FFT<float> fft;
    stretch spectra;
    for (const auto& samples : antennas)
        spectra.push_back(spectrum_of(samples, fft));

    std::vector<antenna_pair> pairs;
    for (int second = 1; second < static_cast<int>(antennas.size()); ++second)
        for (int first = 0; first < second; ++first)
            pairs.push_back(judge(spectra, first, second, max_offset, reach, fft));
    return pairs;
}

} // namespace gr::bca::frontend
