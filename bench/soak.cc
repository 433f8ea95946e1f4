// SPDX-License-Identifier: GPL-3.0-or-later
// Runs one separator on a still scene for a long time, and fails if anything drifts.

#include "resident_memory.h"
#include "support/scoring.h"

#include <gnuradio/bca/separator.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace gr::bca::bench {
namespace {

constexpr int antennas = 4;
constexpr int transmitters = 3;
constexpr int intervals = 10;
// The end of each interval is scored as one stretch, so that a jump of gain or phase counts.
constexpr int scored_blocks = 32;
constexpr int scored_length = scored_blocks * default_block_length;

constexpr double default_samples = 1e9;
// The first interval is the baseline, and needs some three scored stretches to settle.
constexpr double fewest_samples = 2e6;
constexpr double most_samples = 1e15;

// Several times what chance does to a stretch's SINR.
constexpr double most_drift_db = 0.3;
// A leak of three bytes a block exceeds this in the default run.
constexpr double most_growth_mib = 1;

//! One transmitter for each kind of state that the tracker keeps.
sim::scene soak_scene()
{
    sim::scene scene = sim::make_scene(
        antennas, { sim::modulation::QAM64, sim::modulation::QAM16, sim::modulation::QPSK }, 25);
    scene.transmitters[1].carrier_offset = 0.0031;
    scene.transmitters[2].carrier_offset = -0.012;
    scene.transmitters[2].samples_per_symbol = 3.7;
    scene.impairments.dc = 0.5;
    return scene;
}

struct reading {
    Eigen::ArrayXi ports = Eigen::ArrayXi::Zero(transmitters);
    Eigen::ArrayXd true_db = Eigen::ArrayXd::Zero(transmitters);
    Eigen::ArrayXd tagged_db = Eigen::ArrayXd::Zero(transmitters);
    long long upsets = 0; //!< blocks in which a port was unlocked or changed hands
    double resident_mib = 0;
};

class soak
{
public:
    reading run(long long blocks)
    {
        reading result;
        Eigen::ArrayXd tag_sums = Eigen::ArrayXd::Zero(transmitters);
        for (long long left = blocks; left > 0; --left) {
            const bool scored = left <= scored_blocks;
            const auto& ports =
                step(scored ? (scored_blocks - left) * default_block_length : 0).ports;
            result.upsets += std::any_of(ports.begin(), ports.end(), [](const port_report& port) {
                return !port.locked || port.new_source;
            });
            for (int port = 0; port < transmitters && scored; ++port) {
                tag_sums(port) += ports[port].sinr_db;
            }
        }
        for (int k = 0; k < transmitters; ++k) {
            const test::match best = test::best_match(d_outputs, d_truth.row(k));
            result.ports(k) = best.port;
            result.true_db(k) = best.sinr_db;
            result.tagged_db(k) = tag_sums(best.port) / scored_blocks;
        }
        result.resident_mib = resident_mib();
        return result;
    }

private:
    const block_report& step(Eigen::Index column)
    {
        const auto inputs = test::row_pointers(d_inputs);
        d_air.generate(inputs.data(), test::row_pointers(d_truth, column).data(),
                       default_block_length);
        // The separator may end a block early.
        for (Eigen::Index done = 0;;) {
            const block_report& report = d_separator.process(
                test::row_pointers(d_inputs, done).data(),
                test::row_pointers(d_outputs, column + done).data(), default_block_length - done);
            done += static_cast<Eigen::Index>(report.length);
            if (done == default_block_length) {
                return report;
            }
        }
    }

    sim::simulator d_air{ soak_scene() };
    separator<std::complex<float>> d_separator{ { antennas, transmitters } };
    test::streams d_inputs{ antennas, default_block_length };
    test::streams d_truth{ transmitters, scored_length };
    test::streams d_outputs{ transmitters, scored_length };
};

//! What has changed since the first interval; empty if nothing has.
std::string drift(const reading& first, const reading& now)
{
    const auto apart = [](const Eigen::ArrayXd& change) {
        return !(change.abs() < most_drift_db).all();
    };
    std::string found;
    found += apart(now.true_db - first.true_db) ? " sinr" : "";
    found += apart(now.tagged_db - first.tagged_db) ? " tags" : "";
    found += (now.ports != first.ports).any() ? " ports" : "";
    found += now.upsets > 0 ? " lock" : "";
    found += now.resident_mib > first.resident_mib + most_growth_mib ? " memory" : "";
    return found;
}

void print(long long samples, const reading& now, const std::string& drifted)
{
    std::printf("%14lld", samples);
    for (int k = 0; k < transmitters; ++k) {
        std::printf("  %6.2f %6.2f", now.true_db(k), now.tagged_db(k));
    }
    std::printf("  %6lld  %6.1f %s\n", now.upsets, now.resident_mib, drifted.c_str());
    std::fflush(stdout);
}

bool stays_steady(double samples)
{
    const long long blocks = std::llround(std::ceil(samples / intervals / default_block_length));
    std::puts("True and tagged SINR in dB; blocks unlocked or handed over; resident memory.\n"
              "       samples         64-QAM         16-QAM    shaped QPSK  upsets     MiB  drift");
    soak test;
    const reading first = test.run(blocks);
    print(blocks * default_block_length, first, "");
    bool steady = true;
    for (int interval = 2; interval <= intervals; ++interval) {
        const reading now = test.run(blocks);
        const std::string drifted = drift(first, now);
        print(interval * blocks * default_block_length, now, drifted);
        steady = steady && drifted.empty();
    }
    std::puts(steady ? "No drift." : "Drifted.");
    return steady;
}

} // namespace
} // namespace gr::bca::bench

int main(int argc, char** argv)
{
    using namespace gr::bca::bench;
    char* rest = nullptr;
    const double samples = argc > 1 ? std::strtod(argv[1], &rest) : default_samples;
    if (argc > 2 || (rest != nullptr && *rest != '\0') ||
        !(samples >= fewest_samples && samples <= most_samples)) {
        std::fprintf(stderr, "Usage: %s [SAMPLES]\nSAMPLES is from %g to %g, by default %g.\n",
                     argv[0], fewest_samples, most_samples, default_samples);
        return 2;
    }
    return stays_steady(samples) ? EXIT_SUCCESS : EXIT_FAILURE;
}
