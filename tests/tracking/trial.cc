// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/trial.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::test {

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
    Eigen::Index at = reports.empty() ? 0 : reports.back().time.end;
    while (at < end) {
        const block_report& report =
            core.process(row_pointers(antennas, at).data(), row_pointers(outputs, at).data(),
                         std::min<Eigen::Index>(end - at, core.settings().block_length));
        reports.push_back({ report, { at, at + static_cast<Eigen::Index>(report.length) } });
        ASSERT_GT(report.length, 0U);
        at = reports.back().time.end;
    }
    EXPECT_EQ(at, end);
}

int placed_report::locked_ports() const
{
    return static_cast<int>(std::count_if(ports.begin(), ports.end(),
                                          [](const port_report& port) { return port.locked; }));
}

std::vector<placed_report> separation::during(stretch time, Eigen::Index shortest) const
{
    std::vector<placed_report> found;
    for (placed_report report : reports) {
        report.time = { std::max(report.time.begin, time.begin),
                        std::min(report.time.end, time.end) };
        if (report.time.size() >= shortest) {
            found.push_back(std::move(report));
        }
    }
    return found;
}

int separation::new_sources(int port, stretch time) const
{
    return static_cast<int>(std::count_if(reports.begin(), reports.end(), [&](const auto& report) {
        return report.ports[port].new_source && report.time.begin >= time.begin &&
               report.time.begin < time.end;
    }));
}

separation separate(const streams& antennas, const separator_settings& settings)
{
    separator<std::complex<float>> core(settings);
    separation result;
    result.extend(core, antennas, antennas.cols());
    EXPECT_TRUE(result.outputs.allFinite());
    return result;
}

void expect_true_tags(const recording& scene,
                      const separation& result,
                      int source,
                      int port,
                      stretch time,
                      limits allowed,
                      int first_lag,
                      int last_lag)
{
    std::vector<double> errors;
    int unlocked = 0;
    for (const placed_report& report : result.during(time, scorable)) {
        if (2 * report.time.size() < static_cast<Eigen::Index>(report.length)) {
            continue; // the tag speaks for the whole block
        }
        const double truth =
            filtered_sinr_db(report.time.of(result.outputs).row(port),
                             report.time.of(scene.truth).row(source), first_lag, last_lag);
        // In a pause, any figure below 0 dB will do.
        errors.push_back(std::max(report.ports[port].sinr_db, 0.0) - std::max(truth, 0.0));
        unlocked += !report.ports[port].locked && truth > 12 ? 1 : 0;
    }
    ASSERT_FALSE(errors.empty());
    std::sort(errors.begin(), errors.end());
    EXPECT_NEAR(errors[errors.size() / 2], 0, allowed.tag_error) << "the median tag";
    EXPECT_LT(errors.back(), allowed.boast);
    EXPECT_EQ(unlocked, 0);
}

int expect_received(
    const recording& scene, const separation& result, int source, stretch time, limits allowed)
{
    SCOPED_TRACE(testing::Message() << "source " << source << " from sample " << time.begin);
    const match found = best_match(time.of(result.outputs), time.of(scene.truth).row(source));
    const double trained =
        trained_sinr_db(time.of(scene.antennas), time.of(scene.truth).row(source));
    EXPECT_GT(found.sinr_db, trained - allowed.gap);
    EXPECT_NEAR(20 * std::log10(std::abs(gain(scene, result, source, found.port, time))), 0, 1.5);
    expect_true_tags(scene, result, source, found.port, time, allowed);
    return found.port;
}

separation expect_all_received(const recording& scene, limits allowed, int sources)
{
    separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < (sources < 0 ? scene.truth.rows() : sources); ++source) {
        expect_received(scene, result, source, { 2 * block, scene.antennas.cols() }, allowed);
    }
    return result;
}

double best_true_sinr_db(
    const recording& scene, const separation& result, int port, stretch time, int lags)
{
    double best = -score_limit_db;
    for (int source = 0; source < scene.truth.rows(); ++source) {
        best = std::max(best, filtered_sinr_db(time.of(result.outputs).row(port),
                                               time.of(scene.truth).row(source), -lags, lags));
    }
    return best;
}

std::complex<double>
gain(const recording& scene, const separation& result, int source, int port, stretch time)
{
    const auto truth = time.of(scene.truth).row(source);
    return truth.dot(time.of(result.outputs).row(port)) / truth.squaredNorm();
}

} // namespace gr::bca::test
