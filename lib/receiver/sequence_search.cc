// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/sequence_search.h"

#include <algorithm>

namespace gr::bca {
namespace {

constexpr std::size_t most_survivors = 24;
// In nats: a path that is less likely than the best by 10^-10 does not catch up.
constexpr double hopeless = 23;

//! A path holds few changes, so it is a list of those.
struct change {
    int earlier; //!< the path's change before this one; -1 if there is none
    Index symbol;
    complex step;
};

struct path {
    double cost;
    int last; //!< its latest change; -1 if there is none
    complex step;

    bool operator<(const path& other) const { return cost < other.cost; }
};

//! To the points around the decided one. A strong user's error moves a weak one's by several.
std::vector<complex> steps_from(const decided_symbol& symbol)
{
    const double furthest = 3.2 * symbol.points->least_distance();
    std::vector<complex> steps;
    for (const sample point : symbol.points->points()) {
        if (std::norm(point - symbol.value) < furthest * furthest) {
            steps.emplace_back(point - symbol.value);
        }
    }
    return steps;
}

} // namespace

std::vector<alternative> search_sequence(const waveforms& responses,
                                         const waveform& residual,
                                         const std::vector<decided_symbol>& symbols,
                                         double penalty)
{
    // With the penalised Gram matrix L L^H, the cost is |L^H changes - target|^2. Its last term
    // depends on the last symbol alone, and each before it on one more.
    const Index count = responses.cols();
    matrix lower = gram(responses).conjugate();
    Eigen::VectorXd penalties(count);
    for (Index k = 0; k < count; ++k) {
        const double distance = symbols[k].points->least_distance();
        penalties(k) = 1e-5 * lower(k, k).real() + penalty / (distance * distance);
    }
    lower.diagonal() += penalties;
    factorise(lower);
    column_vector target = cross_sum(responses, signal_set(waveform_view(residual))).conjugate();
    for (Index k = 0; k < count; ++k) {
        target(k) /= lower(k, k).real();
        target.tail(count - k - 1) -= target(k) * lower.col(k).tail(count - k - 1);
    }

    std::vector<change> changes;
    std::vector<path> survivors{ { 0, -1, 0 } };
    std::vector<path> longer;
    for (Index k = count; k-- > 0;) {
        const std::vector<complex> steps = steps_from(symbols[k]);
        longer.clear();
        for (const path& one : survivors) {
            complex miss = -target(k);
            for (int at = one.last; at >= 0; at = changes[at].earlier) {
                miss += std::conj(lower(changes[at].symbol, k)) * changes[at].step;
            }
            for (const complex step : steps) {
                longer.push_back(
                    { one.cost + std::norm(miss + lower(k, k).real() * step), one.last, step });
            }
        }
        const double limit = std::min_element(longer.begin(), longer.end())->cost + hopeless;
        if (!std::isfinite(limit)) {
            return { { column_vector::Zero(count), 0 } };
        }
        auto end = std::partition(longer.begin(), longer.end(),
                                  [&](const path& one) { return one.cost <= limit; });
        if (static_cast<std::size_t>(end - longer.begin()) > most_survivors) {
            std::nth_element(longer.begin(), longer.begin() + most_survivors, end);
            end = longer.begin() + most_survivors;
        }
        survivors.assign(longer.begin(), end);
        for (path& one : survivors) {
            if (one.step != 0.0) {
                changes.push_back({ one.last, k, one.step });
                one.last = static_cast<int>(changes.size()) - 1;
            }
        }
    }
    std::sort(survivors.begin(), survivors.end());
    std::vector<alternative> found;
    for (const path& one : survivors) {
        column_vector steps = column_vector::Zero(count);
        for (int at = one.last; at >= 0; at = changes[at].earlier) {
            steps(changes[at].symbol) = changes[at].step;
        }
        const double gain = target.squaredNorm() - one.cost + penalties.dot(steps.cwiseAbs2());
        found.push_back({ std::move(steps), gain });
    }
    return found;
}

} // namespace gr::bca
