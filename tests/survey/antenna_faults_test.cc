// SPDX-License-Identifier: GPL-3.0-or-later
#include "support/recording.h"
#include "support/seed.h"
#include "survey/antenna_faults.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

namespace gr::bca::survey {
namespace {

using fault_list = std::vector<antenna_fault>;
using sim::modulation;

stretch heard(int antennas, const std::vector<modulation>& kinds, int trial = 0)
{
    sim::scene scene = sim::make_scene(antennas, kinds, 25, 1000 * test::seed() + trial);
    scene.impairments.dc = 0.2;
    const test::streams rows = test::record(scene, 2048).antennas;
    stretch result;
    for (const auto& row : rows.rowwise()) {
        result.emplace_back(row.begin(), row.end());
    }
    return result;
}

TEST(antenna_faults, each_is_found_on_its_antenna_alone)
{
    const std::vector<std::pair<antenna_fault::kind_type, std::function<sample(sample)>>> cases{
        { antenna_fault::NOT_FINITE, [](sample) { return sample(NAN, NAN); } },
        { antenna_fault::NOT_FINITE, [](sample x) { return sample(x.real(), INFINITY); } },
        { antenna_fault::CONSTANT, [](sample) { return sample(); } },
        { antenna_fault::CONSTANT, [](sample) { return sample(0.3F, -1); } },
        { antenna_fault::ONE_RAIL, [](sample x) { return sample(x.real(), 0.1F); } },
        { antenna_fault::ONE_RAIL, [](sample x) { return sample(x.imag(), x.imag()); } },
        { antenna_fault::SWAPPED, [](sample x) { return sample(x.imag(), x.real()); } },
        { antenna_fault::SWAPPED, [](sample x) { return std::conj(x); } },
    };
    for (int trial = 0; trial < static_cast<int>(cases.size()); ++trial) {
        stretch antennas = heard(5, { modulation::QPSK, modulation::QAM16 }, trial);
        auto& broken = antennas[trial % 5];
        std::transform(broken.begin(), broken.end(), broken.begin(), cases[trial].second);
        fault_list expected(5);
        expected[trial % 5].kind = cases[trial].first;
        EXPECT_EQ(find_antenna_faults(antennas), expected) << "case " << trial;
    }
}

TEST(antenna_faults, a_copy_names_its_original_beside_other_faults)
{
    stretch antennas = heard(6, { modulation::QPSK });
    antennas[1][7] = NAN;
    antennas[4] = antennas[1];
    std::fill(antennas[0].begin(), antennas[0].end(), sample());
    std::transform(antennas[5].begin(), antennas[5].end(), antennas[5].begin(),
                   [](sample x) { return std::conj(x); });
    fault_list expected(6);
    expected[0] = { antenna_fault::CONSTANT };
    expected[4] = { antenna_fault::COPY, 1 };
    expected[5] = { antenna_fault::SWAPPED };
    EXPECT_EQ(find_antenna_faults(antennas), expected);
}

TEST(antenna_faults, a_sound_array_has_none)
{
    const std::vector<std::vector<modulation>> scenes{
        {},
        { modulation::BPSK },
        { modulation::QPSK, modulation::NOISE },
        { modulation::BPSK, modulation::OOK },
        { modulation::QAM16, modulation::QPSK, modulation::PSK8, modulation::UNIFORM },
    };
    for (int trial = 0; trial < 60; ++trial) {
        const int antennas = 3 + trial % 3;
        EXPECT_EQ(find_antenna_faults(heard(antennas, scenes[trial % scenes.size()], trial)),
                  fault_list(antennas))
            << "trial " << trial;
    }
}

TEST(antenna_faults, silence_and_real_recordings_are_none)
{
    EXPECT_EQ(find_antenna_faults(stretch(3, std::vector<sample>(2048))), fault_list(3));
    EXPECT_EQ(find_antenna_faults(stretch(3)), fault_list(3));
    stretch real = heard(3, { modulation::QPSK });
    for (auto& antenna : real) {
        std::transform(antenna.begin(), antenna.end(), antenna.begin(),
                       [](sample x) { return x.real(); });
    }
    EXPECT_EQ(find_antenna_faults(real), fault_list(3));
}

} // namespace
} // namespace gr::bca::survey
