// SPDX-License-Identifier: GPL-3.0-or-later
// Each kernel on one block of the default length, in cache. Items are samples on each row.

#include "bca/sample_block.h"
#include "kernels/matrix.h"
#include "kernels/range.h"
#include "kernels/streams.h"
#include "kernels/symbols.h"
#include "support/recording.h"

#include <gnuradio/bca/settings.h>

#include <benchmark/benchmark.h>

namespace gr::bca::kernels {
namespace {

constexpr std::size_t length = default_block_length;
// Thousands of calls, which is plenty for loops this regular.
constexpr double seconds_for_each = 0.1;

//! Gaussian inputs, and room for every kind of result.
struct operands {
    operands(int inputs, int outputs)
        : streams_in(random_matrix(inputs, length, 2, 1).cast<sample>()),
          streams_out(outputs, length), from(test::row_pointers(streams_in)),
          to(test::row_pointers(streams_out)), weights(random_matrix(outputs, inputs + 1, 2, 2)),
          single(weights.cast<sample>()), sums(inputs, inputs)
    {
        y.assign(streams_in.cast<std::complex<double>>(), 2);
        y.mix(weights.rightCols(inputs), nullptr, z);
    }

    affine_map map() const { return { weights.col(1).data(), weights.data(), z.rows() }; }
    streams antennas() const { return { from.data(), streams_in.rows() }; }
    signal in() const { return y.samples.row(0); }
    mutable_signal out() { return z.mutable_row(0); }

    void deinterleave_all()
    {
        for (int k = 0; k < y.rows(); ++k) {
            deinterleave(from[k], length, 0, y.kept.data(), y.samples.mutable_row(k));
        }
    }

    test::streams streams_in;
    test::streams streams_out;
    std::vector<sample*> from;
    std::vector<sample*> to;
    matrix weights;
    Eigen::MatrixXcf single; //!< the weights
    matrix sums;
    sample_block y;
    planar z;
};

using call = void (*)(operands&);

void add(const std::string& name, call kernel, int inputs = 1, int outputs = 1)
{
    const auto measure = [=](benchmark::State& state) {
        operands data(inputs, outputs);
        for ([[maybe_unused]] auto iteration : state) {
            kernel(data);
        }
        state.SetItemsProcessed(state.iterations() * default_block_length);
    };
    benchmark::RegisterBenchmark(("kernel/" + name).c_str(), measure)->MinTime(seconds_for_each);
}

void add_sizes(const std::string& name, call kernel)
{
    for (const auto& [inputs, outputs] :
         { std::pair{ 2, 2 }, { 4, 4 }, { 16, 8 }, { 32, 16 }, { 64, 32 } }) {
        add(name + "/" + std::to_string(inputs) + "x" + std::to_string(outputs), kernel, inputs,
            outputs);
    }
}

void add_matrix_kernels()
{
    add_sizes("mix", [](operands& d) { mix(d.map(), d.y.samples, d.y.kept.data(), d.z); });
    add_sizes("correlate",
              [](operands& d) { correlate(d.z, d.y.samples, d.sums.data(), d.y.rows()); });
    add_sizes("autocorrelate", [](operands& d) {
        autocorrelate(d.y.samples, { 0, length }, d.sums.data(), d.y.rows());
    });
    add(
        "mix_to_streams/16x8",
        [](operands& d) { mix_to_streams(d.map(), d.y.samples, d.to.data()); }, 16, 8);
    add(
        "column_energy/16", [](operands& d) { column_energy(d.y.samples, d.out().re); }, 16);
    add("deinterleave", [](operands& d) { d.deinterleave_all(); });
}

void add_range_kernels()
{
    static constexpr faces where{ 0, 1 };
    add("find_extremes", [](operands& d) { find_extremes(d.in().re, length); });
    add("sum_faces", [](operands& d) { sum_faces(d.in().re, length, where, 0.1F); });
    add("count_faces", [](operands& d) { count_faces(d.in().re, length, where); });
    add("score_faces", [](operands& d) {
        score_faces(d.in().re, length, where, { 1, -1, 1 }, d.out().re);
    });
    add("score_softly/order:8",
        [](operands& d) { score_softly(d.in().re, length, length, 3, d.out().re); });
}

void add_stream_kernels()
{
    // From streams to streams with a given matrix: the ceiling for any separator.
    add_sizes("combine", [](operands& d) {
        combine(d.antennas(), d.single.col(1).data(), d.single.data(), d.single.rows(), length,
                d.to.data());
    });
    add_sizes("cross_correlate", [](operands& d) {
        cross_correlate(d.antennas(), d.antennas(), length, true, d.sums.data());
    });
    add("chunk_energies", [](operands& d) { chunk_energies(d.from[0], length, 64, d.out().re); });
    add("rotate", [](operands& d) { rotate(d.from[0], length, 1, 0.01, d.to[0]); });
}

void add_symbol_kernels()
{
    static constexpr int taps = 48;
    static const std::vector<float> table(polyphase_pulse{ nullptr, 1, taps }.row_start(2), 0.1F);
    static const polyphase_pulse pulse{ table.data(), 1, taps };
    static constexpr symbol_times times{ 0, 4, (length - taps) / 4 };
    static constexpr sample levels[] = { { -3, -3 }, { -1, -1 }, { 1, 1 }, { 3, 3 } };
    add("matched_filter", [](operands& d) { matched_filter(d.from[0], pulse, times, d.to[0]); });
    add("modulate", [](operands& d) { modulate(d.from[0], pulse, times, d.to[0], length); });
    add("decide/16qam", [](operands& d) {
        decision_sums sums;
        decide(d.from[0], length, { levels, 4, true }, 0.1F, d.to[0], sums);
    });
    add("limit", [](operands& d) { limit(d.from[0], length, 2, d.to[0]); });
}

[[maybe_unused]] const bool added = [] {
    add_matrix_kernels();
    add_range_kernels();
    add_stream_kernels();
    add_symbol_kernels();
    return true;
}();

} // namespace
} // namespace gr::bca::kernels
