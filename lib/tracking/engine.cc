// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/engine.h"

#include "estimation/change_point.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace gr::bca {
namespace {

// Enough for a transmitter that comes and goes within one block; each cut may cost a search.
constexpr int most_cuts = 3;

const separator_settings& validated(const separator_settings& settings)
{
    validate(settings);
    return settings;
}

} // namespace

engine::engine(const separator_settings& settings, int rails)
    : d_settings(validated(settings)), d_taps(settings.num_inputs, settings.taps),
      d_block(settings.num_inputs * settings.taps, rails, settings.remove_dc), d_cutter(d_block),
      d_report(settings.num_outputs), d_outputs(settings.num_outputs)
{
    reset();
}

void engine::reset()
{
    d_tracker.emplace(d_settings);
    d_taps.clear();
    d_block.forget_origin();
    if (!d_frozen) {
        d_port_rows.setZero(d_settings.num_outputs, d_block.inputs() + 1);
    }
}

void engine::change_settings(const separator_settings& settings)
{
    const bool other_method = settings.refine != d_settings.refine;
    d_settings = validated(settings);
    if (other_method) {
        shorten_memory();
    }
}

void engine::set_port_order(const std::vector<int>& order)
{
    std::vector<int> ports(d_settings.num_outputs);
    std::iota(ports.begin(), ports.end(), 0);
    if (!std::is_permutation(order.begin(), order.end(), ports.begin(), ports.end())) {
        throw std::invalid_argument("port_order must name each port from 0 to " +
                                    std::to_string(ports.back()) + " once");
    }
    d_tracker->ports().reorder(order);
    d_port_rows = d_port_rows(order, Eigen::all).eval();
}

const block_report&
engine::process(const sample* const* antennas, sample* const* outputs, std::size_t available)
{
    const auto longest = static_cast<std::size_t>(d_settings.block_length);
    std::size_t length = std::min(available, longest);
    const sample* const* inputs = d_taps.present(antennas, length);
    if (d_settings.bursts && length > 0) {
        length = d_cutter.cut(inputs, length, length == longest, d_tracker->state());
    }
    // Real data are often images or spectra, whose statistics change under one mixing matrix.
    int cuts_left = d_block.rails() == 2 && !d_settings.bursts ? most_cuts : 0;
    d_report.begin();
    const bool skimmed = !d_frozen && !d_settings.bursts && skim(inputs, outputs, length);
    for (std::size_t begin = 0; begin < length && !skimmed;) {
        const std::size_t end = learn(inputs, begin, length, cuts_left);
        emit(outputs, begin);
        d_tracker->advance(end - begin);
        begin = end;
    }
    d_taps.consume(length);
    d_tracker->ports().age();
    return d_report.finish(d_tracker->state(), d_settings);
}

bool engine::skim(const sample* const* inputs, sample* const* outputs, std::size_t length)
{
    const kernels::planar* tracks = d_tracker->skim(inputs, length, d_block);
    if (tracks == nullptr) {
        return false;
    }
    d_tracker->ports().gather(d_tracker->state().rows, d_port_rows);
    d_report.add(*d_tracker, d_block);
    for (int port = 0; port < d_settings.num_outputs; ++port) {
        if (const auto track = d_tracker->ports().track_of(port)) {
            kernels::interleave(tracks->row(*track), length, outputs[port]);
        } else {
            std::fill_n(outputs[port], length, sample());
        }
    }
    return true;
}

//! Learns from the samples from `begin` to the first change, and returns where that is.
std::size_t
engine::learn(const sample* const* inputs, std::size_t begin, std::size_t end, int& cuts_left)
{
    for (;; --cuts_left) {
        d_block.load(inputs, begin, end - begin);
        if (d_tracker->follow(d_block)) {
            return end;
        }
        const std::size_t change = cuts_left > 0 ? find_change(d_block) : 0;
        if (change == 0) {
            d_tracker->acquire(d_block);
            return end;
        }
        end = begin + change;
    }
}

void engine::emit(sample* const* outputs, std::size_t begin)
{
    if (d_frozen) {
        d_report.add_frozen(*d_tracker, d_block, d_port_rows);
    } else {
        d_tracker->ports().gather(d_tracker->state().rows, d_port_rows);
        d_report.add(*d_tracker, d_block);
    }
    for (std::size_t port = 0; port < d_outputs.size(); ++port) {
        d_outputs[port] = outputs[port] + begin;
    }
    d_block.emit(d_port_rows, d_outputs.data());
}

matrix engine::channel() const
{
    const ensemble& state = d_tracker->state();
    matrix by_port = matrix::Zero(d_settings.num_outputs, d_block.inputs());
    if (state.size() > 0) {
        d_tracker->ports().gather(channel_rows(state.rows, state.moments), by_port);
    }
    return by_port
        .middleCols(static_cast<Eigen::Index>(delay()) * d_settings.num_inputs,
                    d_settings.num_inputs)
        .adjoint();
}

} // namespace gr::bca
