// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/assignment.h"

#include <cmath>

namespace gr::bca {

// The Hungarian method: each row in turn takes the cheapest chain of displacements, found as a
// shortest path over costs that the potentials keep from going negative.
std::vector<int> best_assignment(const Eigen::MatrixXd& scores)
{
    constexpr int nobody = -1;
    const int size = static_cast<int>(scores.rows());
    const int doorway = size; // a column from which each new row sets out
    Eigen::VectorXd row_potential = Eigen::VectorXd::Zero(size);
    Eigen::VectorXd column_potential = Eigen::VectorXd::Zero(size + 1);
    std::vector<int> holder(size + 1, nobody);
    for (int row = 0; row < size; ++row) {
        holder[doorway] = row;
        std::vector<double> distance(size + 1, HUGE_VAL);
        std::vector<int> reached_from(size + 1, doorway);
        std::vector<bool> visited(size + 1, false);
        int column = doorway;
        while (holder[column] != nobody) {
            visited[column] = true;
            const int mover = holder[column];
            int nearest = nobody;
            for (int j = 0; j < size; ++j) {
                const double cost = -scores(mover, j) - row_potential(mover) - column_potential(j);
                if (!visited[j] && cost < distance[j]) {
                    distance[j] = cost;
                    reached_from[j] = column;
                }
                if (!visited[j] && (nearest == nobody || distance[j] < distance[nearest])) {
                    nearest = j;
                }
            }
            const double slack = distance[nearest];
            for (int j = 0; j <= size; ++j) {
                if (visited[j]) {
                    row_potential(holder[j]) += slack;
                    column_potential(j) -= slack;
                } else {
                    distance[j] -= slack;
                }
            }
            column = nearest;
        }
        for (; column != doorway; column = reached_from[column]) {
            holder[column] = holder[reached_from[column]];
        }
    }
    std::vector<int> columns(size);
    for (int j = 0; j < size; ++j) {
        columns[holder[j]] = j;
    }
    return columns;
}

} // namespace gr::bca
