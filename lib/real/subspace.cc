// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/subspace.h"

#include "bca/algebra.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::real {
namespace {

using Eigen::Index;

//! The directions but for those of inputs with low gain, whose noise says nothing of the others'.
Index count_full_gain(const principal_components& components, const moments& block)
{
    // Such a direction lies in inputs 10 dB below the mean, and this far below the next power.
    constexpr double low_gain = 0.1;
    constexpr double gap = 3;
    const vector input_powers = block.covariance.diagonal();
    const vector along = components.axes.cwiseAbs2() * input_powers;
    for (Index k = components.size() - 1; k > 0 && along(k) < low_gain * input_powers.mean(); --k) {
        if (components.powers(k - 1) > gap * components.powers(k)) {
            return k;
        }
    }
    return components.size();
}

//! How many powers stand above the rest by more than white noise spreads its own (the edges of the
//! Marchenko-Pastur law), times the tolerance.
Index count_prominent(const vector& powers, double count, double tolerance)
{
    constexpr double widest_spread = 0.8; // beyond it the law's lower edge is too near zero to use
    const Index last = powers.size() - 1;
    Index prominent = 0;
    for (; prominent < last; ++prominent) {
        const auto rest = static_cast<double>(powers.size() - prominent);
        const double spread = std::min(std::sqrt(rest / count), widest_spread);
        const double widest_ratio = std::pow((1 + spread) / (1 - spread), 2);
        if (powers(prominent) <= powers(last) * tolerance * widest_ratio) {
            break;
        }
    }
    return prominent;
}

//! Mardia's kurtosis test. Equally strong sources on orthogonal channels have the powers of noise.
bool holds_sources(const matrix& whitened)
{
    constexpr double deviations = 3;
    // Quantisation noise, spread over the inputs, stays within this excess kurtosis.
    constexpr double least_kurtosis = 0.3;
    const auto size = static_cast<double>(whitened.rows());
    const auto count = static_cast<double>(whitened.cols());
    const double gaussian = size * (size + 2) * (count - 1) / (count + 1);
    const double deviation = std::sqrt(8 * size * (size + 2) / count);
    const double excess = whitened.colwise().squaredNorm().array().square().mean() - gaussian;
    return std::abs(excess) > std::max(least_kurtosis * size, deviations * deviation);
}

Index count_sources(const matrix& centred,
                    const moments& block,
                    const principal_components& components,
                    Index ports)
{
    // Room for slightly coloured or unequal noise among the directions that the user expects to be
    // sources, and for noise figures 4 dB apart among the others.
    constexpr double strict_tolerance = 1.08;
    constexpr double loose_tolerance = 2.5;
    // In fewer samples, two sources with an excess kurtosis of 0.8 could pass for noise.
    constexpr double least_kurtosis_count = 1000;
    // A block has to hold this many samples for each source beyond those expected.
    constexpr double samples_for_each_source = 16;
    const Index usable = count_full_gain(components, block);
    const vector powers = components.powers.head(usable);
    Index sources =
        std::max(std::min(count_prominent(powers, block.count, strict_tolerance), ports),
                 count_prominent(powers, block.count, loose_tolerance));
    if (sources + 1 >= usable) { // one power alone cannot be told from noise
        sources = components.size();
    } else if (block.count < least_kurtosis_count) {
        sources = std::max(sources, std::min(ports, components.size()));
    } else if (holds_sources(components.whitening(usable).bottomRows(usable - sources) * centred)) {
        sources = usable;
    }
    const auto supported = static_cast<Index>(block.count / samples_for_each_source);
    return std::min(sources, std::max(ports, supported));
}

bool is_white(const output& found)
{
    // From this many independent samples on, a source that looks Gaussian very nearly is.
    constexpr double telling_samples = 500;
    // White noise that long stays below this correlation between neighbours.
    constexpr double white_correlation = 0.15;
    return found.independent_samples >= telling_samples &&
           std::abs(found.autocorrelation) < white_correlation;
}

} // namespace

signal_subspace find_subspace(const matrix& centred, const moments& block, int ports)
{
    const principal_components components = find_components(block);
    if (components.size() == 0) {
        return {};
    }
    const Index sources = count_sources(centred, block, components, ports);
    // The minor components of correlated sources can be as weak, as alike and as nearly Gaussian as
    // noise. So a few such directions are searched, if there are ports for them.
    constexpr Index surely_noise = 4;
    const Index rank = components.size() - sources < surely_noise
                           ? std::clamp<Index>(ports, sources, components.size())
                           : sources;
    return { components.whitening(rank), components.powers.head(rank),
             std::min<Index>(sources, ports) };
}

std::vector<output> without_noise(const std::vector<output>& outputs, const signal_subspace& space)
{
    constexpr double weakest_share = 0.9;
    constexpr double far_below = 0.01;
    if (outputs.empty()) {
        return {};
    }
    const Index last = space.powers.size() - 1;
    const vector in_weakest =
        inverse(directions(outputs).cast<complex>()).colwise().normalized().row(last).cwiseAbs2();
    const bool has_floor = space.powers(last) < far_below * space.powers(0);

    Index room = space.expected - count_non_gaussian(outputs);
    std::vector<output> kept;
    for (Index i = 0; i <= last; ++i) {
        const bool floor = has_floor && in_weakest(i) > weakest_share && is_white(outputs[i]);
        if (outputs[i].non_gaussian || (!floor && room-- > 0)) {
            kept.push_back(outputs[i]);
        }
    }
    return kept;
}

} // namespace gr::bca::real
