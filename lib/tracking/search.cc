// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/search.h"

#include "tracking/appraisal.h"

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

// Mixtures show their ties only from this many independent samples on.
constexpr double telling_count = 400;
// A Gaussian output is noise, not a jammer, when the antennas' noise is this share of it.
constexpr double noise_share = 0.2;
// That of QPSK at -4 dB.
constexpr double promising_kurtosis = -0.08;
// A known transmitter is still there if it keeps this share of its power, and is not within this
// squared sine of the span of others.
constexpr double present_share = 0.1;

} // namespace

ensemble search::run(const ensemble& known)
{
    const observation& block = d_space.block();
    d_best.reset();
    const int rank = d_space.rank();
    if (rank == 0) {
        return d_space.assemble(matrix(0, block.inputs() + 1));
    }
    const std::optional<matrix> start = start_from(known);
    bool done = start && try_rows({ *start, Eigen::VectorXcd::Zero(rank) });
    done = done || climb_from(start.value_or(matrix::Identity(rank, rank)), lowest_octave);
    const int restarts =
        std::clamp(static_cast<int>(restart_samples / block.count()), 1, most_restarts);
    for (int restart = 0; restart < restarts && !done; ++restart) {
        done = climb_from(shaken_best(++d_restarts), lowest_octave + restart % 3);
    }
    ensemble found = without_noise(std::move(*d_best));
    if (!uses_block_solver(d_settings) && d_weak_search.applies(found)) {
        ensemble weak = without_noise(d_space.assemble(d_weak_search.run(found)));
        if (outweighs(weak, found)) {
            return weak;
        }
    }
    return found;
}

ensemble search::without_noise(ensemble found)
{
    const matrix rows = transmitter_rows(found);
    return rows.rows() == found.size() ? std::move(found) : d_space.assemble(rows);
}

void search::solve_again(ensemble& state)
{
    const matrix start = d_space.whiten(state.rows);
    matrix rows =
        solve_block(d_space.whitened(), start, true, d_settings).on_inputs(d_space.whitening());
    // The solver leaves gain and phase free.
    const matrix heard = times(rows, d_space.block().moments());
    for (int i = 0; i < state.size(); ++i) {
        rows.row(i) *= heard.row(i).dot(state.rows.row(i)) / heard.row(i).dot(rows.row(i)).real();
    }
    if (rows.allFinite()) {
        state.rows = state.own_rows = rows;
    }
}

//! Rows that pass each known transmitter and null the rest, and rows for the directions left over.
std::optional<matrix> search::start_from(const ensemble& known) const
{
    const int rank = d_space.rank();
    if (known.size() == 0) {
        return std::nullopt;
    }
    const matrix channel = channel_rows(known.rows, known.moments);
    const matrix whitened = times_adjoint(channel, d_space.whitening().rightCols(channel.cols()));
    const matrix subspace = d_space.survey().covariance.rows.bottomRows(rank);
    matrix columns = random_matrix(rank, rank, 2, 0);
    int present = 0;
    for (int i = 0; i < channel.rows() && present < rank; ++i) {
        // A transmitter that has gone leaves its direction empty, or outside the signal subspace.
        const double outside = 1 - times_adjoint(channel.row(i), subspace).squaredNorm() /
                                       channel.row(i).squaredNorm();
        matrix others = columns.topRows(present);
        orthonormalise_rows(others);
        const double power = whitened.row(i).squaredNorm();
        const double fresh = 1 - times_adjoint(whitened.row(i), others).squaredNorm() / power;
        if (outside < present_share && power * present_share < 1 && fresh > present_share) {
            columns.row(present++) = whitened.row(i).normalized();
        }
    }
    if (present == 0) {
        return std::nullopt;
    }
    matrix completed = columns;
    orthonormalise_rows(completed);
    columns.bottomRows(rank - present) = completed.bottomRows(rank - present);
    return inverse(columns.adjoint()).rowwise().normalized();
}

//! The best rows so far, with those that are not sharp drawn again in the space left to them.
matrix search::shaken_best(unsigned seed) const
{
    const matrix best = d_space.whiten(d_best->rows);
    matrix rows = random_matrix(d_space.rank(), d_space.rank(), 2, seed);
    int kept = 0;
    for (int i = 0; i < d_best->size(); ++i) {
        const double nearest =
            kept == 0 ? 0 : times_adjoint(best.row(i), rows.topRows(kept)).cwiseAbs2().maxCoeff();
        if (is_sharp(d_best->tracks[i]) && nearest < 1 - present_share) {
            rows.row(kept++) = best.row(i);
        }
    }
    orthonormalise_rows(rows);
    return rows;
}

//! Returns whether the search is over.
bool search::climb_from(matrix weights, int first_octave)
{
    const auto rank = static_cast<std::size_t>(d_space.rank());
    for (int octave = first_octave; octave <= highest_octave; ++octave) {
        d_excerpt.assign_excerpt(d_space.whitened(),
                                 rank * (octave == lowest_octave ? rough_samples : fine_samples));
        d_ascent.climb(d_excerpt, weights, octave, evaluations_for_each_octave);
        if (octave == soft_octave &&
            try_rows({ weights, Eigen::VectorXcd::Zero(d_space.rank()) })) {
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
        start = solve_block(d_space.whitened(), start.weights, false, d_settings);
        const Eigen::VectorXd scale = start.weights.rowwise().norm().cwiseInverse();
        start = { scale.asDiagonal() * start.weights, scale.asDiagonal() * start.offsets };
    }
    ensemble found = d_space.assemble(start.on_inputs(d_space.whitening()));

    const int evident = count_tracks(found, [](const track& source) { return source.evident; });
    const int doubtful = count_tracks(found, [&](const track& source) {
        const bool fine = source.model.grid() != nullptr && source.model.grid()->fine();
        return source.evident && (fine || !is_sharp(source)) &&
               d_space.block().count() < telling_count * source.colour;
    });
    const bool hopeless = evident == 0 && d_space.block().count() >= telling_count;
    const bool resolved = !d_space.found_copies() && count_tracks(found, looks_mixed) == 0 &&
                          doubtful == 0 && found.size() - evident <= 1;
    if (!d_best || resolved || merit(found) > merit(*d_best)) {
        d_best = std::move(found);
    }
    return resolved || hopeless;
}

//! The rows that carry a transmitter: not the antennas' noise, and not a copy of another row.
matrix search::transmitter_rows(const ensemble& found) const
{
    const matrix correlation = output_correlation(found);
    std::vector<int> evident;
    std::vector<int> gaussian;
    for (int i = 0; i < found.size(); ++i) {
        const bool copy = std::any_of(evident.begin(), evident.end(), [&](int j) {
            return std::norm(correlation(i, j)) > copy_correlation;
        });
        if (!copy) {
            // A direction that stands out from the noise may prove itself over the next blocks.
            const bool promising =
                found.size() <= std::min(d_space.survey().prominent, d_settings.num_outputs) &&
                found.tracks[i].kurtosis < promising_kurtosis;
            (found.tracks[i].evident || promising ? evident : gaussian).push_back(i);
        }
    }
    matrix rows = found.rows(evident, Eigen::all);
    if (gaussian.empty()) {
        return rows;
    }
    // Any rotation of Gaussian outputs is as good; this one sorts them by their share of noise.
    const matrix unsorted = found.rows(gaussian, Eigen::all);
    const auto weights = unsorted.rightCols(d_space.block().inputs());
    const eigen_decomposition gains = decompose(times_adjoint(weights, weights));
    const auto jammers =
        (gains.values.array() * d_space.survey().lowest_level() < noise_share).count();
    rows.conservativeResize(rows.rows() + jammers, Eigen::NoChange);
    rows.bottomRows(jammers) = times(gains.rows.topRows(jammers), unsorted);
    return rows;
}

} // namespace gr::bca
