// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/reception.h"

#include "support/recording.h"

#include <algorithm>
#include <utility>

namespace gr::bca::test {

std::vector<port_blocks> receive(const sim::scene& scene,
                                 std::size_t length,
                                 int ports,
                                 const preamble_list& preambles,
                                 int block_length,
                                 block_report* last_report)
{
    const streams antennas = record(scene, static_cast<Eigen::Index>(length)).antennas;
    receiver tested({ scene.num_antennas, ports, block_length }, preambles);
    for (std::size_t at = 0; at < length;) {
        const auto inputs = row_pointers(antennas, static_cast<Eigen::Index>(at));
        const block_report& report =
            tested.process(inputs.data(), std::min<std::size_t>(block_length, length - at));
        at += report.length;
        if (last_report != nullptr)
            *last_report = report;
    }
    tested.flush();
    std::vector<port_blocks> heard(ports);
    for (const symbol_block& block : tested.take_symbols())
        heard[block.port].push_back(block);
    return heard;
}

std::vector<sim::symbol> expected_symbols(const sim::scene& scene, int index, std::size_t length)
{
    std::vector<sim::symbol> sent = sim::sent_symbols(scene, index, length);
    if (scene.transmitters[index].modulation == sim::modulation::PI4QPSK) {
        const double first = std::arg(sent[0].value);
        for (std::size_t k = 0; k < sent.size(); ++k)
            sent[k].value *= std::polar(1.0, M_PI_4 * (1 - static_cast<double>(k % 8)) - first);
    }
    return sent;
}

comparison compare(const port_blocks& heard, const std::vector<sim::symbol>& sent, double settled)
{
    comparison result;
    if (heard.empty())
        return result;
    // The first may have been sent just before the scene.
    const double period = 1 / heard[0].symbol_rate;
    std::size_t skipped = heard[0].input_offset < sent[0].time - period / 2 ? 1 : 0;
    const double start = heard[0].input_offset - period / 2;
    auto next = std::find_if(sent.begin(), sent.end(), [&](auto one) { return one.time > start; });
    result.first_time = next != sent.end() ? next->time : 0;
    std::complex<double> along;
    double heard_energy = 0;
    double sent_energy = 1e-30;
    for (const symbol_block& block : heard) {
        for (std::size_t k = std::exchange(skipped, 0);
             k < block.symbols.size() && next != sent.end(); ++k, ++next) {
            result.last_time = next->time;
            if (next->time < settled)
                continue;
            if (k == 0)
                result.worst_timing =
                    std::max(result.worst_timing, std::abs(block.input_offset - next->time));
            // The last ones lack the end of their pulses.
            if (sent.end() - next > 4) {
                along += block.symbols[k] * std::conj(next->value);
                heard_energy += std::norm(block.symbols[k]);
                sent_energy += std::norm(next->value);
            }
        }
    }
    const double wanted = std::norm(along) / sent_energy;
    result.mer_db = 10 * std::log10(wanted / (heard_energy - wanted + 1e-30) + 1e-3);
    result.gain = along / sent_energy;
    return result;
}

} // namespace gr::bca::test
