// SPDX-License-Identifier: GPL-3.0-or-later
#include "support/scoring.h"

#include <Eigen/Cholesky>

#include <algorithm>

namespace gr::bca::test {
namespace {

using complex = std::complex<double>;

//! Lets a fit through dead or repeated regressors, far below any noise that a test sets.
constexpr double relative_loading = 1e-13;

double ratio_db(double wanted, double rest)
{
    if (!(wanted > 0))
        return -score_limit_db;
    return std::clamp(10 * std::log10(wanted / rest), -score_limit_db, score_limit_db);
}

//! The power of the target that the regressors' columns explain, over the power that they leave.
double explained_db(const Eigen::MatrixXcd& regressors, const stream_view& target)
{
    const Eigen::VectorXcd wanted = target.transpose().cast<complex>();
    Eigen::MatrixXcd gram = regressors.adjoint() * regressors;
    gram.diagonal().array() += relative_loading * gram.trace();
    const Eigen::VectorXcd fit = regressors * gram.llt().solve(regressors.adjoint() * wanted);
    return ratio_db(fit.squaredNorm(), (wanted - fit).squaredNorm());
}

//! A column for each row at each of `lags` lags, over the samples that all of them cover.
Eigen::MatrixXcd lagged(const streams_view& rows, int lags)
{
    const Eigen::Index length = rows.cols() - lags + 1;
    Eigen::MatrixXcd columns(length, rows.rows() * lags);
    for (int lag = 0; lag < lags; ++lag)
        columns.middleCols(lag * rows.rows(), rows.rows()) =
            rows.middleCols(lag, length).transpose().cast<complex>();
    return columns;
}

} // namespace

double true_sinr_db(const stream_view& output, const stream_view& source)
{
    return filtered_sinr_db(output, source, 0, 0);
}

double
filtered_sinr_db(const stream_view& output, const stream_view& source, int first_lag, int last_lag)
{
    const Eigen::Index start = std::max(last_lag, 0);
    const Eigen::Index length = output.size() + std::min(first_lag, 0) - start;
    const int lags = last_lag - first_lag + 1;
    return explained_db(lagged(source.segment(start - last_lag, length + lags - 1), lags),
                        output.segment(start, length));
}

match best_match(const streams_view& outputs, const stream_view& source, int max_delay)
{
    match best;
    for (int port = 0; port < outputs.rows(); ++port)
        for (int delay = 0; delay <= max_delay; ++delay) {
            const double sinr_db = filtered_sinr_db(outputs.row(port), source, delay, delay);
            if (sinr_db > best.sinr_db)
                best = { port, delay, sinr_db };
        }
    return best;
}

double oracle_sinr_db(const recording& scene, int source)
{
    Eigen::MatrixXcd others = scene.channel;
    others.col(source).setZero();
    Eigen::MatrixXcd rest = others * others.adjoint();
    rest.diagonal().array() += scene.noise_power;
    const Eigen::VectorXcd gains = scene.channel.col(source);
    return ratio_db(gains.dot(rest.llt().solve(gains)).real(), 1);
}

double trained_sinr_db(const streams_view& antennas, const stream_view& source, int taps, int delay)
{
    const Eigen::Index start = std::max(taps - 1, delay);
    const Eigen::Index length = antennas.cols() - start;
    return explained_db(lagged(antennas.rightCols(length + taps - 1), taps),
                        source.segment(start - delay, length));
}

} // namespace gr::bca::test
