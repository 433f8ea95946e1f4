// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/model_choice.h"

#include "kernels/sequence.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::bca {
namespace {

struct constellation {
    int levels_re;
    int levels_im;
    double power; //!< with points at odd integers
};

// Coarsest first. Cross QAM is a square grid with its corners unused.
constexpr std::array<constellation, 7> constellations{ { { 2, 1, 1 },
                                                         { 2, 2, 2 },
                                                         { 4, 4, 10 },
                                                         { 6, 6, 20 },
                                                         { 8, 8, 42 },
                                                         { 12, 12, 82 },
                                                         { 16, 16, 170 } } };

// At unit power: 16-APSK, 32-APSK and 16-QAM. Each fit then finds the radii in use.
constexpr std::array<kernels::ring_radii, 3> ring_starts{
    { { 0.41F, 1.13F, 1.13F }, { 0.25F, 0.7F, 1.27F }, { 0.45F, 1.0F, 1.34F } }
};

// APSK's radii vary this much with the code rate. Rings elsewhere are a sum of two constellations.
constexpr float radius_tolerance = 0.07F;

// An envelope that reads worse than this has a kurtosis above -0.1, and shows no constellation.
constexpr double gaussian_disturbance = 2.2;
// A later, finer model has to say this much more to displace an earlier one.
constexpr double finer_model_margin = 1.15;
// True multilevel QAM leaves at least 6 dB less unexplained than a constant envelope does.
constexpr double multilevel_margin = 1.5;
// Two models' disturbances differ by chance by up to this over the root of the samples.
constexpr double disturbance_deviations = 8;
// A fit without soft steps is taken only if its noise is this small a share of the spacing.
constexpr double sure_blur = 0.15;
// Steps of a fit. The first ones decide whether the rest are worth taking.
constexpr int trial_steps = 2;
constexpr int fitting_steps = 4;
// The carrier's line is sought in at most this many samples, padded to twice as many.
constexpr std::size_t longest_line_search = 4096;
// A line stands this far above the mean bin; the highest of 8192 by chance reaches about 10.
constexpr double line_prominence = 14;

} // namespace

source_model model_chooser::choose(
    kernels::signal z, block_shape block, bool white, source_model present, bool clips)
{
    d_output = z;
    d_block = block;
    d_scratch.resize(scratch_rows, block.length);
    d_best = source_model(envelope_model::fit(z, block, clips));
    d_best_reading = read(d_best);
    if (!white || d_best_reading.disturbance > gaussian_disturbance) {
        return d_best;
    }
    if (present.decided()) {
        offer(present);
    }
    if (!d_best.decided()) {
        seek_grid();
    }
    if (!d_best.decided() || d_best.multilevel()) {
        try_rings();
    }
    return d_best;
}

void model_chooser::seek_grid()
{
    // Most outputs leave the search upright and clean, and need none of the slower fits.
    try_grids({ 0, 0 }, 0);
    if (d_best.decided()) {
        return;
    }
    kernels::square(d_output, d_scratch.mutable_row(fourth_power_row));
    kernels::square(d_scratch.row(fourth_power_row), d_scratch.mutable_row(fourth_power_row));
    try_grids(fourth_power_carrier(0), fitting_steps);
    try_grids({ 0, 0 },
              fitting_steps); // the box stands QAM upright, more surely than a few fourth powers do
    if (!d_best.decided()) {
        if (const double frequency = fourth_power_line(); frequency != 0) {
            try_grids(fourth_power_carrier(frequency), fitting_steps);
        }
    }
}

//! The fourth power of upright QAM has a negative mean, and turns four times as fast as it does.
model_chooser::carrier model_chooser::fourth_power_carrier(double frequency)
{
    const kernels::signal fourth = d_scratch.row(fourth_power_row);
    complex line;
    if (frequency == 0) {
        line = kernels::sum(fourth);
    } else {
        const complex turn = std::polar(1.0, -4 * frequency);
        for (std::size_t n = d_block.length; n-- > 0;) {
            line = line * turn + complex(fourth.re[n], fourth.im[n]);
        }
    }
    return { std::arg(-line) / 4, frequency };
}

//! The carrier's frequency up to a quarter-turn a sample, or 0 if no line shows away from zero.
double model_chooser::fourth_power_line()
{
    const kernels::signal fourth = d_scratch.row(fourth_power_row);
    const std::size_t used = std::min(d_block.length, longest_line_search);
    std::size_t size = 2;
    while (size < 2 * used) {
        size *= 2;
    }
    d_sequence.assign(size, 0);
    d_spectrum.resize(size);
    double energy = 0;
    for (std::size_t n = 0; n < used; ++n) {
        d_sequence[n] = { fourth.re[n], fourth.im[n] };
        energy += std::norm(d_sequence[n]);
    }
    d_fft.fwd(d_spectrum.data(), d_sequence.data(), static_cast<Eigen::Index>(size));
    const auto peak = static_cast<std::size_t>(
        std::max_element(d_spectrum.begin(), d_spectrum.end(),
                         [](auto a, auto b) { return std::norm(a) < std::norm(b); }) -
        d_spectrum.begin());
    if (!(std::norm(d_spectrum[peak]) > line_prominence * energy)) {
        return 0;
    }
    const double below = std::abs(d_spectrum[(peak + size - 1) % size]);
    const double above = std::abs(d_spectrum[(peak + 1) % size]);
    const double bend = 2 * std::abs(d_spectrum[peak]) - below - above;
    const double bin = static_cast<double>(peak) + (bend > 0 ? (above - below) / (2 * bend) : 0);
    return std::remainder(2 * M_PI * bin / static_cast<double>(size), 2 * M_PI) / 4;
}

void model_chooser::try_grids(carrier start, int soft_steps)
{
    const auto fit = [&](const constellation& shape, double turn) {
        const double spacing = 2 / std::sqrt(shape.power);
        try_grid({ shape.levels_re, shape.levels_im, spacing, spacing, 0, start.phase + turn,
                   start.frequency },
                 soft_steps);
    };
    for (const constellation& shape : constellations) {
        if (shape.levels_im == 1) { // BPSK lies on one of the diagonals
            fit(shape, M_PI_4);
            fit(shape, -M_PI_4);
        } else {
            fit(shape, 0);
        }
    }
}

void model_chooser::try_grid(grid_model model, int soft_steps)
{
    if (d_best.decided()) {
        return;
    }
    bool holds = false;
    for (int step = 0; step < trial_steps; ++step) {
        model.rail_variance = 0; // hard decisions pull in phase and gain fastest
        holds = read(model).holds;
    }
    for (int step = 0; step < soft_steps && holds && !model.decided(); ++step) {
        holds = read(model).holds;
    }
    if (holds && (soft_steps > 0 || model.blur() < sure_blur)) {
        offer(source_model(model));
    }
}

void model_chooser::try_rings()
{
    for (const kernels::ring_radii& radii : ring_starts) {
        ring_model model{ radii };
        bool holds = false;
        for (int step = 0; step < trial_steps; ++step) {
            holds = read(model).holds;
        }
        const auto near = [](float found, float usual) {
            return std::abs(found - usual) < radius_tolerance;
        };
        if (holds && std::equal(radii.begin(), radii.end(), model.radii.begin(), near)) {
            offer(source_model(model));
        }
    }
}

//! PSK, a coarser QAM or a sum of two constellations can lie near a few of a grid's points. True
//! QAM uses them all alike, so two of its symbols are seldom the same.
bool model_chooser::fills(const grid_model& model) const
{
    constexpr std::size_t most_samples = 512;
    constexpr int most_levels = 16;
    // Room for cross QAM's unused corners and for data that are not quite random.
    constexpr double least_use = 0.7;
    constexpr double deviations = 3;
    const auto level = [&](double rail, int levels) {
        return std::clamp(static_cast<int>(rail / model.spacing + levels / 2.0), 0, levels - 1);
    };
    std::array<std::array<int, most_levels>, most_levels> uses{};
    double count = 0;
    double repeats = 0;
    const complex turn = std::polar(1.0, -model.frequency);
    complex back = std::polar(1.0, -model.phase);
    for (std::size_t n = 0; n < d_block.length && count < most_samples; ++n, back *= turn) {
        const complex z = back * complex(d_output.re[n], d_output.im[n]);
        if (z != 0.0) {
            repeats += uses[level(z.real(), model.levels_re)][level(z.imag(), model.levels_im)]++;
            ++count;
        }
    }
    const double expected = count * (count - 1) / (2 * model.levels_re * model.levels_im);
    return repeats < expected / least_use + deviations * std::sqrt(expected);
}

//! APSK can lie near a grid with more than two levels, which then says as much as its own model
//! does, but leaves more unexplained.
void model_chooser::offer(source_model model)
{

    const model_reading reading = read(model);
    const double chance = 1 + disturbance_deviations / std::sqrt(d_block.count);
    bool better = reading.holds &&
                  (model.decided() ||
                   reading.information() > finer_model_margin * d_best_reading.information());
    if (model.multilevel()) {
        better = better && fills(*model.grid());
        better = better && multilevel_margin * reading.disturbance < d_best_reading.disturbance;
    } else if (model.grid() == nullptr || d_best.multilevel()) {
        better = chance * multilevel_margin * reading.disturbance < d_best_reading.disturbance;
    }
    if (better) {
        d_best = model;
        d_best_reading = reading;
    }
}

} // namespace gr::bca
