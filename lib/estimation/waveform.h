// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Signals in time, and the sums over them. A sample that is exactly zero counts as no sample.

#include "bca/algebra.h"

#include <boost/container/small_vector.hpp>

#include <vector>

namespace gr::bca {

using Eigen::Index;
using sample = std::complex<float>;
using column_vector = Eigen::VectorXcd;
using waveform = Eigen::ArrayXcf;
using waveform_view = Eigen::Ref<const waveform>;
//! A column for each signal.
using waveforms = Eigen::ArrayXXcf;

inline constexpr double two_pi = 2 * M_PI;

//! It allocates only for more than any filter has taps.
template <typename Value>
using short_list = boost::container::small_vector<Value, 256>;

//! Signals of one length that are stored elsewhere.
struct signal_set {
    signal_set() = default;
    signal_set(const sample* const* starts, Index count, Index samples);
    signal_set(const waveforms& columns);
    explicit signal_set(const waveform_view& one);

    Index size() const { return static_cast<Index>(rows.size()); }
    Eigen::Map<const waveform> operator[](Index row) const { return { rows[row], length }; }

    //! It may reach outside the set, as far as the storage does.
    signal_set part(Index begin, Index samples) const;
    //! All signals at each delay from first_lag to last_lag, which the storage must cover.
    signal_set delays(int first_lag, int last_lag) const;

    short_list<const sample*> rows;
    Index length = 0;
};

//! The sum of a b^H.
matrix cross_sum(const signal_set& a, const signal_set& b);
//! The same into a matrix that is kept, so as not to allocate.
void cross_sum(const signal_set& a, const signal_set& b, matrix& sums);
//! The sum of a a^H.
matrix gram(const signal_set& a);
//! The same over the samples for which `used` is 1.
matrix gram(const signal_set& a, const Eigen::Ref<const Eigen::ArrayXf>& used);
//! The same, summed anew in double precision if some signal is all but a sum of the others.
matrix precise_gram(const waveforms& a);
//! The sum of a conj(b).
complex inner(const waveform_view& a, const waveform_view& b);
double energy(const waveform_view& z);
//! For each time, the sum of |z|^2 over the signals.
Eigen::ArrayXf summed_powers(const signal_set& signals);
//! How many samples are not zero.
double count_samples(const waveform_view& z);
//! Of those samples.
double mean_power(const waveform_view& z);
//! The magnitude of the correlation between samples that are `lag` apart, from 0 to 1.
double coherence(const waveform_view& z, Index lag);

//! weights * from + offsets; there may be no offsets.
waveforms combine(const matrix& weights, const signal_set& from, const column_vector& offsets = {});
void combine(const matrix& weights,
             const signal_set& from,
             const column_vector& offsets,
             sample* const* to);
//! The start of each column.
short_list<sample*> columns_of(waveforms& signals);

//! z[n] * gain * exp(j frequency n).
waveform rotated(const waveform_view& z, complex gain, double frequency);

//! Each column times the weights.
void weigh(Eigen::Ref<waveforms> signals, const Eigen::Ref<const Eigen::ArrayXf>& weights);

//! Zeroes z wherever `known` is zero.
void keep_known(Eigen::Ref<waveform> z, const waveform_view& known);

//! With `zeros` zeros before and after each column.
waveforms padded(const Eigen::Ref<const waveforms>& signals, Index zeros);

//! Ones that rise from zero and fall to it again over `share` of the length at each end.
Eigen::ArrayXf tukey_window(Index length, double share);

/*!
 * How many samples of a conj(b) are worth an independent one, were a and b unrelated.
 *
 * It takes the autocorrelation of their product for a Gaussian curve, as suits band-limited
 * signals.
 */
double correlation_length(const waveform_view& a, const waveform_view& b);

//! Whether most of z's power lies in one line, as far as an eighth of its length can tell.
bool is_carrier(const waveform_view& z);

} // namespace gr::bca
