// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/writer.h"
#include "commands.h"
#include "progress.h"
#include "text.h"

#include <gnuradio/bca/simulator.h>

#include <fmt/format.h>

namespace gr::bca::cli {
namespace {

//! Few system calls, and little memory even for 64 antennas.
constexpr std::size_t chunk_length = 1 << 14;

//! A collection that is being written, with a chunk of samples for each of its streams.
class output
{
public:
    output(const capture::output_names& names, std::size_t streams, const simulate_options& options)
        : d_files(names, streams, true, options.force), d_samples(streams * chunk_length)
    {
        for (std::size_t k = 0; k < streams; ++k) {
            d_rows.push_back(&d_samples[k * chunk_length]);
        }
        d_files.set_sample_rate(options.sample_rate);
        if (options.frequency != 0) {
            d_files.start_segment({ 0, 0, options.frequency, {}, false });
        }
    }

    capture::writer& files() { return d_files; }
    std::complex<float>* const* rows() { return d_rows.data(); }
    void write(std::size_t count)
    {
        d_files.write(std::vector<const void*>(d_rows.begin(), d_rows.end()).data(), 0, count);
    }

private:
    capture::writer d_files;
    std::vector<std::complex<float>> d_samples;
    std::vector<std::complex<float>*> d_rows;
};

void describe_truth(const simulate_options& options, capture::writer& truth)
{
    const sim::scene& scene = options.scene;
    for (std::size_t k = 0; k < scene.transmitters.size(); ++k) {
        const sim::transmitter& one = scene.transmitters[k];
        truth.describe(
            k, fmt::format("Simulated {}, {:g} samples a symbol, carrier offset {:g} Hz, "
                           "received at {:g} dB SNR, seed {}",
                           sim::modulation_names().at(static_cast<std::size_t>(one.modulation)),
                           one.samples_per_symbol, one.carrier_offset * options.sample_rate,
                           scene.snr_db + one.power_db, scene.seed));
    }
    for (const sim::transmission& sent : sim::transmissions(scene, truth.length())) {
        truth.annotate(
            sent.transmitter,
            { sent.time.start, sent.time.end - sent.time.start, "transmission", "", {}, {} });
    }
}

} // namespace

exit_status simulate(const simulate_options& options)
{
    sim::simulator airwaves(options.scene);
    const auto names = capture::output_names::of_antennas(options.output);
    auto truth_names =
        capture::output_names::of_transmitters(names.folder / (names.collection + "_truth"));
    truth_names.log.clear();
    if (!options.force) { // both, before either is made
        names.refuse_existing();
        truth_names.refuse_existing();
    }

    catch_interruptions();
    output antennas(names, options.scene.num_antennas, options);
    output truth(truth_names, options.scene.transmitters.size(), options);
    for (progress line(options.samples); airwaves.position() < options.samples && !interrupted();) {
        const std::size_t count =
            std::min<std::uint64_t>(chunk_length, options.samples - airwaves.position());
        airwaves.generate(antennas.rows(), truth.rows(), count);
        antennas.write(count);
        truth.write(count);
        line.show(airwaves.position());
    }
    describe_truth(options, truth.files());
    antennas.files().commit();
    truth.files().commit();
    antennas.files().place().publish();
    truth.files().place().publish();

    say(fmt::format("Wrote {} of {} to {}{}", counted(airwaves.position(), "sample"),
                    counted(options.scene.num_antennas, "antenna"),
                    (names.folder / names.collection).lexically_normal().string(),
                    capture::collection_suffix));
    say(fmt::format("and what {} sent to {}",
                    counted(options.scene.transmitters.size(), "transmitter"),
                    truth_names.folder.lexically_normal().string()));
    throw_if_interrupted();
    return DONE;
}

} // namespace gr::bca::cli
