// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/window.h"

#include <algorithm>

namespace gr::bca {

//! Delays from `first` to `last`, in samples. They include 0.
struct lag_range {
    int first = 0;
    int last = 0;

    int size() const { return last - first + 1; }
    int reach() const { return std::max(-first, last); }
    bool holds(int lag) const { return first <= lag && lag <= last; }
};

//! The time of a polynomial, which runs from -1 to 1 over the window that it was fitted on.
struct time_axis {
    double middle = 0;
    double half_length = 1;

    //! At each of some samples.
    Eigen::ArrayXf over(std::int64_t start, Index length) const
    {
        const auto at = [this](std::int64_t time) {
            return static_cast<float>((*this)(static_cast<double>(time)));
        };
        return Eigen::ArrayXf::LinSpaced(length, at(start), at(start + length - 1));
    }
    //! No polynomial is trusted further than half its window beyond it.
    double operator()(double time) const
    {
        return std::clamp((time - middle) / half_length, -2.0, 2.0);
    }
};

//! From one signal to every antenna: a few taps, each a polynomial in time.
struct channel {
    lag_range lags;
    std::vector<matrix> terms; //!< antennas by taps, for each power of the time
    time_axis axis;

    int degree() const { return static_cast<int>(terms.size()) - 1; }
    matrix at(double time) const;
    //! As it stands at that time, for ever.
    channel held_at(double time) const { return { lags, { at(time) }, {} }; }
    channel& operator*=(complex factor);
};

} // namespace gr::bca
