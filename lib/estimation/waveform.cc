// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/waveform.h"

#include "kernels/streams.h"

#include <algorithm>

namespace gr::bca {
namespace {

kernels::streams streams_of(const signal_set& set) { return { set.rows.data(), set.size() }; }

} // namespace

signal_set::signal_set(std::vector<const sample*> starts, Index samples)
    : rows(std::move(starts)), length(samples)
{
}

signal_set::signal_set(const waveforms& columns) : rows(columns.cols()), length(columns.rows())
{
    for (Index k = 0; k < size(); ++k) {
        rows[k] = columns.data() + k * length;
    }
}

signal_set::signal_set(const waveform_view& one) : rows{ one.data() }, length(one.size()) {}

signal_set signal_set::part(Index begin, Index samples) const
{
    signal_set result(rows, samples);
    for (const sample*& row : result.rows) {
        row += begin;
    }
    return result;
}

signal_set signal_set::delays(int first_lag, int last_lag) const
{
    signal_set result({}, length);
    result.rows.reserve(rows.size() * (last_lag - first_lag + 1));
    for (int lag = first_lag; lag <= last_lag; ++lag) {
        for (const sample* row : rows) {
            result.rows.push_back(row - lag);
        }
    }
    return result;
}

matrix cross_sum(const signal_set& a, const signal_set& b)
{
    matrix sums(a.size(), b.size());
    kernels::cross_correlate(streams_of(a), streams_of(b), a.length, false, sums.data());
    return sums;
}

matrix gram(const signal_set& a)
{
    matrix sums(a.size(), a.size());
    kernels::cross_correlate(streams_of(a), streams_of(a), a.length, true, sums.data());
    sums.triangularView<Eigen::StrictlyUpper>() = sums.adjoint();
    sums.diagonal().imag().setZero();
    return sums;
}

complex inner(const waveform_view& a, const waveform_view& b)
{
    const sample* first = a.data();
    const sample* second = b.data();
    complex sum;
    kernels::cross_correlate({ &first, 1 }, { &second, 1 }, a.size(), false, &sum);
    return sum;
}

double energy(const waveform_view& z) { return inner(z, z).real(); }

double count_samples(const waveform_view& z)
{
    const auto* rails = reinterpret_cast<const float*>(z.data());
    int count = 0;
    for (Index n = 0; n < z.size(); ++n) {
        count += std::abs(rails[2 * n]) + std::abs(rails[2 * n + 1]) > 0 ? 1 : 0;
    }
    return count;
}

double mean_power(const waveform_view& z) { return energy(z) / std::max(count_samples(z), 1.0); }

double coherence(const waveform_view& z, Index lag)
{
    const auto later = z.tail(std::max<Index>(z.size() - lag, 0));
    return std::abs(inner(later, z.head(later.size()))) / (energy(later) + 1e-30);
}

waveforms combine(const matrix& weights, const signal_set& from, const column_vector& offsets)
{
    waveforms result(from.length, weights.rows());
    std::vector<sample*> to(weights.rows());
    for (Index k = 0; k < weights.rows(); ++k) {
        to[k] = result.data() + k * from.length;
    }
    combine(weights, from, offsets, to.data());
    return result;
}

void combine(const matrix& weights,
             const signal_set& from,
             const column_vector& offsets,
             sample* const* to)
{
    const Eigen::MatrixXcf single = weights.cast<sample>();
    Eigen::VectorXcf constants = Eigen::VectorXcf::Zero(weights.rows());
    constants.head(offsets.size()) = offsets.cast<sample>();
    kernels::combine(streams_of(from), single.data(), constants.data(), weights.rows(), from.length,
                     to);
}

waveform rotated(const waveform_view& z, complex gain, double frequency)
{
    waveform result(z.size());
    kernels::rotate(z.data(), z.size(), gain, frequency, result.data());
    return result;
}

void weigh(Eigen::Ref<waveforms> signals, const Eigen::Ref<const Eigen::ArrayXf>& weights)
{
    for (Index k = 0; k < signals.cols(); ++k) {
        auto* rails = reinterpret_cast<float*>(signals.col(k).data());
        for (Index n = 0; n < signals.rows(); ++n) {
            rails[2 * n] *= weights(n);
            rails[2 * n + 1] *= weights(n);
        }
    }
}

waveforms padded(const Eigen::Ref<const waveforms>& signals, Index zeros)
{
    waveforms result(signals.rows() + 2 * zeros, signals.cols());
    result.topRows(zeros).setZero();
    result.middleRows(zeros, signals.rows()) = signals;
    result.bottomRows(zeros).setZero();
    return result;
}

Eigen::ArrayXf tukey_window(Index length, double share)
{
    const auto ramp = static_cast<Index>(share * static_cast<double>(length));
    Eigen::ArrayXf window = Eigen::ArrayXf::Ones(length);
    window.head(ramp) =
        Eigen::ArrayXf::LinSpaced(ramp + 2, 0, M_PI_2).segment(1, ramp).sin().square();
    window.tail(ramp) = window.head(ramp).reverse().eval();
    return window;
}

double correlation_length(const waveform_view& a, const waveform_view& b)
{
    const Index pairs = a.size() - 1;
    const double powers = energy(a) * energy(b);
    if (pairs < 1 || !(powers > 0)) {
        return 1;
    }
    const complex first = inner(a.tail(pairs), a.head(pairs));
    const complex second = inner(b.tail(pairs), b.head(pairs));
    const double memory = std::max((first * std::conj(second)).real() / powers, 0.0);
    return std::clamp(std::sqrt(M_PI / -std::log(std::min(memory, 1 - 1e-9))), 1.0,
                      static_cast<double>(a.size()));
}

bool is_carrier(const waveform_view& z) { return coherence(z, z.size() / 8) > 0.5; }

} // namespace gr::bca
