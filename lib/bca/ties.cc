// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/ties.h"

#include <map>
#include <vector>

namespace gr::bca {
namespace {

// All pairs are compared, so a face with more distinct samples than this keeps its plain mean.
// It is a subgradient too, and by then close to the centre.
constexpr std::size_t most_corners = 128;
// Squared distances this close to the largest equal it, as far as floats can tell.
constexpr float tied_share = 1 - 1e-4F;

std::vector<float> coordinates(const sample_block& block, std::size_t index)
{
    std::vector<float> point(static_cast<std::size_t>(block.rows()) * block.rails);
    for (int m = 0; m < block.rows() * block.rails; ++m) {
        point[m] = block.samples.row(m / block.rails).rail(m % block.rails)[index];
    }
    return point;
}

//! Those of a face's samples that end one of its diameters, each once.
std::vector<std::size_t> diameter_ends(const sample_block& block, std::vector<std::size_t> face)
{
    std::map<std::vector<float>, std::size_t> corners;
    for (const std::size_t n : face) {
        corners.emplace(coordinates(block, n), n);
        if (corners.size() > most_corners) {
            return face;
        }
    }
    face.clear();
    Eigen::MatrixXf points(block.rows() * block.rails, corners.size());
    Eigen::Index column = 0;
    for (const auto& [point, n] : corners) {
        points.col(column++) = Eigen::VectorXf::Map(point.data(), points.rows());
        face.push_back(n);
    }
    Eigen::VectorXf farthest(points.cols());
    for (Eigen::Index k = 0; k < points.cols(); ++k) {
        farthest(k) = (points.colwise() - points.col(k)).colwise().squaredNorm().maxCoeff();
    }
    const float diameter = tied_share * farthest.maxCoeff();
    std::vector<std::size_t> ends;
    for (Eigen::Index k = 0; k < points.cols(); ++k) {
        if (farthest(k) >= diameter) {
            ends.push_back(face[k]);
        }
    }
    return ends;
}

} // namespace

void centre_ties(const sample_block& block, float* score)
{
    for (const float side : { 1.0F, -1.0F }) {
        std::vector<std::size_t> face;
        double total = 0;
        for (std::size_t n = 0; n < block.length(); ++n) {
            if (side * score[n] > 0) {
                face.push_back(n);
                total += score[n];
                score[n] = 0;
            }
        }
        if (face.size() > 1) {
            face = diameter_ends(block, std::move(face));
        }
        for (const std::size_t n : face) {
            score[n] = static_cast<float>(total / static_cast<double>(face.size()));
        }
    }
}

} // namespace gr::bca
