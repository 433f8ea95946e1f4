// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/sequence_search.h"
#include "support/seed.h"

#include <gtest/gtest.h>

#include <random>

namespace gr::bca::test {
namespace {

TEST(sequence_search, undoes_wrong_decisions_among_more_symbols_than_samples)
{
    constexpr Index samples = 20;
    constexpr Index count = 24;
    std::mt19937_64 random(seed());
    std::normal_distribution<float> gaussian;
    const auto noise = [&] {
        return sample{ gaussian(random), gaussian(random) } / std::sqrt(2.0F);
    };
    const waveforms responses = 10 * waveforms::NullaryExpr(samples, count, noise);
    waveform residual = waveform::NullaryExpr(samples, noise);
    std::vector<decided_symbol> decided;
    column_vector errors = column_vector::Zero(count);
    for (Index k = 0; k < count; ++k) {
        const sample sent = qpsk().points()[random() % 4];
        decided.push_back({ &qpsk(), k % 6 == 0 ? sent * sample(0, 1) : sent });
        errors(k) = sent - decided.back().value;
        residual += sample(errors(k)) * responses.col(k);
    }
    const alternative best = search_sequence(responses, residual, decided, 4).front();
    EXPECT_LT((best.changes - errors).norm(), 1e-5);
    const waveform left = residual - combine(errors.transpose(), responses);
    EXPECT_NEAR(best.gain, energy(residual) - energy(left), 1e-4 * best.gain);
}

} // namespace
} // namespace gr::bca::test
