// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/triangular.h"

#include "fixture.h"

namespace gr::bca::kernels {
namespace {

TEST_P(kernel, factorise_and_substitute_recover_a_known_factor_and_solution)
{
    for (const std::ptrdiff_t size : { 1, 2, 3, 5, 16, 17, 41 }) {
        series lower = random_series(size * size);
        const auto entry = [&](std::ptrdiff_t i, std::ptrdiff_t j) {
            return i > j ? lower[j * size + i] : i == j ? complex(8) : complex();
        };
        const series solution = random_series(size);
        series factor(size * size);
        series forward(size);
        series backward(size);
        for (std::ptrdiff_t i = 0; i < size; ++i) {
            for (std::ptrdiff_t j = 0; j < size; ++j) {
                forward[i] += entry(i, j) * solution[j];
                backward[i] += entry(j, i) * solution[j];
                for (std::ptrdiff_t k = 0; k < size; ++k) {
                    factor[j * size + i] += entry(i, k) * std::conj(entry(j, k));
                }
            }
        }
        factorise(factor.data(), size);
        substitute({ factor.data(), size }, false, forward.data(), size);
        substitute({ factor.data(), size }, true, backward.data(), size);
        for (std::ptrdiff_t i = 0; i < size; ++i) {
            ASSERT_LT(std::abs(factor[i] - entry(i, 0)), 1e-10) << size;
            ASSERT_LT(std::abs(forward[i] - solution[i]) + std::abs(backward[i] - solution[i]),
                      1e-9)
                << size;
        }
    }
}

} // namespace
} // namespace gr::bca::kernels
