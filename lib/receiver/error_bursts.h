// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// A wrong decision of one user can make another's wrong so that the two support each other, and no
// further round frees them. Such a burst shows in the residual, and a joint search undoes it.

#include "receiver/user.h"

namespace gr::bca {

//! One user's hard decisions in a window.
class hard_decisions
{
public:
    //! Whether a user's symbols are single pulses, and so can be searched.
    static bool suit(const detection& one);
    //! The user must outlive this.
    explicit hard_decisions(const detection& one);

    Index size() const { return d_values.size(); }
    //! In samples of the window.
    double time(Index k) const { return d_peaks.first + static_cast<double>(k) * d_peaks.period; }
    //! Whether its soft value lay further from it than noise explains.
    bool is_doubtful(Index k) const { return d_doubtful(k); }
    bool any_doubtful(stretch where) const;
    const constellation& points() const { return *d_modem.points; }
    sample value(Index k) const { return d_values(k); }
    void change(Index k, complex step);

    //! As detection::reference.
    waveform modulated() const;
    //! Samples to each side of its peak that a symbol is heard in.
    Index reach() const;
    //! What a symbol of value 1 adds to the antennas in a stretch.
    waveforms response(Index k, stretch where) const;

private:
    waveform modulate(const waveform& symbols, Index first, stretch where) const;

    const detection& d_user;
    modem_state d_modem;
    kernels::symbol_times d_peaks;
    waveform d_values;
    waveform d_phases; //!< of the carrier at each peak
    Eigen::Array<bool, Eigen::Dynamic, 1> d_doubtful;
};

//! Decides the symbols around each doubtful one jointly. Returns whether any has changed.
bool repair_bursts(std::vector<hard_decisions>& users,
                   const waveforms& residual,
                   const matrix& whitener,
                   stretch where);

//! For each user, the power that the others' wrong decisions are expected to leave in its symbols.
//! Those that support each other do not show in the symbols' distances from their points.
Eigen::ArrayXd expected_leaks(std::vector<hard_decisions>& users,
                              const waveforms& residual,
                              const matrix& whitener,
                              stretch where);

} // namespace gr::bca
