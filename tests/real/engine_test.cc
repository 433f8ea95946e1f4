// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/algebra.h"
#include "real/engine.h"
#include "support/recording.h"
#include "support/seed.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using real_streams = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr Index length = 2048;

MatrixXd gaussian(Index rows, Index count, unsigned stream)
{
    const auto mixed = static_cast<unsigned>(100000 * seed() + stream);
    return random_matrix(static_cast<int>(rows), static_cast<int>(count), 1, mixed).real();
}

//! From 0 to 1, so not centred.
MatrixXd flatten(const MatrixXd& normal)
{
    return normal.unaryExpr([](double x) { return std::erfc(x * M_SQRT1_2) / 2; });
}

MatrixXd uniform(Index rows, Index count, unsigned stream)
{
    return flatten(gaussian(rows, count, stream));
}

MatrixXd binary(Index rows, Index count, unsigned stream)
{
    return gaussian(rows, count, stream).cwiseSign();
}

//! Equally spaced and equally likely levels, at unit power.
MatrixXd symbols_of(int levels, Index rows, Index count, unsigned stream)
{
    return ((levels * uniform(rows, count, stream).array()).floor() - (levels - 1) / 2.0) /
           std::sqrt((levels * levels - 1) / 12.0);
}

//! Mixtures through a channel whose columns are well apart, in noise of this deviation.
MatrixXd mix(const MatrixXd& sources, Index inputs, double noise, unsigned stream = 1)
{
    matrix channel = gaussian(sources.rows(), inputs, stream + 50000).cast<complex>();
    orthonormalise_rows(channel);
    // Skews the columns by about 12 degrees.
    const MatrixXd skew = MatrixXd::Identity(sources.rows(), sources.rows()).array() * 0.9 + 0.1;
    return channel.real().transpose() * skew * sources +
           noise * gaussian(inputs, sources.cols(), stream + 60000);
}

//! One output in one block, against the source that it holds most of.
struct verdict {
    Index source = 0;
    double gain = 0; //!< of that source
    double sinr_db = 0;
};

struct run {
    run(const MatrixXd& heard, int outputs, method how, bool refine = true, int block = length)
        : streams(outputs, heard.cols())
    {
        separator_settings settings;
        settings.num_inputs = static_cast<int>(heard.rows());
        settings.num_outputs = outputs;
        settings.block_length = block;
        settings.method = how;
        settings.refine = refine;
        real::engine core(settings);
        const real_streams inputs = heard.cast<float>();
        for (Index at = 0; at < heard.cols(); at += block) {
            reports.push_back(core.process(row_pointers(inputs, at).data(),
                                           row_pointers(streams, at).data(), heard.cols() - at));
        }
    }

    verdict judge(const MatrixXd& sources, std::size_t block, int port) const
    {
        const Index begin = static_cast<Index>(block * reports[0].length);
        const auto count = static_cast<Index>(reports[block].length);
        MatrixXd truth = sources.middleCols(begin, count);
        truth.colwise() -= truth.rowwise().mean().eval();
        Eigen::VectorXd output = streams.row(port).segment(begin, count).cast<double>();
        output.array() -= output.mean();
        const Eigen::VectorXd held = truth.rowwise().normalized() * output;
        verdict result;
        const double wanted = held.cwiseAbs2().maxCoeff(&result.source);
        result.gain = held(result.source) / truth.row(result.source).norm();
        result.sinr_db = 10 * std::log10(wanted / std::abs(output.squaredNorm() - wanted));
        return result;
    }

    //! Every port holds one source at one gain from block `first` on, under a modest tag.
    void expect_steady(const MatrixXd& sources, double least_db, std::size_t first = 0) const
    {
        for (int port = 0; port < sources.rows(); ++port) {
            const verdict start = judge(sources, first, port);
            for (std::size_t block = first; block < reports.size(); ++block) {
                SCOPED_TRACE(testing::Message() << "port " << port << ", block " << block);
                const verdict now = judge(sources, block, port);
                const port_report& report = reports[block].ports[port];
                EXPECT_EQ(now.source, start.source);
                EXPECT_NEAR(now.gain / start.gain, 1, 0.15);
                EXPECT_GT(now.sinr_db, least_db);
                EXPECT_LT(report.sinr_db, now.sinr_db + 1);
                EXPECT_TRUE(report.locked);
                EXPECT_TRUE(block == first || !report.new_source);
            }
        }
    }

    //! The ports in use that claim more than they hold, or lock on an even mixture.
    int boasts(const MatrixXd& sources) const
    {
        int count = 0;
        for (int port = 0; port < streams.rows(); ++port) {
            if (!streams.row(port).isZero(0)) {
                const double true_db = judge(sources, 0, port).sinr_db;
                const port_report& report = reports[0].ports[port];
                count += report.sinr_db > true_db + 2 || (report.locked && true_db < 5) ? 1 : 0;
            }
        }
        return count;
    }

    void expect_modest(const MatrixXd& sources) const { EXPECT_EQ(boasts(sources), 0); }

    int locks() const
    {
        int count = 0;
        for (const block_report& report : reports) {
            for (const port_report& port : report.ports) {
                count += port.locked ? 1 : 0;
            }
        }
        return count;
    }

    real_streams streams;
    std::vector<block_report> reports;
};

//! Two inputs and two ports, a block at a time.
struct stepper {
    explicit stepper(method how) : core({ 2, 2, length, how }), outputs(2, length) {}

    block_report feed(const MatrixXd& heard)
    {
        const real_streams inputs = heard.cast<float>();
        return core.process(row_pointers(inputs).data(), row_pointers(outputs).data(), length);
    }

    real::engine core;
    real_streams outputs;
};

class real_samples : public testing::TestWithParam<method>
{
};

TEST_P(real_samples, keep_port_sign_and_gain_to_the_last_sample)
{
    const MatrixXd sources = uniform(3, 10 * length + 50, 1);
    const run result(mix(sources, 4, 0.003), 3, GetParam());
    result.expect_steady(sources, 19);
    EXPECT_NEAR(result.streams.cwiseAbs2().mean(), 1, 0.03);
    EXPECT_NEAR(result.streams.mean(), 0, 0.02);
}

TEST_P(real_samples, symbols_get_a_tag_near_the_truth_and_spare_ports_idle)
{
    const MatrixXd sources = binary(2, 4 * length, 2);
    const run result(mix(sources, 5, 0.05), 4, GetParam());
    result.expect_steady(sources, 24);
    for (const block_report& report : result.reports) {
        // The truth is 26 dB. Faces read up to 4 dB low, and scatter by 1 dB.
        EXPECT_GT(report.ports[0].sinr_db, 18);
        EXPECT_EQ(report.num_sources, 2);
    }
    EXPECT_TRUE(result.streams.bottomRows(2).isZero(0));
}

TEST_P(real_samples, one_spare_input_makes_no_source)
{
    const run result(mix(uniform(2, 3 * length, 16), 3, 0.003), 3, GetParam());
    for (const block_report& report : result.reports) {
        EXPECT_EQ(report.num_sources, 2);
    }
}

TEST_P(real_samples, a_gaussian_source_keeps_its_port)
{
    MatrixXd sources = binary(3, length, 17);
    sources.row(2) = gaussian(1, length, 18);
    EXPECT_EQ(run(mix(sources, 3, 0.01), 3, GetParam()).reports[0].num_sources, 3);
}

TEST_P(real_samples, a_faint_gaussian_texture_keeps_its_port)
{
    MatrixXd sources = binary(3, length, 20);
    const MatrixXd noise = gaussian(1, length + 1, 21) / 30;
    sources.row(2) = noise.leftCols(length) + noise.rightCols(length);
    EXPECT_EQ(run(mix(sources, 3, 0), 3, GetParam()).reports[0].num_sources, 3);
}

TEST_P(real_samples, recover_at_once_from_a_jump_of_the_channel)
{
    const MatrixXd sources = binary(3, 8 * length, 3);
    MatrixXd heard = mix(sources, 3, 0.02, 1);
    heard.rightCols(4 * length) = 10 * mix(sources, 3, 0.02, 2).rightCols(4 * length);
    const run result(heard, 3, GetParam());
    result.expect_steady(sources, 28, 4);
    EXPECT_NEAR(result.streams.rightCols(4 * length).cwiseAbs2().mean(), 1, 0.03);
}

TEST_P(real_samples, a_newcomer_displaces_nobody)
{
    MatrixXd sources = binary(2, 6 * length, 4);
    sources.row(1) *= 3;
    sources.row(1).head(3 * length).setZero();
    const run result(mix(sources, 4, 0.02), 2, GetParam());
    result.expect_steady(sources.topRows(1), 28);
    result.expect_steady(sources, 28, 3);
}

TEST_P(real_samples, glitches_and_bad_samples_stay_out_of_the_weights)
{
    const MatrixXd sources = binary(2, 3 * length, 5);
    MatrixXd heard = mix(sources, 2, 0.02);
    heard(0, 100) = 1e6;
    heard(1, 200) = NAN;
    heard(1, 300) = -INFINITY;
    const run result(heard, 2, GetParam());
    EXPECT_TRUE(result.streams.allFinite());
    EXPECT_GT(result.reports[0].ports[0].sinr_db, 25);
    result.expect_steady(sources, 28, 1);
}

TEST_P(real_samples, noise_never_locks)
{
    for (const double pole : { 0.0, 0.9, 0.999 }) {
        for (const Index inputs : { 1, 2, 4 }) {
            MatrixXd noise = gaussian(inputs, 3 * length, 6);
            for (Index n = 1; n < noise.cols(); ++n) {
                noise.col(n) += pole * noise.col(n - 1);
            }
            for (const block_report& report :
                 run(noise, static_cast<int>(inputs), GetParam()).reports) {
                for (const port_report& port : report.ports) {
                    EXPECT_FALSE(port.locked) << pole << " " << inputs;
                    EXPECT_LT(port.sinr_db, 0) << pole << " " << inputs;
                }
            }
        }
    }
}

TEST_P(real_samples, a_tail_of_noise_is_not_locked)
{
    MatrixXd heard = mix(binary(2, length + 100, 7), 3, 0.02);
    heard.rightCols(100) = gaussian(3, 100, 8);
    EXPECT_FALSE(run(heard, 2, GetParam()).reports.back().ports[0].locked);
}

TEST_P(real_samples, symbols_from_one_direction_do_not_pass_for_one_source)
{
    unsigned stream = 30;
    for (const int levels : { 2, 3, 4 }) {
        for (const double ratio : { 0.1, 0.3, 0.46, 0.54, 0.67, 0.9, 1.0 }) {
            for (const Index inputs : { 1, 3 }) {
                SCOPED_TRACE(testing::Message() << levels << " levels, ratio " << ratio);
                const MatrixXd sources = symbols_of(levels, 2, length, ++stream);
                const MatrixXd sum = sources.row(0) + ratio * sources.row(1);
                run(mix(sum, inputs, 0.005, stream), 1, GetParam()).expect_modest(sources);
            }
        }
    }
}

TEST_P(real_samples, more_symbol_streams_than_inputs_get_modest_tags)
{
    int boasts = 0;
    for (unsigned stream = 0; stream < 24; ++stream) {
        const int inputs = 2 + static_cast<int>(stream / 12);
        const MatrixXd sources =
            symbols_of(stream % 2 == 0 ? 2 : 4, inputs + 1, length, stream + 200);
        const MatrixXd heard = gaussian(inputs, inputs + 1, stream + 300) * sources +
                               0.01 * gaussian(inputs, length, stream + 400);
        boasts += run(heard, inputs, GetParam()).boasts(sources);
    }
    // One output in 200 is a sum that imitates a constellation: 4 in 60 come once in 4000 runs.
    EXPECT_LE(boasts, 3);
}

TEST_P(real_samples, a_perfect_imitation_of_four_levels_shows_in_the_other_input)
{
    const MatrixXd sources = binary(3, length, 22);
    const MatrixXd channel{ { 1, 0.5, 0 }, { -0.5, 1, 0.7 } };
    run(channel * sources + 0.01 * gaussian(2, length, 23), 2, GetParam()).expect_modest(sources);
}

TEST_P(real_samples, rounding_makes_no_source_of_a_spare_input)
{
    for (unsigned stream = 0; stream < 60; ++stream) {
        SCOPED_TRACE(stream);
        const MatrixXd sources = binary(2, length, stream + 500);
        MatrixXd channel = gaussian(3, 2, stream + 600);
        channel.col(1) = 0.7 * channel.col(0) + 0.01 * channel.col(1);
        run(channel * sources + 1e-6 * gaussian(3, length, stream + 700), 3, GetParam())
            .expect_modest(sources);
    }
}

TEST_P(real_samples, true_multilevel_symbols_lock)
{
    for (const int levels : { 3, 4, 8, 16 }) {
        for (const double noise : { 0.001, 0.03 }) {
            SCOPED_TRACE(testing::Message() << levels << " levels, noise " << noise);
            const MatrixXd sources = symbols_of(levels, 2, 3 * length, 24);
            run(mix(sources, 2, noise), 2, GetParam()).expect_steady(sources, 24);
        }
    }
}

TEST_P(real_samples, uneven_values_of_tones_pulses_and_clipping_lock)
{
    const Eigen::ArrayXXd time = Eigen::RowVectorXd::LinSpaced(length, 0, length - 1);
    const MatrixXd bits = binary(1, length / 4 + 1, 25);
    const MatrixXd pulses = MatrixXd::NullaryExpr(1, length, [&](Index, Index n) {
        const double next = std::pow(std::sin(M_PI / 8 * static_cast<double>(n % 4)), 2);
        return (1 - next) * bits(n / 4) + next * bits(n / 4 + 1);
    });
    const MatrixXd clipped = gaussian(1, length, 26).cwiseMax(-1).cwiseMin(1);
    for (const MatrixXd& source : { MatrixXd((2 * M_PI / 5 * time).sin()),
                                    MatrixXd((2 * M_PI / 32 * time).sin()), pulses, clipped }) {
        run(mix(source, 2, 0.003), 1, GetParam()).expect_steady(source, 30);
    }
}

TEST_P(real_samples, odd_input_stays_finite_and_locks_only_on_sources)
{
    const std::vector<void (*)(MatrixXd&)> mishaps{
        [](MatrixXd& heard) { heard(0, Eigen::seq(0, length - 1, 97)).setConstant(NAN); },
        [](MatrixXd& heard) { heard(1, Eigen::seq(0, length - 1, 50)).setConstant(INFINITY); },
        [](MatrixXd& heard) { heard.middleCols(300, 700).setZero(); },
        [](MatrixXd& heard) { heard.row(2) = heard.row(0); },
        [](MatrixXd& heard) { heard.row(2).setZero(); },
        [](MatrixXd& heard) { heard *= 1e-9; },
        [](MatrixXd& heard) { heard *= 1e9; },
    };
    // Any two inputs tell the sources apart.
    const MatrixXd channel{ { 0.8, 0.1 }, { -0.3, 0.7 }, { 0.5, 0.7 } };
    for (std::size_t k = 0; k < mishaps.size(); ++k) {
        for (const bool on_air : { true, false }) {
            MatrixXd heard = channel * (on_air ? binary(2, length, 27) : gaussian(2, length, 27)) +
                             0.01 * gaussian(3, length, 28);
            mishaps[k](heard);
            const run result(heard, 2, GetParam());
            EXPECT_TRUE(result.streams.allFinite()) << k;
            EXPECT_EQ(result.locks(), on_air ? 2 : 0) << k;
        }
    }
}

TEST_P(real_samples, nothing_to_learn_from_gives_no_lock)
{
    for (const MatrixXd& heard :
         { MatrixXd(MatrixXd::Zero(2, length)), MatrixXd(MatrixXd::Constant(2, length, NAN)),
           binary(2, 1, 28), gaussian(2, length + 1, 29) }) {
        const run result(heard, 2, GetParam());
        EXPECT_TRUE(result.streams.allFinite());
        EXPECT_EQ(result.locks(), 0);
    }
}

TEST_P(real_samples, a_condition_number_of_ten_thousand_loses_no_source)
{
    const MatrixXd sources = binary(2, length, 31);
    run(MatrixXd{ { 1, 1 }, { 1, 1.0004 } } * sources, 2, GetParam()).expect_steady(sources, 40);
}

TEST_P(real_samples, frozen_weights_stay_and_their_tags_stay_true)
{
    const MatrixXd sources = binary(2, length, 32);
    stepper real(GetParam());
    real.feed(mix(sources, 2, 0.01));
    const MatrixXd weights = real.core.weights();
    real.core.set_frozen(true);
    EXPECT_TRUE(real.feed(mix(sources, 2, 0.01)).ports[0].locked);

    const port_report port =
        real.feed(mix(MatrixXd{ { 1, 0.5 }, { -0.5, 1 } } * sources, 2, 0.01)).ports[0];
    EXPECT_NEAR(port.sinr_db, 6, 1);
    EXPECT_FALSE(port.locked);
    real.core.reset();
    EXPECT_EQ(real.core.weights(), weights);
}

TEST_P(real_samples, ports_keep_a_new_order_and_a_reset_forgets_it)
{
    const MatrixXd heard = mix(binary(2, length, 33), 2, 0.01);
    stepper real(GetParam());
    real.feed(heard);
    const MatrixXd weights = real.core.weights();
    EXPECT_TRUE((weights * real.core.channel()).isIdentity(1e-4));

    real.core.set_port_order({ 1, 0 });
    EXPECT_TRUE(real.feed(heard).ports[0].new_source);
    EXPECT_TRUE(real.core.weights().colwise().reverse().isApprox(weights, 0.02));
    real.core.reset();
    real.feed(heard);
    EXPECT_EQ(real.core.weights(), weights);
}

TEST_P(real_samples, the_gain_follows_at_once_after_the_memory_is_shortened)
{
    const MatrixXd heard = mix(binary(2, length, 34), 2, 0.01);
    for (const bool shorten : { false, true }) {
        stepper real(GetParam());
        for (int block = 0; block < 4; ++block) {
            real.feed(heard);
        }
        if (shorten) {
            real.core.shorten_memory();
        }
        real.feed(1.2 * heard);
        // The new block has one of five votes, or all but 100 samples' worth.
        const double share = shorten ? length / (length + 100.0) : 0.2;
        EXPECT_NEAR(real.outputs.cwiseAbs2().mean(), 1.44 / (1 + 0.44 * share), 0.02);
    }
}

INSTANTIATE_TEST_SUITE_P(,
                         real_samples,
                         testing::Values(method::BCA, method::DCA),
                         [](const auto& each) {
                             return each.param == method::BCA ? "bca" : "dca";
                         });

TEST(real_bca, separates_correlated_sources)
{
    MatrixXd normal = gaussian(3, 4 * length, 9);
    normal.row(1) = 0.5 * normal.row(0) + std::sqrt(0.75) * normal.row(1);
    normal.row(2) = 0.5 * normal.row(1) + std::sqrt(0.75) * normal.row(2);
    // A scale that all share fills the corners of the box, as in a t-copula.
    const MatrixXd scales = gaussian(3, normal.cols(), 10).colwise().norm() / std::sqrt(3);
    const MatrixXd sources = flatten(normal * scales.row(0).cwiseInverse().asDiagonal());
    run(mix(sources, 3, 0), 3, method::BCA).expect_steady(sources, 35);
}

TEST(real_bca, leaves_the_saddle_of_a_symmetric_mixture)
{
    for (unsigned stream = 0; stream < 20; ++stream) {
        SCOPED_TRACE(stream);
        const MatrixXd sources = symbols_of(8, 2, length, 800 + stream);
        run(MatrixXd{ { 1, 0.5 }, { 0.5, 1 } } * sources, 2, method::BCA)
            .expect_steady(sources, 30);
    }
}

TEST(real_bca, refining_sharpens_sources_that_move_in_jumps)
{
    MatrixXd sources = gaussian(3, 3 * length, 11).array().cube();
    for (Index n = 1; n < sources.cols(); ++n) {
        sources.col(n) += 0.95 * sources.col(n - 1);
    }
    const MatrixXd heard = mix(sources, 3, 0);
    const run refined(heard, 3, method::BCA);
    const run plain(heard, 3, method::BCA, false);
    for (int port = 0; port < 3; ++port) {
        EXPECT_GT(refined.judge(sources, 2, port).sinr_db, 30);
        EXPECT_LT(plain.judge(sources, 2, port).sinr_db, 20);
        EXPECT_FALSE(plain.reports[2].ports[port].locked);
    }
}

TEST(real_bca, refining_leaves_slow_symbols_alone)
{
    const MatrixXd symbols = binary(3, length / 32, 19);
    const MatrixXd sources =
        MatrixXd::NullaryExpr(3, length, [&](Index i, Index n) { return symbols(i, n / 32); });
    const MatrixXd heard = mix(sources, 3, 0.05);
    EXPECT_EQ(run(heard, 3, method::BCA).streams, run(heard, 3, method::BCA, false).streams);
}

TEST(real_dca, keeps_the_peaks_of_sparse_sources)
{
    const MatrixXd sources =
        (uniform(3, 12 * length, 12).array() < 0.05)
            .cast<double>()
            .matrix()
            .cwiseProduct(binary(3, 12 * length, 13) + uniform(3, 12 * length, 14) / 2);
    // The 400 peaks in a block this long give its amplitude to 3 %.
    run(mix(sources, 3, 0.003), 3, method::DCA, true, 4 * length).expect_steady(sources, 30);
}

TEST(real_dca, separates_abundances)
{
    const MatrixXd amounts = uniform(4, 12 * length, 15);
    const MatrixXd sources =
        (amounts * amounts.colwise().sum().cwiseInverse().asDiagonal()).topRows(2);
    // They are so nearly Gaussian that a lock needs a long block.
    run(mix(sources, 2, 0), 2, method::DCA, true, 4 * length).expect_steady(sources, 22);
}

} // namespace
} // namespace gr::bca::test
