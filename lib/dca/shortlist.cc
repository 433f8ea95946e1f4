// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/shortlist.h"

#include "dca/evidence.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::bca::dca {
namespace {

//! Deviations above noise. Low, because a doubtful extremum still beats an orthogonal guess.
constexpr double least_significance = 1;
//! The violation that halves an extremum's score. Real sources obey the law only roughly.
constexpr double tolerated_violation = 0.006;
//! A source that breaks the law, like a tone beside its harmonic, still beats a near-Gaussian
//! mixture.
constexpr double greatest_discount = 6;
//! The sine of the least angle between a source and the span of the others: correlation 0.97.
constexpr double least_novelty = 0.25;
//! The cosine of the angle (a quarter of a degree) within which two searches found the same thing.
constexpr double same_extremum = 0.99999;
//! Radians. Where the law holds only roughly, the extremum lies some degrees beside the direction
//! that obeys it best, and earns that direction's score.
constexpr std::array trial_turns{ -0.2, -0.15, -0.1, -0.05, 0.05, 0.1, 0.15, 0.2 };

double discount(const violation& found)
{
    return std::min(1 + std::pow(found.power / tolerated_violation, 2), greatest_discount);
}

} // namespace

double shortlist::non_gaussianity(const Eigen::VectorXd& direction) const
{
    return contrast_value({ contrast::NON_GAUSSIANITY }, d_whitened.transpose() * direction);
}

bool shortlist::stands_out(const Eigen::VectorXd& direction) const
{
    const auto samples = static_cast<double>(d_whitened.cols());
    return significance(non_gaussianity(direction), samples, d_whitened.rows()) >
           least_significance;
}

double shortlist::score(const Eigen::VectorXd& direction) const
{
    const violation here = law_violation(d_whitened, direction);
    double best = non_gaussianity(direction) / discount(here);
    if (here.power == 0)
        return best;
    for (const double turn : trial_turns) {
        const Eigen::VectorXd beside = (direction + turn * here.axis).normalized();
        best =
            std::max(best, non_gaussianity(beside) / discount(law_violation(d_whitened, beside)));
    }
    return best;
}

void shortlist::offer(const component& found)
{
    const bool known = std::any_of(d_by_score.begin(), d_by_score.end(), [&](const auto& entry) {
        return std::abs(entry.second.direction.dot(found.direction)) > same_extremum;
    });
    if (!known && found.kind != extremum::NONE && stands_out(found.direction))
        d_by_score.emplace(score(found.direction), found);
}

std::vector<component> shortlist::components() const
{
    std::vector<component> chosen;
    Eigen::MatrixXd unexplained = Eigen::MatrixXd::Identity(d_whitened.rows(), d_whitened.rows());
    for (const auto& entry : d_by_score) {
        const component& candidate = entry.second;
        const Eigen::VectorXd novelty = unexplained * candidate.direction;
        if (novelty.norm() < least_novelty)
            continue;
        unexplained -= novelty * novelty.transpose() / novelty.squaredNorm();
        chosen.push_back(candidate);
    }
    return chosen;
}

Eigen::MatrixXd shortlist::directions() const
{
    const std::vector<component> chosen = components();
    Eigen::MatrixXd columns(d_whitened.rows(), chosen.size());
    for (Eigen::Index k = 0; k < columns.cols(); ++k)
        columns.col(k) = chosen[k].direction;
    return columns;
}

} // namespace gr::bca::dca
