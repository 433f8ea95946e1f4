// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/trial.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::test {

std::uint64_t seed() { return std::max(GTEST_FLAG_GET(random_seed), 1); }

sim::scene mixed_scene(int antennas, double snr_db)
{
    using sim::modulation;
    return sim::make_scene(
        antennas, { modulation::QPSK, modulation::QAM16, modulation::QPSK, modulation::QAM16 },
        snr_db, seed());
}

sim::scene over_the_air(sim::scene description)
{
    double rate = 2.3;
    double offset = 0.002;
    for (sim::transmitter& source : description.transmitters) {
        source.samples_per_symbol = rate;
        source.carrier_offset = offset;
        rate += 0.87;
        offset *= -0.6;
    }
    return description;
}

separator_settings settings_for(const recording& scene)
{
    separator_settings settings;
    settings.num_inputs = static_cast<int>(scene.antennas.rows());
    settings.num_outputs = static_cast<int>(std::min(scene.antennas.rows(), scene.truth.rows()));
    return settings;
}

streams heard_from(const Eigen::VectorXcd& direction, const stream_view& sent)
{
    // Eigen's own product of complex floats loads them misaligned, which UBSan reports.
    return streams::NullaryExpr(direction.size(), sent.size(), [&](Eigen::Index k, Eigen::Index n) {
        return std::complex<float>(direction(k)) * sent(n);
    });
}

void separation::extend(separator<std::complex<float>>& core,
                        const streams& antennas,
                        Eigen::Index end)
{
    if (reports.empty()) {
        outputs.setZero(core.settings().num_outputs, antennas.cols());
        delay = core.delay();
    }
    Eigen::Index at =
        reports.empty() ? 0 : starts.back() + static_cast<Eigen::Index>(reports.back().length);
    while (at < end) {
        starts.push_back(at);
        reports.push_back(
            core.process(row_pointers(antennas, at).data(), row_pointers(outputs, at).data(),
                         std::min<Eigen::Index>(end - at, core.settings().block_length)));
        at += static_cast<Eigen::Index>(reports.back().length);
    }
}

int separation::locked_ports(std::size_t report) const
{
    const auto& ports = reports[report].ports;
    return static_cast<int>(std::count_if(ports.begin(), ports.end(),
                                          [](const port_report& port) { return port.locked; }));
}

separation separate(const streams& antennas, const separator_settings& settings)
{
    separator<std::complex<float>> core(settings);
    separation result;
    result.extend(core, antennas, antennas.cols());
    EXPECT_TRUE(result.outputs.allFinite());
    return result;
}

int expect_received(
    const recording& scene, const separation& result, int source, blocks stretch, limits allowed)
{
    SCOPED_TRACE(testing::Message() << "source " << source << " from block " << stretch.first);
    const match found = best_match(stretch.of(result.outputs), stretch.of(scene.truth).row(source));
    const double trained =
        trained_sinr_db(stretch.of(scene.antennas), stretch.of(scene.truth).row(source));
    EXPECT_LT(trained - found.sinr_db, allowed.gap) << "trained " << trained;
    EXPECT_NEAR(20 * std::log10(std::abs(gain(scene, result, source, found.port, stretch))), 0, 1);

    std::vector<double> errors;
    for (Eigen::Index index = stretch.first; index < stretch.last; ++index) {
        const blocks one{ index, index + 1 };
        const double truth =
            true_sinr_db(one.of(result.outputs).row(found.port), one.of(scene.truth).row(source));
        const port_report& tags = result.reports[index].ports[found.port];
        errors.push_back(std::abs(tags.sinr_db - truth));
        EXPECT_LT(tags.sinr_db - truth, allowed.boast) << "block " << index;
        EXPECT_TRUE(tags.locked || truth < 12) << "block " << index << " at " << truth;
    }
    std::sort(errors.begin(), errors.end());
    EXPECT_LT(errors[errors.size() / 2], allowed.tag_error) << "at " << found.sinr_db;
    return found.port;
}

separation expect_all_received(const recording& scene, limits allowed, int sources)
{
    separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < (sources < 0 ? scene.truth.rows() : sources); ++source) {
        expect_received(scene, result, source, { 2, scene.antennas.cols() / block }, allowed);
    }
    return result;
}

double
best_true_sinr_db(const recording& scene, const separation& result, int port, Eigen::Index index)
{
    const blocks one{ index, index + 1 };
    double best = -score_limit_db;
    for (int source = 0; source < scene.truth.rows(); ++source) {
        best = std::max(
            best, true_sinr_db(one.of(result.outputs).row(port), one.of(scene.truth).row(source)));
    }
    return best;
}

std::complex<double>
gain(const recording& scene, const separation& result, int source, int port, blocks stretch)
{
    const auto truth = stretch.of(scene.truth).row(source);
    return truth.dot(stretch.of(result.outputs).row(port)) / truth.squaredNorm();
}

} // namespace gr::bca::test
