// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/separator.h>

#include <string>

namespace gr::bca {

//! Entry k: the symbols by which port k's transmitter is known; empty if any will do.
using preamble_list = std::vector<std::vector<std::complex<float>>>;

//! Consecutive symbols of one transmitter.
struct symbol_block {
    int port = 0;
    std::vector<std::complex<float>> symbols; //!< soft, at unit power
    std::string modulation;                   //!< as the simulator names it
    double input_offset = 0;                  //!< the input sample at which the first one peaks
    double symbol_rate = 1;                   //!< symbols for each input sample
    double carrier = 0;                       //!< cycles for each input sample
    double sinr_db = lowest_sinr_db;          //!< their modulation error ratio
    bool locked = false;
    bool new_source = false;            //!< the port starts to carry another transmitter here
    bool follows_on = false;            //!< no pause lies between the port's last symbol and these
    std::vector<std::size_t> preambles; //!< the symbols at which one starts
};

/*!
 * \brief The streaming receiver, without a flowgraph: antennas in, each transmitter's symbols out.
 *
 * Not thread-safe. The methods without a comment are as on the separator.
 */
class BCA_API receiver
{
public:
    using sample_type = std::complex<float>;

    //! num_outputs may exceed num_inputs; taps, bursts and method must be as by default.
    //! Throws std::invalid_argument, naming the parameter and its range.
    explicit receiver(const separator_settings& settings, const preamble_list& preambles = {});
    ~receiver();
    receiver(const receiver&) = delete;
    receiver& operator=(const receiver&) = delete;

    //! Takes a block as separator::process() does. Its last symbols wait for the next.
    const block_report& process(const sample_type* const* inputs, std::size_t available);
    //! Gives up the symbols that wait for more samples, as at the end of the stream.
    void flush();
    //! The symbols since the last call, in order on each port.
    std::vector<symbol_block> take_symbols();

    void reset();
    void shorten_memory();
    void set_frozen(bool frozen);
    void set_alpha(double alpha);
    void set_objective(bca::objective objective);
    void set_refine(bool refine);
    //! Preambles move with their ports.
    void set_port_order(const std::vector<int>& order);

    const separator_settings& settings() const;
    int delay() const { return 0; }
    std::vector<sample_type> matrix() const;
    std::vector<sample_type> filters() const;
    std::vector<sample_type> channel() const;

private:
    class state;
    std::unique_ptr<state> d_state;
};

//! Throws std::invalid_argument unless a receiver takes these, naming the parameter and why.
BCA_API void validate(const separator_settings& settings, const preamble_list& preambles);

} // namespace gr::bca
