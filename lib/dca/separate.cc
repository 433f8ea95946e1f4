// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/separate.h"

#include "dca/geometry.h"
#include "dca/precision.h"
#include "dca/shortlist.h"
#include "dca/starts.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::dca {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

//! The paper's number of attempts.
constexpr int restarts = 20;
//! Each round can free a source from one more other that it was mixed with.
constexpr int rival_rounds = 3;
//! How far a restart strays from orthogonal to the sources found, as dependent sources do.
constexpr double restart_scatter = 0.7;
//! The cosine of the largest turn (14 degrees) after which a row still counts as the same source.
constexpr double same_source = 0.97;

//! Searches away from the contrast's Gaussian value, which is where independent sources lie.
component
search_outward(const contrast_function& contrast, const MatrixXd& whitened, const VectorXd& start)
{
    const bool above =
        contrast_value(contrast, whitened.transpose() * start) > gaussian_value(contrast);
    return find_extremum(contrast, whitened, start, above ? extremum::MAXIMUM : extremum::MINIMUM);
}

//! Looks for both kinds of extremum away from the best sources so far, trusting fewer each time.
void search_from_random_starts(const MatrixXd& whitened,
                               const contrast_function& contrast,
                               std::mt19937& engine,
                               shortlist& found)
{
    const Index size = whitened.rows();
    for (int attempt = 0; attempt < restarts; ++attempt) {
        const MatrixXd best = found.directions();
        const Index most = std::min(best.cols(), size - 1);
        const MatrixXd open = complement(best.leftCols(most - attempt % (most + 1)));
        VectorXd start = open * random_direction(open.cols(), engine);
        start += restart_scatter * random_direction(size, engine);
        for (const extremum kind : { extremum::MAXIMUM, extremum::MINIMUM })
            found.offer(find_extremum(contrast, whitened, start, kind));
    }
}

//! Challenges each source with the peaks between it and the better ones.
void search_for_rivals(const MatrixXd& whitened,
                       const contrast_function& contrast,
                       shortlist& found)
{
    const MatrixXd best = found.directions();
    const MatrixXd open = complement(best);
    MatrixXd all(best.rows(), best.rows());
    all << best, open;
    for (Index k = 1; k < all.cols(); ++k) {
        for (const VectorXd& start :
             rival_starts(whitened, all.leftCols(std::min(k, best.cols())), all.col(k))) {
            if (found.stands_out(start))
                found.offer(search_outward(contrast, whitened, start));
        }
    }
}

//! Adds orthogonal directions for the dimensions in which no source stood out.
std::vector<component> complete(const MatrixXd& whitened,
                                const contrast_function& contrast,
                                std::mt19937& engine,
                                const shortlist& found)
{
    std::vector<component> components = pool_errors(whitened, contrast, found.components());
    const MatrixXd open = complement(found.directions());
    if (open.cols() == 0)
        return components;
    const MatrixXd rest = open * orthogonal_starts(open.transpose() * whitened, engine);
    for (const auto& direction : rest.colwise())
        components.push_back(
            { direction, contrast_value(contrast, whitened.transpose() * direction) });
    return components;
}

} // namespace

MatrixXd separation::rows() const
{
    const auto size = static_cast<Index>(components.size());
    MatrixXd matrix(size, size);
    for (Index k = 0; k < size; ++k)
        matrix.row(k) = components[k].direction;
    return matrix;
}

separation separate(const MatrixXd& whitened, const contrast_function& contrast)
{
    std::mt19937 engine; // its default seed makes the result repeatable
    shortlist found(whitened);
    const MatrixXd starts = orthogonal_starts(whitened, engine);
    for (const auto& start : starts.colwise())
        found.offer(search_outward(contrast, whitened, start));
    search_from_random_starts(whitened, contrast, engine, found);
    for (int round = 0; round < rival_rounds; ++round) {
        const MatrixXd before = found.directions();
        search_for_rivals(whitened, contrast, found);
        const MatrixXd after = found.directions();
        if (after.cols() == before.cols() && after == before)
            break;
    }
    return { complete(whitened, contrast, engine, found) };
}

separation update(const MatrixXd& whitened, const contrast_function& contrast, const MatrixXd& rows)
{
    std::mt19937 engine;
    shortlist found(whitened);
    for (const auto& row : rows.rowwise()) {
        if (!std::isnormal(row.norm()))
            continue;
        const VectorXd start = row.normalized();
        const component moved = search_outward(contrast, whitened, start);
        if (moved.direction.dot(start) > same_source)
            found.offer(moved);
    }
    return { complete(whitened, contrast, engine, found) };
}

} // namespace gr::bca::dca
