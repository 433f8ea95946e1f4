// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "support/recording.h"

namespace gr::bca::test {

//! A row of `streams`, or a segment of one.
using stream_view = Eigen::Ref<const Eigen::RowVectorXcf>;
//! All of `streams`, or some of its columns.
using streams_view = Eigen::Ref<const streams>;

//! Scores are kept within this, so that silence and perfection stay finite.
inline constexpr double score_limit_db = 150;

//! The power of the source in the output, at the one complex gain that fits best, over the rest.
double true_sinr_db(const stream_view& output, const stream_view& source);

//! The same where the source may pass through any filter with lags from first_lag to last_lag.
double
filtered_sinr_db(const stream_view& output, const stream_view& source, int first_lag, int last_lag);

struct match {
    int port = 0;
    int delay = 0; //!< by which that port lags the source
    double sinr_db = -score_limit_db;
};

//! The output that carries this source best, at any delay up to max_delay.
match best_match(const streams_view& outputs, const stream_view& source, int max_delay = 0);

//! What the MMSE receiver reaches that knows the channel; for independent sources without echoes.
double oracle_sinr_db(const recording& scene, int source);

/*!
 * \brief What the least-squares receiver reaches that knows the source; for any scene.
 *
 * It has `taps` weights on each antenna and aims at the source `delay` samples late. It is scored
 * on the samples that trained it, so give it many more samples than weights.
 */
double trained_sinr_db(const streams_view& antennas,
                       const stream_view& source,
                       int taps = 1,
                       int delay = 0);

} // namespace gr::bca::test
