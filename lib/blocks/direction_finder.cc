// SPDX-License-Identifier: GPL-3.0-or-later
#include "bearing/first_path.h"
#include "blocks/first_error.h"
#include "blocks/stream_keys.h"

#include <gnuradio/bca/direction_finder.h>
#include <gnuradio/io_signature.h>

#include <mutex>

namespace gr::bca {
namespace {

pmt::pmt_t field(const pmt::pmt_t& status, const char* key)
{
    return pmt::is_dict(status) ? pmt::dict_ref(status, pmt::intern(key), pmt::PMT_NIL)
                                : pmt::PMT_NIL;
}

class direction_finder_impl final : public direction_finder
{
public:
    direction_finder_impl(bearing::geometry array,
                          double frequency,
                          const std::vector<gr_complex>& gains)
        : gr::block("direction_finder", io_signature::make(0, 0, 0), io_signature::make(0, 0, 0)),
          d_array(std::move(array))
    {
        set_frequency(frequency);
        set_gains(gains);
        message_port_register_out(d_bearings_key);
        message_port_register_in(stream_keys::get().status);
        set_msg_handler(stream_keys::get().status, [this](const pmt::pmt_t& status) {
            d_error.attempt(*d_logger, [&] { message_port_pub(d_bearings_key, answer(status)); });
        });
    }

    void set_frequency(double frequency) override
    {
        bearing::validate(d_array, frequency);
        const std::scoped_lock lock(d_mutex);
        d_frequency = frequency;
    }

    void set_gains(const std::vector<gr_complex>& gains) override
    {
        const column_vector given =
            Eigen::VectorXcf::Map(gains.data(), static_cast<Index>(gains.size())).cast<complex>();
        if (!gains.empty() && (gains.size() != d_array.size() || !given.allFinite() ||
                               given.cwiseAbs().minCoeff() == 0))
            throw std::invalid_argument(
                "gains must be empty, or hold one for each antenna that is finite and not 0");
        const std::scoped_lock lock(d_mutex);
        d_gains = gains.empty() ? column_vector::Ones(static_cast<Index>(d_array.size())) : given;
    }

    std::vector<double> bearings() const override
    {
        const std::scoped_lock lock(d_mutex);
        return d_bearings;
    }

private:
    pmt::pmt_t answer(const pmt::pmt_t& status)
    {
        const pmt::pmt_t locked = field(status, "locked");
        const pmt::pmt_t channel = field(status, "channel");
        if (!pmt::is_vector(locked) || !pmt::is_c32vector(channel))
            throw std::invalid_argument("it needs the status of separator_cc or receiver_cc");
        if (pmt::length(channel) != d_array.size() * pmt::length(locked))
            throw std::invalid_argument("positions must hold one for each of the separator's "
                                        "inputs, not " +
                                        std::to_string(d_array.size()));

        const std::scoped_lock lock(d_mutex);
        d_bearings.assign(pmt::length(locked), NAN);
        for (std::size_t port = 0; port < d_bearings.size(); ++port)
            if (pmt::is_true(pmt::vector_ref(locked, port)))
                d_bearings[port] =
                    bearing::first_path(bearing::paths::of(response(status, port), d_gains),
                                        d_array, d_frequency)
                        .value_or(NAN);
        const pmt::pmt_t message =
            pmt::dict_add(pmt::make_dict(), pmt::intern("offset"), field(status, "offset"));
        return pmt::dict_add(message, d_bearings_key,
                             pmt::init_f64vector(d_bearings.size(), d_bearings));
    }

    //! The receiver's status has no echoes.
    std::vector<gr_complex> response(const pmt::pmt_t& status, std::size_t port) const
    {
        if (const pmt::pmt_t responses = field(status, "responses"); pmt::is_vector(responses))
            return pmt::c32vector_elements(pmt::vector_ref(responses, port));
        const std::vector<gr_complex> channel = pmt::c32vector_elements(field(status, "channel"));
        std::vector<gr_complex> column;
        for (std::size_t k = port; k < channel.size(); k += d_bearings.size())
            column.push_back(channel[k]);
        return column;
    }

    const pmt::pmt_t d_bearings_key = pmt::intern("bearings");
    const bearing::geometry d_array;
    first_error d_error; // a status comes several times a second, and its fault is logged once

    mutable std::mutex d_mutex;
    double d_frequency = 0;
    column_vector d_gains;
    std::vector<double> d_bearings;
};

} // namespace

direction_finder::sptr direction_finder::make(const std::vector<std::array<double, 2>>& positions,
                                              double frequency,
                                              const std::vector<gr_complex>& gains)
{
    return gnuradio::make_block_sptr<direction_finder_impl>(positions, frequency, gains);
}

} // namespace gr::bca
