// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/search.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// The range's order is 2^octave. Order 4 finds the basin, 8 suits signals with rare peaks, and
// the highest orders are for short blocks and dependent sources.
constexpr int lowest_octave = 2;
constexpr int soft_octave = 3;
constexpr int highest_octave = 6;
constexpr int evaluations_for_each_octave = 60;
// Samples for each source: the first octave has only to find the basin.
constexpr std::size_t rough_samples = 96;
constexpr std::size_t fine_samples = 1024;
// Restarts are allowed this many samples in all, so that short blocks get more of them.
constexpr double restart_samples = 4096;
constexpr int most_restarts = 12;

// An output with a disturbance below this (13 dB) against its model is one source.
constexpr double sharp_disturbance = 0.05;
// Mixtures show their ties only from this many independent samples on.
constexpr double telling_count = 400;
// A Gaussian output is noise, not a jammer, when the antennas' noise is this share of it.
constexpr double noise_share = 0.2;
// A known transmitter is still there if it keeps this share of its power, and is not within this
// squared sine of the span of others.
constexpr double present_share = 0.1;

bool sharp(const track& source)
{
    return source.evident && source.reading.holds &&
           (source.model.decided() || source.reading.disturbance < sharp_disturbance);
}

bool mixed(const track& source)
{
    // One constellation plus the right share of another is a finer one, correlated with that other.
    const bool multilevel = source.model.grid() != nullptr && source.model.grid()->levels_re > 2;
    return (!sharp(source) || multilevel) && (source.correlated || source.entanglement > 0);
}

//! Nats a sample over a Gaussian. A constellation pays for naming its point; a ring or an envelope
//! pins down one of two dimensions at best.
double likelihood_gain(const track& source)
{
    constexpr double radial_share = 0.3;
    const double sharpness = std::log1p(source.reading.information());
    const grid_model* grid = source.model.grid();
    return std::max(radial_share * sharpness,
                    grid != nullptr ? sharpness - std::log(grid->levels_re * grid->levels_im) : 0);
}

template <typename Test>
int count_tracks(const ensemble& state, Test test)
{
    return static_cast<int>(std::count_if(state.tracks.begin(), state.tracks.end(), test));
}

matrix output_correlation(const ensemble& state)
{
    const matrix moments = times_adjoint(times(state.rows, state.moments), state.rows);
    const Eigen::VectorXd scale = moments.diagonal().real().cwiseSqrt().cwiseInverse();
    return scale.asDiagonal() * moments * scale.asDiagonal();
}

} // namespace

bool looks_unresolved(const ensemble& state)
{
    // One Gaussian output is whatever the others leave; several may hide something. Without a
    // spare direction, an unlocked output may be the noise itself.
    const auto unlocked = [](const track& source) { return !source.locked; };
    return count_tracks(state, mixed) > 0 ||
           (!state.noise.has_spare() && count_tracks(state, unlocked) > 0) ||
           count_tracks(state, [](const track& source) { return !source.evident; }) > 1;
}

double merit(const ensemble& state)
{
    matrix correlation = output_correlation(state);
    // Doubled, so that a copy of a sharp output always costs more than it gains.
    double sum = 2 * factorise(correlation);
    for (const track& source : state.tracks) {
        sum += source.evident ? likelihood_gain(source) : 0;
    }
    return sum;
}

ensemble search::run(observation& block, const matrix& channel)
{
    prepare(block, std::nullopt);
    d_best.reset();
    const int rank = d_survey.rank;
    if (rank == 0) {
        return assemble(matrix(0, block.inputs() + 1));
    }
    const std::optional<matrix> known = start_from(channel);
    bool done = known && try_rows({ *known, Eigen::VectorXcd::Zero(rank) });
    done = done || climb_from(known.value_or(matrix::Identity(rank, rank)), lowest_octave);
    const int restarts =
        std::clamp(static_cast<int>(restart_samples / block.count()), 1, most_restarts);
    for (int restart = 0; restart < restarts && !done; ++restart) {
        done = climb_from(shaken_best(++d_restarts), lowest_octave + restart % 3);
    }
    const matrix rows = without_noise(*d_best);
    return rows.rows() == rank ? std::move(*d_best) : assemble(rows);
}

void search::solve_again(ensemble& state, observation& block)
{
    prepare(block, state.size());
    const matrix start = in_whitened_space(state.rows);
    matrix rows = solve_block(d_whitened, start, true, d_settings).on_inputs(d_whitening);
    // The solver leaves gain and phase free.
    const matrix heard = times(rows, block.moments());
    for (int i = 0; i < state.size(); ++i) {
        rows.row(i) *= heard.row(i).dot(state.rows.row(i)) / heard.row(i).dot(rows.row(i)).real();
    }
    if (rows.allFinite()) {
        state.rows = state.own_rows = rows;
    }
}

void search::prepare(observation& block, std::optional<int> rank)
{
    d_block = &block;
    d_survey = survey_array(block, d_settings.num_outputs);
    d_survey.rank = rank.value_or(d_survey.rank);
    d_whitening = d_survey.whitening_rows(d_survey.rank, block.moments());
    block.mix(d_whitening, d_whitened);
}

matrix search::in_whitened_space(const matrix& rows) const
{
    return times_adjoint(times(rows, d_block->moments()), d_whitening).rowwise().normalized();
}

//! Rows that pass each known transmitter and null the rest, and rows for the directions left over.
std::optional<matrix> search::start_from(const matrix& channel) const
{
    const int rank = d_survey.rank;
    if (channel.rows() == 0) {
        return std::nullopt;
    }
    const matrix whitened = times_adjoint(channel, d_whitening.rightCols(channel.cols()));
    const matrix subspace = d_survey.covariance.rows.bottomRows(rank);
    matrix columns = random_matrix(rank, rank, d_block->rails(), 0);
    int known = 0;
    for (int i = 0; i < channel.rows() && known < rank; ++i) {
        // A transmitter that has gone leaves its direction empty, or outside the signal subspace.
        const double outside = 1 - times_adjoint(channel.row(i), subspace).squaredNorm() /
                                       channel.row(i).squaredNorm();
        matrix others = columns.topRows(known);
        orthonormalise_rows(others);
        const double power = whitened.row(i).squaredNorm();
        const double fresh = 1 - times_adjoint(whitened.row(i), others).squaredNorm() / power;
        if (outside < present_share && power * present_share < 1 && fresh > present_share) {
            columns.row(known++) = whitened.row(i).normalized();
        }
    }
    if (known == 0) {
        return std::nullopt;
    }
    matrix completed = columns;
    orthonormalise_rows(completed);
    columns.bottomRows(rank - known) = completed.bottomRows(rank - known);
    return inverse(columns.adjoint()).rowwise().normalized();
}

//! The best rows so far, with those that are not sharp drawn again in the space left to them.
matrix search::shaken_best(unsigned seed) const
{
    const matrix best = in_whitened_space(d_best->rows);
    matrix rows = random_matrix(d_survey.rank, d_survey.rank, d_block->rails(), seed);
    int kept = 0;
    for (int i = 0; i < d_best->size(); ++i) {
        const double nearest =
            kept == 0 ? 0 : times_adjoint(best.row(i), rows.topRows(kept)).cwiseAbs2().maxCoeff();
        if (sharp(d_best->tracks[i]) && nearest < 1 - present_share) {
            rows.row(kept++) = best.row(i);
        }
    }
    orthonormalise_rows(rows);
    return rows;
}

//! Returns whether the search is over.
bool search::climb_from(matrix weights, int first_octave)
{
    const auto rank = static_cast<std::size_t>(d_survey.rank);
    for (int octave = first_octave; octave <= highest_octave; ++octave) {
        d_excerpt.assign_excerpt(d_whitened,
                                 rank * (octave == lowest_octave ? rough_samples : fine_samples));
        d_ascent.climb(d_excerpt, weights, octave, evaluations_for_each_octave);
        if (octave == soft_octave && try_rows({ weights, Eigen::VectorXcd::Zero(d_survey.rank) })) {
            return true;
        }
    }
    d_ascent.evaluate(d_excerpt, weights, highest_octave);
    return try_rows({ weights, -d_ascent.midpoints() * (d_settings.remove_dc ? 1 : 0) });
}

//! Returns whether the search is over.
bool search::try_rows(whitened_rows start)
{
    if (uses_block_solver(d_settings)) {
        start = solve_block(d_whitened, start.weights, false, d_settings);
        const Eigen::VectorXd scale = start.weights.rowwise().norm().cwiseInverse();
        start = { scale.asDiagonal() * start.weights, scale.asDiagonal() * start.offsets };
    }
    ensemble found = assemble(start.on_inputs(d_whitening));

    const int evident = count_tracks(found, [](const track& source) { return source.evident; });
    const int doubtful = count_tracks(found, [&](const track& source) {
        const bool fine = source.model.grid() != nullptr && source.model.grid()->fine();
        return source.evident && (fine || !sharp(source)) &&
               d_block->count() < telling_count * source.colour;
    });
    const bool hopeless = evident == 0 && d_block->count() >= telling_count;
    const bool resolved = !d_follower.found_copies() && count_tracks(found, mixed) == 0 &&
                          doubtful == 0 && found.size() - evident <= 1;
    if (!d_best || resolved || merit(found) > merit(*d_best)) {
        d_best = std::move(found);
    }
    return resolved || hopeless;
}

ensemble search::assemble(const matrix& rows)
{
    ensemble state;
    state.tracks.resize(rows.rows());
    state.rows = state.own_rows = rows;
    state.trend.setZero(rows.rows(), rows.cols());
    state.moments = d_block->moments();
    state.remembered = d_block->count();
    state.whitener.set(state.moments);
    state.noise.reset(d_survey, state.size());
    if (state.size() < d_block->inputs()) {
        state.spare_level = d_survey.covariance.values(d_block->inputs() - state.size() - 1);
    }
    if (state.size() > 0) {
        d_follower.settle(state, *d_block,
                          uses_block_solver(d_settings) ? follower::task::assess
                                                        : follower::task::refine);
    }
    return state;
}

//! The rows that carry a transmitter: not the antennas' noise, and not a copy of another row.
matrix search::without_noise(const ensemble& found) const
{
    const matrix correlation = output_correlation(found);
    std::vector<int> evident;
    std::vector<int> gaussian;
    for (int i = 0; i < found.size(); ++i) {
        const bool copy = std::any_of(evident.begin(), evident.end(), [&](int j) {
            return std::norm(correlation(i, j)) > copy_correlation;
        });
        if (!copy) {
            (found.tracks[i].evident ? evident : gaussian).push_back(i);
        }
    }
    matrix rows = found.rows(evident, Eigen::all);
    if (gaussian.empty()) {
        return rows;
    }
    // Any rotation of Gaussian outputs is as good; this one sorts them by their share of noise.
    const matrix unsorted = found.rows(gaussian, Eigen::all);
    const auto weights = unsorted.rightCols(d_block->inputs());
    const eigen_decomposition gains = decompose(times_adjoint(weights, weights));
    const auto jammers = (gains.values.array() * d_survey.lowest_level() < noise_share).count();
    rows.conservativeResize(rows.rows() + jammers, Eigen::NoChange);
    rows.bottomRows(jammers) = times(gains.rows.topRows(jammers), unsorted);
    return rows;
}

} // namespace gr::bca
