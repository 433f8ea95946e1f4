// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Kernels that measure the range of one rail, and mark the samples that set it.

#include <cstddef>

namespace gr::bca::kernels {

struct extremes {
    float lowest;
    float highest;
};

//! The rail's extremes, and zero among them: rails are centred, and their padding is zero.
extremes find_extremes(const float* rail, std::size_t padded);

//! Two faces of the bounding box: the samples at least `reach` from `centre`, on either side.
struct faces {
    float centre;
    float reach;
};

struct face_sums {
    double upper_count;
    double upper_sum;
    double lower_count;
    double lower_sum;
    double band_count; //!< samples whose distance from the centre is within `band` of the reach
};

face_sums sum_faces(const float* rail, std::size_t padded, faces where, float band);

//! How many samples are on either face.
double count_faces(const float* rail, std::size_t padded, faces where);

struct face_score {
    float upper; //!< added on the upper face
    float lower; //!< added on the lower face
    float keep;  //!< multiplies what `score` held before
};

struct score_sums {
    double sum;
    double energy;
};

//! score = keep * score + (upper, lower or 0). Returns the sums of the result and of its square.
score_sums
score_faces(const float* rail, std::size_t padded, faces where, face_score amounts, float* score);

//! How far a rail reaches to either side of zero, as power means.
struct soft_reach {
    double upper;
    double lower;
};

/*!
 * A smooth range: upper = (the sum of x^k over x > 0, over `count`)^(1/k), with k = 2^octaves,
 * and likewise lower. score[n] = count * d(upper + lower) / dx[n].
 */
soft_reach
score_softly(const float* rail, std::size_t padded, double count, int octaves, float* score);

} // namespace gr::bca::kernels
