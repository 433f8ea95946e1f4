// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/engine.h"

#include "real/report.h"
#include "real/screen.h"
#include "real/subspace.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gr::bca::real {
namespace {

//! Outliers beyond this share of a block are a source's own heavy tails, which DCA lives on.
double most_impulses(method how) { return how == method::DCA ? 0.004 : 0.04; }

float finite_or_zero(double value)
{
    return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : 0;
}

} // namespace

engine::engine(const separator_settings& settings)
    : d_settings(settings), d_separation(settings.num_inputs),
      d_ports(settings.num_outputs, settings.num_inputs)
{
    reset();
}

void engine::reset()
{
    d_learnt_from.reset();
    d_separation = separation(d_settings.num_inputs);
    d_objective_value = 0;
    d_schedule = {};
    d_ports = port_map(d_settings.num_outputs, d_settings.num_inputs);
    if (!d_frozen) {
        d_weights.setZero(d_settings.num_outputs, d_settings.num_inputs);
        d_offsets.setZero(d_settings.num_outputs);
    }
}

void engine::shorten_memory()
{
    // Gains and offsets are then trusted to -20 dB.
    constexpr double samples = 100;
    d_separation.memory = d_separation.memory.cwiseMin(samples);
}

void engine::set_port_order(const std::vector<int>& order)
{
    d_ports.reorder(order);
    d_weights = d_weights(order, Eigen::seqN(0, d_weights.cols())).eval();
    d_offsets = d_offsets(order).eval();
}

matrix engine::channel() const
{
    return d_ports.gather(d_separation.channel.transpose()).transpose();
}

const block_report&
engine::process(const float* const* inputs, float* const* outputs, std::size_t available)
{
    d_report.length = std::min<std::size_t>(available, d_settings.block_length);
    const auto length = static_cast<Eigen::Index>(d_report.length);
    matrix samples(d_settings.num_inputs, length);
    for (int k = 0; k < d_settings.num_inputs; ++k) {
        samples.row(k) = Eigen::RowVectorXf::Map(inputs[k], length).cast<double>();
    }

    const matrix usable =
        without_impulses(usable_samples(samples), most_impulses(d_settings.method));
    std::optional<moments> block;
    if (usable.cols() > (d_learnt_from ? 0 : usable.rows())) {
        block = measure(usable);
        if (d_learnt_from && is_too_short(*block)) {
            hold(*block);
        } else {
            learn(usable, *block);
        }
    }
    if (!d_frozen) {
        d_weights = d_ports.gather(d_separation.weights);
        d_offsets = d_ports.gather(d_separation.offsets) * (d_settings.remove_dc ? 1 : 0);
    }
    write_report(block);

    const matrix separated = d_weights * samples;
    for (int port = 0; port < d_settings.num_outputs; ++port) {
        for (Eigen::Index n = 0; n < length; ++n) {
            outputs[port][n] = finite_or_zero(separated(port, n) + d_offsets(port));
        }
    }
    return d_report;
}

//! The last weights serve a short remnant of a block better than its own would.
bool engine::is_too_short(const moments& block) const
{
    constexpr double shortest_window = 128;
    constexpr double samples_for_each_input = 4;
    constexpr double most_of_a_block = 0.75;
    const double window = std::max(shortest_window, samples_for_each_input * d_settings.num_inputs);
    return block.count < std::min(window, most_of_a_block * d_settings.block_length);
}

void engine::learn(const matrix& samples, const moments& block)
{
    const matrix centred = samples.colwise() - block.mean;
    const signal_subspace space = find_subspace(centred, block, d_settings.num_outputs);
    solution found;
    if (space.whitening.rows() > 0) {
        const matrix whitened = space.whitening * centred;
        found = d_schedule.solve(solver(whitened, d_settings),
                                 warm_rows(d_separation, block, space.whitening));
    }
    d_separation =
        carry_over(d_separation, without_noise(found.outputs, space), block, space.whitening);
    d_objective_value = std::isfinite(found.objective_value) ? found.objective_value : 0;
    d_ports.assign(d_separation);
    d_learnt_from = block;
}

//! The ratings stand unless the inputs have changed.
void engine::hold(const moments& block)
{
    if (differ(*d_learnt_from, block, d_separation.independent_share)) {
        for (separation::rating& source : d_separation.ratings) {
            source.inverse_sinr = worst_inverse_sinr;
            source.locked = false;
        }
    }
}

//! There are no moments if the block held no usable samples.
void engine::write_report(const std::optional<moments>& block)
{
    d_report.ports.assign(d_settings.num_outputs, {});
    for (int port = 0; port < d_settings.num_outputs; ++port) {
        port_report& report = d_report.ports[port];
        if (d_frozen) {
            report = block ? report_weights(d_weights.row(port), d_separation, *block) : report;
        } else if (const auto source = d_ports.source_of(port)) {
            report = report_source(block ? d_separation.ratings[*source] : separation::rating());
            report.new_source = d_ports.take_change(port);
        }
    }
    d_report.num_sources = block ? d_separation.size() : 0;
    d_report.objective_value = d_objective_value;
    d_report.obstacle = block ? find_obstacle(d_separation) : obstacle::NO_SIGNAL;
}

} // namespace gr::bca::real
