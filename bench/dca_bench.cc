// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/reference.h"
#include "dca/separate.h"

#include <benchmark/benchmark.h>

#include <chrono>
#include <random>

namespace gr::bca::dca {
namespace {

//! The sample size of Caiafa's Fig. 4.
constexpr int paper_samples = 8000;

//! Independent and of unit variance, so white but for sampling error.
Eigen::MatrixXd uniform_sources(Eigen::Index rows, Eigen::Index samples)
{
    std::mt19937 engine;
    std::uniform_real_distribution<> uniform(-std::sqrt(3), std::sqrt(3));
    return Eigen::MatrixXd::NullaryExpr(rows, samples, [&] { return uniform(engine); });
}

template <typename Work>
double seconds(Work work)
{
    const auto start = std::chrono::steady_clock::now();
    benchmark::DoNotOptimize(work());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

//! Times the binned estimator. `speedup` is the paper's quadratic formula over it, in this run.
void dca_speedup(benchmark::State& state, contrast kind)
{
    const Eigen::VectorXd output = uniform_sources(1, paper_samples).transpose();
    const double exact = seconds([&] { return exact_contrast_value({ kind }, output); });
    double binned = 0;
    for ([[maybe_unused]] auto iteration : state)
        binned += seconds([&] { return contrast_value({ kind }, output); });
    state.counters["speedup"] = exact * static_cast<double>(state.iterations()) / binned;
}

//! Arguments: sources, samples.
void dca_separate(benchmark::State& state, bool warm)
{
    const Eigen::MatrixXd data = uniform_sources(state.range(0), state.range(1));
    const Eigen::MatrixXd start = warm ? separate(data, {}).rows() : Eigen::MatrixXd();
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(warm ? update(data, {}, start) : separate(data, {}));
    state.SetItemsProcessed(state.iterations() * data.cols());
}

void sizes(benchmark::internal::Benchmark* run)
{
    run->ArgsProduct({ { 2, 4, 16 }, { 2048, 32768 } })->Unit(benchmark::kMillisecond);
    run->MinTime(0.1);
}

BENCHMARK_CAPTURE(dca_speedup, non_gaussianity, contrast::NON_GAUSSIANITY);
BENCHMARK_CAPTURE(dca_speedup, entropy, contrast::ENTROPY);
BENCHMARK_CAPTURE(dca_separate, cold, false)->Apply(sizes);
BENCHMARK_CAPTURE(dca_separate, warm, true)->Apply(sizes);

} // namespace
} // namespace gr::bca::dca
