// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/bca/settings.h>

#include <complex>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace gr::bca {

//! The SINR of an output that carries nothing, or nothing that could be measured.
inline constexpr double lowest_sinr_db = -30;

//! One output in one block.
struct port_report {
    double sinr_db = lowest_sinr_db; //!< blind estimate; always finite
    double alpha = 0;                //!< of the range estimate in this block's step
    bool active = false;             //!< false: the port is idle and gives zeros
    bool locked = false;             //!< it carries one separated transmitter
    bool new_source = false;         //!< it starts to carry another transmitter here
};

//! The likely reason why not everything on the air is separated.
enum class obstacle {
    NONE,
    NO_SIGNAL,
    TOO_MANY_TRANSMITTERS, //!< more than the antennas can tell apart, or only noise-like ones
    ECHOES,                //!< beyond the reach of a fixed number of taps
};

struct block_report {
    std::size_t length = 0; //!< samples taken from each input and written to each output
    std::vector<port_report> ports;
    int num_sources = 0; //!< transmitters on the air, with or without a port
    double objective_value = 0;
    bca::obstacle obstacle = bca::obstacle::NONE; //!< in this block alone
};

/*!
 * \brief The streaming separator, without a flowgraph.
 *
 * Sample is std::complex<float> or float. Not thread-safe. Settings apply from the next block.
 */
template <typename Sample>
class BCA_API separator
{
public:
    //! Throws std::invalid_argument, naming the parameter and its range.
    explicit separator(const separator_settings& settings);
    ~separator();
    separator(const separator&) = delete;
    separator& operator=(const separator&) = delete;

    /*!
     * \brief Learns from the next block and separates it.
     *
     * Offer block_length samples on each input, and fewer (at least one) only where the stream
     * ends or breaks. The block ends sooner where the scene changes, or where a filter looks
     * ahead: advance by block_report::length. The report is valid until the next call.
     */
    const block_report&
    process(const Sample* const* inputs, Sample* const* outputs, std::size_t available);

    //! Forgets everything, as after a retune.
    void reset();
    //! Keeps the ports but stops trusting the past, as after lost samples.
    void shorten_memory();
    //! While frozen the matrix stays as it is, and the reports stay true.
    void set_frozen(bool frozen);
    void set_alpha(double alpha);
    void set_objective(bca::objective objective);
    void set_refine(bool refine);
    //! Port k takes over from port order[k]. Throws std::invalid_argument unless a permutation.
    void set_port_order(const std::vector<int>& order);

    const separator_settings& settings() const;
    //! Samples by which the outputs lag the inputs; taps / 2.
    int delay() const;
    //! With taps = 0, the last block's response at each transmitter's centre frequency, row-major:
    //! num_outputs by num_inputs. Otherwise the same as filters().
    std::vector<Sample> matrix() const;
    //! The last block's weights, row-major: num_outputs by taps by num_inputs, newest tap first.
    //! With taps = 0 their number is odd, and the middle one is in step with the output.
    std::vector<Sample> filters() const;
    //! Each port's transmitter as the antennas hear it, row-major: num_inputs by num_outputs.
    std::vector<Sample> channel() const;
    //! One port's transmitter with its echoes: its correlation with the antennas at successive
    //! lags, row-major, lags by num_inputs. Empty if the port is idle, or the samples are real.
    std::vector<Sample> response(int port) const;
    //! That transmitter's modulation, or else its family; empty likewise.
    std::string model(int port) const;

private:
    struct state;
    std::unique_ptr<state> d_state;
};

extern template class separator<std::complex<float>>;
extern template class separator<float>;

} // namespace gr::bca
