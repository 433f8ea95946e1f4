// SPDX-License-Identifier: GPL-3.0-or-later
// Whatever the settings and the samples, some things always hold.

#include "tracking/trial.h"

#include <cmath>
#include <limits>
#include <random>

namespace gr::bca::test {
namespace {

class random_case
{
public:
    explicit random_case(std::uint64_t index) : d_generator(1000 * seed() + index) {}

    int between(int low, int high) { return std::uniform_int_distribution(low, high)(d_generator); }
    bool one_in(int odds) { return between(1, odds) == 1; }

    separator_settings settings()
    {
        separator_settings chosen;
        chosen.num_inputs = one_in(10) ? between(7, 15) : between(1, 6);
        chosen.num_outputs = between(1, chosen.num_inputs);
        chosen.block_length = one_in(2) ? between(min_block_length, 80) : between(81, 1500);
        chosen.taps = one_in(4) ? between(1, std::min(most_taps(chosen), 6)) : 0;
        chosen.objective = static_cast<objective>(between(0, 3));
        chosen.alpha = one_in(3) ? between(1, 10) / 10.0 : 0;
        chosen.refine = !one_in(8);
        chosen.remove_dc = !one_in(4);
        return chosen;
    }

    streams samples(const separator_settings& chosen)
    {
        sim::scene description = sim::make_scene(chosen.num_inputs, {},
                                                 one_in(5) ? 200 : between(-5, 45), d_generator());
        description.max_condition = 1000;
        const int length = between(1, 5 * chosen.block_length);
        for (int source = between(1, 4); source > 0; --source) {
            sim::transmitter next{ static_cast<sim::modulation>(
                between(0, static_cast<int>(sim::modulation::OFDM))) };
            next.samples_per_symbol = one_in(2) ? 1 : between(2, 9);
            next.on_air = { { static_cast<std::uint64_t>(one_in(3) ? between(0, length) : 0) } };
            description.transmitters.push_back(next);
        }
        streams antennas = record(description, length).antennas *
                           std::pow(10.0F, static_cast<float>(between(-20, 20)));
        using numbers = std::numeric_limits<float>;
        const std::array junk{ 0.0F,
                               1.0F,
                               numbers::quiet_NaN(),
                               numbers::infinity(),
                               numbers::max(),
                               numbers::denorm_min() };
        for (int spoilt = between(-2, 3); spoilt > 0; --spoilt) {
            const int first = between(0, length - 1);
            antennas
                .block(0, first, between(1, chosen.num_inputs),
                       one_in(2) ? 1 : between(1, length - first))
                .setConstant(junk[between(0, 5)]);
        }
        return antennas;
    }

    //! Of any kinds, and at times with more transmitters than antennas.
    sim::scene crowd()
    {
        sim::scene description = sim::make_scene(between(1, 4), {}, between(8, 30), d_generator());
        description.max_condition = 1000;
        for (int source = between(1, description.num_antennas + 1); source > 0; --source) {
            sim::transmitter next{ static_cast<sim::modulation>(
                between(0, static_cast<int>(sim::modulation::OFDM))) };
            const bool is_linear = !sim::constellation(next.modulation).empty();
            next.samples_per_symbol = is_linear && one_in(3) ? 1 : between(20, 80) / 10.0;
            next.power_db = between(-6, 6);
            next.carrier_offset = (one_in(2) ? 1e-4 : -1e-4) * between(20, 300);
            description.transmitters.push_back(next);
        }
        return description;
    }

private:
    std::mt19937_64 d_generator;
};

TEST(property, every_sample_comes_out_finite_with_finite_tags_and_the_same_each_time)
{
    for (std::uint64_t index = 0; index < 150; ++index) {
        SCOPED_TRACE(index);
        random_case draw(index);
        const separator_settings settings = draw.settings();
        const streams antennas = draw.samples(settings);
        const separation result = separate(antennas, settings);
        for (const block_report& report : result.reports) {
            ASSERT_LE(report.length, static_cast<std::size_t>(settings.block_length));
            ASSERT_TRUE(std::isfinite(report.objective_value));
            for (const port_report& port : report.ports) {
                ASSERT_TRUE(std::isfinite(port.sinr_db));
                ASSERT_TRUE(port.active || !port.locked);
            }
        }
        if (index % 10 == 0) {
            ASSERT_TRUE(separate(antennas, settings).outputs == result.outputs);
        }
    }
}

TEST(property, the_tags_of_hundreds_of_random_scenes_are_seldom_wrong)
{
    int locked = 0;
    int good = 0;
    constexpr int mild_lags = 4;
    std::vector<std::uint64_t> boasting;
    std::vector<std::uint64_t> condemned;
    for (std::uint64_t index = 0; index < 200; ++index) {
        const recording scene = record(random_case(index).crowd(), 3 * block);
        const separation result = separate(scene.antennas, settings_for(scene));
        for (const placed_report& report : result.during(blocks(0, 3), scorable)) {
            for (int port = 0; port < result.outputs.rows(); ++port) {
                const double truth = best_true_sinr_db(scene, result, port, report.time, mild_lags);
                const port_report& tags = report.ports[port];
                locked += tags.locked ? 1 : 0;
                good += truth > 12 ? 1 : 0;
                if (tags.locked ? tags.sinr_db > truth + 3 : truth > 12) {
                    (tags.locked ? boasting : condemned).push_back(index);
                }
            }
        }
    }
    ASSERT_GT(good, 400);
    RecordProperty("boasting", std::to_string(boasting.size()) + " of " + std::to_string(locked));
    RecordProperty("condemned", std::to_string(condemned.size()) + " of " + std::to_string(good));
    // Above what docs/how-it-works.md reports, by the scatter between seeds.
    EXPECT_LE(boasting.size(), 0.035 * locked) << "scenes " << testing::PrintToString(boasting);
    EXPECT_LE(condemned.size(), 0.09 * good) << "scenes " << testing::PrintToString(condemned);
}

} // namespace
} // namespace gr::bca::test
