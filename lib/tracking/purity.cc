// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/purity.h"

#include <cmath>

namespace gr::bca {
namespace {

// No single transmitter has a kurtosis above these; sums of several do. 32-APSK has -0.58, and
// a pulse with a roll-off of 0.2 brings dense QAM to -0.44, or at exactly two samples a symbol to
// -0.4.
constexpr double highest_symbol_kurtosis = -0.58;
constexpr double highest_shaped_kurtosis = -0.39;
// 16-QAM has -0.68, and room is left for data that are not quite random.
constexpr double highest_16qam_kurtosis = -0.63;
// Three deviations of a measured kurtosis, times the root of the independent samples.
constexpr double kurtosis_slack = 1.8;

// The sixth cumulant over the fourth to the power 3/2 is blind to Gaussian noise. Pulse-shaped
// 32-APSK has 3.0, the lowest of any signal, and a sum of two like signals 2.6 or less.
constexpr double lowest_ratio = 2.95;
// At one sample a symbol, QAM and PSK have 3.55 or more, and APSK is known by its rings.
constexpr double lowest_symbol_ratio = 3.5;
// From 256-QAM to QPSK, with any pulse, the ratio stays under this line in the kurtosis.
constexpr double ratio_intercept = 3.0;
constexpr double ratio_slope = -1.36;
// Three deviations of the ratio, times kurtosis squared and the root of the independent samples.
constexpr double ratio_slack = 1.4;

struct interval {
    double low = -HUGE_VAL;
    double high = HUGE_VAL;
};

interval cumulant_ratio(const track& source)
{
    const double fourth = source.cumulants.fourth;
    if (source.cumulant_count == 0 || !(fourth < 0)) {
        return {};
    }
    const double ratio = source.cumulants.sixth / std::pow(-fourth, 1.5);
    const double slack = ratio_slack / (fourth * fourth * std::sqrt(source.cumulant_count));
    return { ratio - slack, ratio + slack };
}

} // namespace

bool could_be_single(const track& source, double signal, double count)
{
    double highest = source.white ? highest_symbol_kurtosis : highest_shaped_kurtosis;
    if (source.model.multilevel() && !source.model.grid()->fine()) {
        highest = highest_16qam_kurtosis;
    }
    const bool remembered = source.cumulant_count > 0;
    const double kurtosis = remembered ? source.cumulants.fourth : source.kurtosis;
    const double slack =
        kurtosis_slack / std::sqrt(remembered ? source.cumulant_count : count / source.colour);
    return kurtosis < highest * signal * signal + slack &&
           cumulant_ratio(source).high > (source.white ? lowest_symbol_ratio : lowest_ratio);
}

bool could_be_sum(const track& source, double signal)
{
    // Pulse-shaped 16-QAM has -0.54. The best that a crowded array can do is seldom below this.
    constexpr double lowest_sum_kurtosis = -0.5;
    return source.evident && !source.white &&
           source.cumulants.fourth > lowest_sum_kurtosis * signal * signal;
}

bool hints_at_crowd(const track& source, double signal, double count)
{
    if (source.model.decided()) {
        return false;
    }
    const double own_kurtosis = source.cumulants.fourth / (signal * signal);
    const bool unlike_any =
        !could_be_single(source, signal, count) ||
        cumulant_ratio(source).low > ratio_intercept + ratio_slope * own_kurtosis;
    // Real transmitters and receivers keep their band edges alike to -20 dB or so.
    constexpr double crowded_incoherence = 0.02;
    return source.incoherence > crowded_incoherence + 2 * (1 - signal) || source.correlated ||
           source.echo > 0 || source.entanglement > 0 ||
           (source.evident && !source.white && unlike_any);
}

} // namespace gr::bca
