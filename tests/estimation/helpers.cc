// SPDX-License-Identifier: GPL-3.0-or-later
#include "helpers.h"

namespace gr::bca::test {

double decibels(double ratio) { return 10 * std::log10(ratio); }

double relative_error(const matrix& found, const matrix& expected)
{
    if (found.rows() != expected.rows() || found.cols() != expected.cols()) {
        return HUGE_VAL;
    }
    return (found - expected).norm() / expected.norm();
}

matrix mean_product(const matrix& a, const matrix& b)
{
    return a.lazyProduct(b.adjoint()) / static_cast<double>(a.cols());
}

matrix led_by_one(const streams& antennas)
{
    matrix inputs = matrix::Ones(antennas.rows() + 1, antennas.cols());
    inputs.bottomRows(antennas.rows()) = antennas.cast<complex>();
    return inputs;
}

matrix moments_of(const streams& antennas)
{
    return mean_product(led_by_one(antennas), led_by_one(antennas));
}

streams noise(int antennas, int length, unsigned seed)
{
    return random_matrix(antennas, length, 2, seed).cast<sample>();
}

recording qpsk_mixture(int antennas, int transmitters, double snr_db, unsigned seed)
{
    const std::vector<modulation> kinds(transmitters, modulation::QPSK);
    return record(sim::make_scene(antennas, kinds, snr_db, seed), block_length);
}

observation observe(const streams& antennas, bool remove_dc)
{
    observation block(static_cast<int>(antennas.rows()), 2, remove_dc);
    block.load(row_pointers(antennas).data(), 0, antennas.cols());
    return block;
}

output::output(const matrix& row)
{
    d_block.assign(row, 2);
    d_scratch.assign(row, 2);
}

matrix received(const sim::transmitter& source, double snr_db, int length, unsigned seed)
{
    sim::scene scene = sim::make_scene(1, {}, snr_db, seed);
    scene.transmitters = { source };
    scene.channel = { 1 };
    return record(scene, length).antennas.cast<complex>();
}

} // namespace gr::bca::test
