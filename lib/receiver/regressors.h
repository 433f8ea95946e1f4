// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

#include <algorithm>

namespace gr::bca {

//! Some consecutive samples of a window.
struct stretch {
    Index begin = 0;
    Index end = 0;

    Index length() const { return std::max<Index>(end - begin, 0); }
    bool holds(double time) const
    {
        return time >= static_cast<double>(begin) && time < static_cast<double>(end);
    }
    stretch within(stretch other) const
    {
        return { std::max(begin, other.begin), std::min(end, other.end) };
    }
    template <typename Signals>
    auto of(Signals& signals) const
    {
        return signals.middleRows(length() > 0 ? begin : 0, length());
    }
};

//! Taps to each side of the middle one, each a polynomial in time.
struct filter_shape {
    int reach = 0;
    int degree = 0;

    int taps() const { return 2 * reach + 1; }
};

//! Signals at each delay of a filter, times each power of the time, for least-squares fits. The
//! lowest power comes first, and in each the shortest delays.
class regressors
{
public:
    regressors(const waveforms& signals, filter_shape shape);
    regressors(const regressors&) = delete;
    regressors& operator=(const regressors&) = delete;

    //! The weights, a row for each target, that come nearest to it on this stretch.
    matrix fit(const signal_set& targets, stretch where) const;
    //! The energy of the targets that each regressor explains beyond those before it.
    Eigen::VectorXd explained(const signal_set& targets, stretch where) const;
    waveforms apply(const matrix& weights) const { return combine(weights, d_terms); }

private:
    waveforms d_storage;
    signal_set d_terms;
};

//! The weights of a filter that stands still, as this one is after a share of its window.
matrix weights_at(const matrix& weights, filter_shape shape, double share);

} // namespace gr::bca
