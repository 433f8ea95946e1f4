// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/estimate.h"

namespace gr::bca {

//! One regressor: a reference at one delay, times a power of the time.
struct term {
    static constexpr int dc = -1;

    int transmitter; //!< or dc, whose reference is 1
    int lag;
    int power;
};

//! The sums for a least-squares fit of the antennas' samples by some terms.
class regression
{
public:
    /*!
     * \param references one for each transmitter, zero where it is unknown; empty if it has none
     * \param offsets what is taken off each antenna first
     * \param earlier samples before the window that the time axis covers too
     */
    regression(const window& samples,
               const column_vector& offsets,
               const std::vector<cleaned_signal>& references,
               std::vector<term> terms,
               Index earlier = 0);

    regression(const regression&) = delete;
    regression& operator=(const regression&) = delete;

    //! Adds the sums that the earlier samples would have, had these channels held exactly.
    void remember(const estimate& prior);

    //! Takes out of the sums what carriers of about these frequencies could explain, since FM may
    //! stay in step with one for a whole window. The residual still holds them.
    void disregard_carriers(const std::vector<double>& frequencies);

    const std::vector<term>& terms() const { return d_terms; }
    //! The indices of one transmitter's terms with one power of the time.
    std::vector<int> terms_of(int transmitter, int power = 0) const;
    const time_axis& axis() const { return d_axis; }
    //! 1 for each sample for which every term is known.
    const Eigen::ArrayXf& used() const { return d_used; }
    double count() const { return d_count; }

    //! Of the terms, with enough loading for band-limited references.
    const matrix& gram() const { return d_gram; }
    //! Of the antennas with the terms.
    const matrix& cross() const { return d_cross; }

    //! The inverse covariance of what is left once the terms explain this much.
    matrix precision(const matrix& explained) const;
    //! What these coefficients of the first terms leave.
    waveforms residual(const matrix& coefficients) const;

private:
    std::vector<term> d_terms;
    time_axis d_axis;
    Eigen::ArrayXf d_used;
    double d_count;
    Index d_earlier;
    waveforms d_antennas;
    int d_reach = 0;
    //! For DC and each transmitter: its reference times each power of the time.
    std::vector<std::vector<waveform>> d_products;
    signal_set d_design; //!< in d_products, without d_reach samples at each end
    matrix d_gram;
    matrix d_cross;
    matrix d_scatter;
};

//! The log-likelihood that coefficients gain, given their terms' Gram matrix.
double likelihood_gain(const matrix& coefficients, const matrix& gram, const matrix& precision);

} // namespace gr::bca
