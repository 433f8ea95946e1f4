// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "receiver/symbol_stream.h"

#include <deque>

namespace gr::bca {

//! Holds one transmitter's symbols, finds the preambles in them and turns them the right way up.
class preamble_sync
{
public:
    //! The list must outlive this.
    explicit preamble_sync(const preamble_list& preambles);

    void add(demodulated_block block);
    //! No more symbols will follow on from these.
    void end_transmission();

    //! The index of the preamble that it has sent.
    std::optional<int> identity() const { return d_identity; }
    //! Whether the present transmission's turn is known.
    bool is_upright() const { return d_upright; }
    //! Symbols of the present transmission, given out or not.
    std::size_t age() const { return d_age; }

    //! Removes the first block, once no preamble can start in it any more.
    std::optional<symbol_block> take();
    //! Drops the oldest blocks beyond this many symbols.
    void limit(std::size_t symbols);

private:
    void search(const demodulated_block& latest);
    bool try_preamble(int index, const waveform_view& symbols, const demodulated_block& latest);
    void correct(Index from, double turn, bool restagger);

    const preamble_list& d_preambles;
    Index d_longest = 1;

    std::deque<symbol_block> d_blocks; //!< their symbols have only the right number
    std::vector<sample> d_symbols;     //!< of all these blocks
    Index d_searched = 0;              //!< no preamble starts before this that has not been found
    std::size_t d_age = 0;

    std::optional<int> d_identity;
    bool d_upright = false;
    double d_turn = 0;
    bool d_restaggered = false;
    sample d_last; //!< as it came
};

} // namespace gr::bca
