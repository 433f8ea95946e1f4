// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/bca/trace_ascent.h>

#include "bca/ascent.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace gr::bca {
namespace {

// An eigenvalue this far below the largest is the rounding of floats.
constexpr double least_level = 1e-13;

void require(bool holds, const std::string& message)
{
    if (!holds) {
        throw std::invalid_argument(message);
    }
}

template <typename Rows>
matrix from_rows(const Rows& rows, const std::string& name)
{
    require(!rows.empty() && rows.size() <= max_inputs && !rows[0].empty(),
            name + " must have from 1 to " + std::to_string(max_inputs) + " rows, not empty");
    matrix values(rows.size(), rows[0].size());
    for (Eigen::Index i = 0; i < values.rows(); ++i) {
        require(rows[i].size() == rows[0].size(), name + " must have rows of one length");
        std::copy(rows[i].begin(), rows[i].end(), values.row(i).begin());
    }
    require(values.allFinite(), name + " must be finite");
    return values;
}

template <typename Rows>
Rows to_rows(const matrix& values)
{
    Rows rows;
    for (const auto& row : values.rowwise()) {
        if constexpr (std::is_same_v<Rows, real_rows>) {
            const Eigen::RowVectorXd real = row.real();
            rows.emplace_back(real.begin(), real.end());
        } else {
            rows.emplace_back(row.begin(), row.end());
        }
    }
    return rows;
}

bool has_rank(const Eigen::VectorXd& ascending, Eigen::Index rank)
{
    return ascending(ascending.size() - rank) > least_level * ascending.maxCoeff();
}

template <typename Rows>
std::vector<Rows> trace(const Rows& samples,
                        const Rows& start,
                        const std::vector<double>& steps,
                        objective kind,
                        double alpha)
{
    matrix centred = from_rows(samples, "samples");
    const matrix first = from_rows(start, "start");
    const Eigen::Index outputs = first.rows();
    require(first.cols() == centred.rows() && outputs <= first.cols(),
            "start must have a column for each row of samples, and no more rows than columns");
    require(alpha >= 0 && alpha <= 1, "alpha must be from 0 (automatic) to 1");
    require(Eigen::VectorXd::Map(steps.data(), static_cast<Eigen::Index>(steps.size())).allFinite(),
            "steps must be finite");

    centred.colwise() -= centred.rowwise().mean().eval();
    const matrix covariance = times_adjoint(centred, centred) / static_cast<double>(centred.cols());
    const auto [levels, axes] = decompose(covariance);
    require(has_rank(levels, outputs), "samples must span a dimension for each row of start");
    const matrix whitening =
        levels.tail(outputs).cwiseSqrt().cwiseInverse().asDiagonal() * axes.bottomRows(outputs);
    const matrix weights = times_adjoint(times(first, covariance), whitening);
    require(has_rank(decompose(times_adjoint(weights, weights)).values, outputs),
            "start must give independent outputs");

    sample_block whitened;
    whitened.assign(times(whitening, centred), std::is_same_v<Rows, real_rows> ? 1 : 2);
    bca_objective climbed(whitened, kind, alpha);
    std::vector<Rows> iterates;
    ascend(climbed, weights * (std::sqrt(static_cast<double>(outputs)) / weights.norm()),
           { static_cast<int>(steps.size()), [&](int iteration) { return steps[iteration]; } },
           [&](const matrix& now, double) {
               iterates.push_back(to_rows<Rows>(times(now, whitening)));
           });
    return iterates;
}

} // namespace

std::vector<real_rows> trace_ascent(const real_rows& samples,
                                    const real_rows& start,
                                    const std::vector<double>& steps,
                                    objective kind,
                                    double alpha)
{
    return trace(samples, start, steps, kind, alpha);
}

std::vector<complex_rows> trace_ascent(const complex_rows& samples,
                                       const complex_rows& start,
                                       const std::vector<double>& steps,
                                       objective kind,
                                       double alpha)
{
    return trace(samples, start, steps, kind, alpha);
}

} // namespace gr::bca
