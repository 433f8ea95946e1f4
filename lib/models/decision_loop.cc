// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/decision_loop.h"

#include "estimation/work.h"
#include "kernels/streams.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

constexpr double loop_gain = 0.7;
// The first chunk has no earlier one to learn from, and is decided again up to this often.
constexpr int most_pull_ins = 4;

class decision_loop
{
public:
    decision_loop(const constellation& points,
                  const waveform& symbols,
                  const waveform& late,
                  const loop_settings& loop)
        : d_points(points.decision_points()), d_symbols(symbols), d_late(late),
          d_loop(loop), d_result{
              waveform(symbols.size()), waveform(symbols.size()), {}, loop.gain
          }
    {
    }

    //! Decides some symbols at the given phase, and returns the phase's error.
    double run(Index begin, Index count, double phase, kernels::decision_sums& sums)
    {
        const complex turn = std::polar(1.0, -phase) / d_loop.gain;
        auto upright = d_result.symbols.segment(begin, count);
        auto expected = d_result.expected.segment(begin, count);
        kernels::rotate(d_symbols.data() + begin, count, turn, 0, upright.data());
        waveform across;
        if (d_late.size() > 0) {
            across = rotated(d_late.segment(begin, count), turn, 0);
            across.imag().swap(upright.imag());
        }
        const kernels::decision_sums before = sums;
        kernels::decide(upright.data(), count, d_points, static_cast<float>(d_loop.variance),
                        expected.data(), sums);
        complex along = sums.along - before.along;
        if (d_late.size() > 0) {
            along.imag((across.imag() * expected.real() - across.real() * expected.imag()).sum());
        }
        return std::atan2(along.imag(), along.real());
    }

    decisions& result() { return d_result; }

private:
    kernels::point_set d_points;
    const waveform& d_symbols;
    const waveform& d_late;
    loop_settings d_loop;
    decisions d_result;
};

} // namespace

decisions decide(const constellation& points,
                 const waveform& symbols,
                 const waveform& late,
                 const loop_settings& loop)
{
    count_work(3000 + symbols.size() * (24 + points.decision_points().count) / 2);
    decision_loop decider(points, symbols, late, loop);
    kernels::decision_sums& sums = decider.result().sums;
    kernels::decision_sums ignored;
    const Index inside = symbols.size() - 2 * loop.edge;
    const Index chunks = std::max<Index>(inside / loop.chunk, 1);
    double phase = 0;
    for (Index k = 0; k < chunks; ++k) {
        const Index begin = loop.edge + k * inside / chunks;
        const Index count = loop.edge + (k + 1) * inside / chunks - begin;
        double error = decider.run(begin, count, phase, sums);
        for (int pull = 0; k == 0 && pull < most_pull_ins && error * error > loop.variance / 16;
             ++pull) {
            phase += error;
            sums = {};
            error = decider.run(begin, count, phase, sums);
        }
        if (k == 0 && loop.edge > 0) {
            decider.run(0, loop.edge, phase + error, ignored);
        }
        phase += loop_gain * error;
    }
    if (loop.edge > 0) {
        decider.run(loop.edge + inside, loop.edge, phase, ignored);
    }
    return std::move(decider.result());
}

} // namespace gr::bca
