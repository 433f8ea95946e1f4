// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/array_ports.h"

#include <gnuradio/bca/simulator.h>
#include <gnuradio/bca/simulator_c.h>

#include <mutex>

namespace gr::bca {
namespace {

io_signature::sptr ports_of(const sim::scene& description)
{
    sim::validate(description);
    const int most = description.num_antennas + static_cast<int>(description.transmitters.size());
    return io_signature::make(description.num_antennas, most, sizeof(gr_complex));
}

class simulator_impl final : public simulator_c
{
public:
    explicit simulator_impl(const sim::scene& description)
        : gr::sync_block("simulator_c", io_signature::make(0, 0, 0), ports_of(description)),
          d_simulator(description)
    {
    }

    void set_snr_db(double snr_db) override
    {
        const std::scoped_lock lock(d_mutex);
        d_simulator.set_snr_db(snr_db);
    }

    void set_enabled(const std::vector<bool>& enabled) override
    {
        const std::scoped_lock lock(d_mutex);
        const std::size_t count = d_simulator.description().transmitters.size();
        if (!enabled.empty() && enabled.size() != count)
            throw std::invalid_argument("enabled must hold one switch for each transmitter");
        for (std::size_t k = 0; k < count; ++k)
            d_simulator.set_enabled(static_cast<int>(k), enabled.empty() || enabled[k]);
    }

    double noise_power() const override
    {
        const std::scoped_lock lock(d_mutex);
        return d_simulator.noise_power();
    }

    std::vector<gr_complex> channel() const override
    {
        const std::scoped_lock lock(d_mutex);
        return d_simulator.channel();
    }

    sim::scene description() const override
    {
        const std::scoped_lock lock(d_mutex);
        return d_simulator.description();
    }

    int work(int noutput_items,
             gr_vector_const_void_star& /*inputs*/,
             gr_vector_void_star& outputs) override
    {
        const std::scoped_lock lock(d_mutex);
        // Truth that has no port is written to scratch.
        std::vector<gr_complex*> streams = typed<gr_complex>(outputs);
        d_scratch.resize(noutput_items);
        streams.resize(output_signature()->max_streams(), d_scratch.data());
        d_simulator.generate(
            streams.data(), streams.data() + d_simulator.description().num_antennas, noutput_items);
        return noutput_items;
    }

private:
    mutable std::mutex d_mutex;
    sim::simulator d_simulator;
    std::vector<gr_complex> d_scratch;
};

} // namespace

simulator_c::sptr simulator_c::make(const sim::scene& description)
{
    return gnuradio::make_block_sptr<simulator_impl>(description);
}

} // namespace gr::bca
