// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/waveform.h"

#include "estimation/linear_algebra.h"

#include "estimation/work.h"
#include "kernels/streams.h"

#include <algorithm>

namespace gr::bca {
namespace {

kernels::streams streams_of(const signal_set& set) { return { set.rows.data(), set.size() }; }

matrix lower_gram(const signal_set& a)
{
    count_work(200 + a.size() * (a.size() + 8) * a.length / 24);
    matrix sums(a.size(), a.size());
    kernels::cross_correlate(streams_of(a), streams_of(a), a.length, true, sums.data());
    return sums;
}

//! Delaying two signals by a sample changes their sum of products by one product at each end.
matrix lower_gram_of_delays(const signal_set& a)
{
    std::vector<Index> earlier(a.size()); // the row that is one sample less late, or else itself
    std::vector<Index> leading;
    signal_set leaders(nullptr, 0, a.length);
    for (Index i = 0; i < a.size(); ++i) {
        earlier[i] = std::find(a.rows.begin(), a.rows.begin() + i, a.rows[i] + 1) - a.rows.begin();
        if (earlier[i] == i) {
            leading.push_back(i);
            leaders.rows.push_back(a.rows[i]);
        }
    }
    if (2 * leaders.size() > a.size()) {
        return lower_gram(a);
    }
    matrix sums(a.size(), a.size());
    const matrix columns = cross_sum(a, leaders);
    for (Index k = 0; k < leaders.size(); ++k) {
        sums.col(leading[k]) = columns.col(k);
        sums.row(leading[k]) = columns.col(k).adjoint();
    }
    column_vector gained(a.size());
    column_vector lost(a.size());
    for (Index i = 0; i < a.size(); ++i) {
        gained(i) = a.rows[i][0];
        lost(i) = a.rows[earlier[i]][a.length - 1];
    }
    for (Index j = 0; j < a.size(); ++j) {
        for (Index i = 0; i < a.size() && earlier[j] != j; ++i) {
            if (earlier[i] != i) {
                sums(i, j) = sums(earlier[i], earlier[j]) + gained(i) * std::conj(gained(j)) -
                             lost(i) * std::conj(lost(j));
            }
        }
    }
    return sums;
}

} // namespace

signal_set::signal_set(const sample* const* starts, Index count, Index samples)
    : rows(starts, starts + count), length(samples)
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
    signal_set result(rows.data(), size(), samples);
    for (const sample*& row : result.rows) {
        row += begin;
    }
    return result;
}

signal_set signal_set::delays(int first_lag, int last_lag) const
{
    signal_set result(nullptr, 0, length);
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
    // The kernel keeps more of its first operand in registers.
    if (a.size() < std::min<Index>(b.size(), 4)) {
        return cross_sum(b, a).adjoint();
    }
    matrix sums;
    cross_sum(a, b, sums);
    return sums;
}

void cross_sum(const signal_set& a, const signal_set& b, matrix& sums)
{
    count_work(200 + a.size() * (b.size() + 2) * a.length / 20);
    sums.resize(a.size(), b.size());
    kernels::cross_correlate(streams_of(a), streams_of(b), a.length, false, sums.data());
}

matrix gram(const signal_set& a)
{
    // From here on it pays to look for signals that are delays of others.
    constexpr Index many = 8;
    matrix sums = a.size() < many || a.length == 0 ? lower_gram(a) : lower_gram_of_delays(a);
    sums.triangularView<Eigen::StrictlyUpper>() = sums.adjoint();
    sums.diagonal().imag().setZero();
    return sums;
}

matrix gram(const signal_set& a, const Eigen::Ref<const Eigen::ArrayXf>& used)
{
    matrix sum = matrix::Zero(a.size(), a.size());
    const float* const last = used.data() + used.size();
    for (const float* begin = used.data(); (begin = std::find(begin, last, 1)) != last;) {
        const float* end = std::find(begin, last, 0);
        sum += gram(a.part(begin - used.data(), end - begin));
        begin = end;
    }
    return sum;
}

matrix precise_gram(const waveforms& a)
{
    // A hundred times what single precision loses.
    constexpr double least_share = 1e-5;
    matrix sums = gram(a);
    const Eigen::ArrayXd powers = sums.diagonal().real();
    if ((powers > 0 && cholesky(loaded(sums, least_share / 4)).pivots() < least_share * powers)
            .any()) {
        const matrix rows = a.transpose().cast<complex>();
        sums = times_adjoint(rows, rows);
    }
    return sums;
}

complex inner(const waveform_view& a, const waveform_view& b)
{
    return kernels::inner(a.data(), b.data(), a.size());
}

double energy(const waveform_view& z) { return kernels::energy(z.data(), z.size()); }

Eigen::ArrayXf summed_powers(const signal_set& signals)
{
    Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(signals.length);
    Eigen::ArrayXf powers(signals.length);
    for (const sample* row : signals.rows) {
        kernels::chunk_energies(row, signals.length, 1, powers.data());
        sums += powers;
    }
    return sums;
}

double count_samples(const waveform_view& z)
{
    return static_cast<double>(kernels::count_nonzero(z.data(), z.size()));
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
    combine(weights, from, offsets, columns_of(result).data());
    return result;
}

void combine(const matrix& weights,
             const signal_set& from,
             const column_vector& offsets,
             sample* const* to)
{
    const Index outputs = weights.rows();
    boost::container::small_vector<sample, 1024> single(weights.size() + outputs);
    Eigen::MatrixXcf::Map(single.data(), outputs, weights.cols()) = weights.cast<sample>();
    Eigen::VectorXcf::Map(single.data() + weights.size(), offsets.size()) = offsets.cast<sample>();
    count_work(300 + (outputs + 2) * (from.size() + 4) * from.length / 24);
    kernels::combine(streams_of(from), single.data(), single.data() + weights.size(), outputs,
                     from.length, to);
}

short_list<sample*> columns_of(waveforms& signals)
{
    short_list<sample*> starts;
    for (Index k = 0; k < signals.cols(); ++k) {
        starts.push_back(signals.data() + k * signals.rows());
    }
    return starts;
}

waveform rotated(const waveform_view& z, complex gain, double frequency)
{
    count_work(100 + z.size() / 2);
    waveform result(z.size());
    kernels::rotate(z.data(), z.size(), gain, frequency, result.data());
    return result;
}

void weigh(Eigen::Ref<waveforms> signals, const Eigen::Ref<const Eigen::ArrayXf>& weights)
{
    for (Index k = 0; k < signals.cols(); ++k) {
        kernels::weigh(signals.col(k).data(), weights.data(), signals.rows());
    }
}

void keep_known(Eigen::Ref<waveform> z, const waveform_view& known)
{
    kernels::keep_known(z.data(), known.data(), z.size());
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
    count_work(100 + a.size() / 2);
    double first_energy = 0;
    const complex first = kernels::lagged_energy(a.data(), a.size(), &first_energy);
    double second_energy = first_energy;
    const complex second =
        a.data() == b.data() ? first : kernels::lagged_energy(b.data(), b.size(), &second_energy);
    const double powers = first_energy * second_energy;
    if (a.size() < 2 || !(powers > 0)) {
        return 1;
    }
    const double memory = std::max((first * std::conj(second)).real() / powers, 0.0);
    return std::clamp(std::sqrt(M_PI / -std::log(std::min(memory, 1 - 1e-9))), 1.0,
                      static_cast<double>(a.size()));
}

bool is_carrier(const waveform_view& z) { return coherence(z, z.size() / 8) > 0.5; }

} // namespace gr::bca
