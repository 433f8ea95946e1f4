// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/bca/separator.h>

#include "real/engine.h"
#include "tracking/controller.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <type_traits>

namespace gr::bca {
namespace {

template <typename Sample, typename Matrix>
std::vector<Sample> row_major(const Matrix& values)
{
    const auto rows = values.template reshaped<Eigen::RowMajor>();
    return { rows.begin(), rows.end() };
}

template <typename Sample>
const separator_settings& validated(const separator_settings& settings)
{
    validate(settings);
    if (std::is_floating_point_v<Sample> && (settings.taps > 1 || settings.bursts)) {
        throw std::invalid_argument("taps must be 0 or 1, and bursts false, for real samples");
    }
    if (!std::is_floating_point_v<Sample> && settings.method != method::BCA) {
        throw std::invalid_argument("method must be BCA for complex samples");
    }
    return settings;
}

} // namespace

template <typename Sample>
struct separator<Sample>::state {
    explicit state(const separator_settings& chosen) : settings(chosen), core(chosen) {}

    template <typename Value>
    void change(Value separator_settings::*field, Value value)
    {
        separator_settings changed = settings;
        changed.*field = value;
        settings = validated<Sample>(changed);
        core.change_settings(settings);
    }

    separator_settings settings;
    std::conditional_t<std::is_floating_point_v<Sample>, real::engine, controller> core;
};

template <typename Sample>
separator<Sample>::separator(const separator_settings& settings)
    : d_state(std::make_unique<state>(validated<Sample>(settings)))
{
}

template <typename Sample>
separator<Sample>::~separator() = default;

template <typename Sample>
const block_report& separator<Sample>::process(const Sample* const* inputs,
                                               Sample* const* outputs,
                                               std::size_t available)
{
    return d_state->core.process(inputs, outputs, available);
}

template <typename Sample>
void separator<Sample>::reset()
{
    d_state->core.reset();
}

template <typename Sample>
void separator<Sample>::shorten_memory()
{
    d_state->core.shorten_memory();
}

template <typename Sample>
void separator<Sample>::set_frozen(bool frozen)
{
    d_state->core.set_frozen(frozen);
}

template <typename Sample>
void separator<Sample>::set_alpha(double alpha)
{
    d_state->change(&separator_settings::alpha, alpha);
}

template <typename Sample>
void separator<Sample>::set_objective(bca::objective objective)
{
    d_state->change(&separator_settings::objective, objective);
}

template <typename Sample>
void separator<Sample>::set_refine(bool refine)
{
    d_state->change(&separator_settings::refine, refine);
}

template <typename Sample>
void separator<Sample>::set_port_order(const std::vector<int>& order)
{
    std::vector<int> ports(settings().num_outputs);
    std::iota(ports.begin(), ports.end(), 0);
    if (!std::is_permutation(order.begin(), order.end(), ports.begin(), ports.end())) {
        throw std::invalid_argument("port_order must name each port from 0 to " +
                                    std::to_string(ports.back()) + " once");
    }
    d_state->core.set_port_order(order);
}

template <typename Sample>
const separator_settings& separator<Sample>::settings() const
{
    return d_state->settings;
}

template <typename Sample>
int separator<Sample>::delay() const
{
    return settings().taps / 2;
}

template <typename Sample>
std::vector<Sample> separator<Sample>::matrix() const
{
    return row_major<Sample>(d_state->core.weights());
}

template <typename Sample>
std::vector<Sample> separator<Sample>::filters() const
{
    if constexpr (std::is_floating_point_v<Sample>) {
        return matrix();
    } else {
        return row_major<Sample>(d_state->core.filters());
    }
}

template <typename Sample>
std::vector<Sample> separator<Sample>::channel() const
{
    return row_major<Sample>(d_state->core.channel());
}

template <typename Sample>
std::vector<Sample> separator<Sample>::response([[maybe_unused]] int port) const
{
    if constexpr (!std::is_floating_point_v<Sample>) {
        return row_major<Sample>(d_state->core.response(port));
    }
    return {};
}

template <typename Sample>
std::string separator<Sample>::model([[maybe_unused]] int port) const
{
    if constexpr (!std::is_floating_point_v<Sample>) {
        if (const transmitter* source = d_state->core.transmitter_on(port)) {
            return source->is_modelled() ? source->fit.model->name() : "noise-like";
        }
    }
    return {};
}

template class separator<std::complex<float>>;
template class separator<float>;

} // namespace gr::bca
