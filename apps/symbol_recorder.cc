// SPDX-License-Identifier: GPL-3.0-or-later
#include "symbol_recorder.h"

#include "blocks/array_ports.h"
#include "blocks/first_error.h"
#include "blocks/stream_keys.h"
#include "blocks/tag_runs.h"
#include "estimation/assignment.h"
#include "survey/carriage.h"
#include "text.h"

#include <fmt/format.h>
#include <gnuradio/sync_block.h>

#include <unistd.h>

namespace gr::bca::cli {
namespace {

// A source that does not carry so many symbols seems to, by chance, to about their inverse.
constexpr std::size_t compared_symbols = 1024;
// The separator and the receiver may follow different paths of one transmitter.
constexpr int path_spread = 32;

} // namespace

double carriage(const capture::path& source,
                const capture::symbol_file& symbols,
                const capture::symbol_run& run)
{
    const double period = 1 / run.facts.symbol_rate;
    const auto first = std::max(std::llround(run.facts.input_offset) - path_spread, 0LL);
    const std::vector<gr_complex> sent = symbols.read(run, compared_symbols);
    std::vector<gr_complex> samples(
        static_cast<std::size_t>(static_cast<double>(sent.size()) * period + 2 * path_spread));
    capture::file::open(source).read(first * sizeof(gr_complex), samples.data(),
                                     samples.size() * sizeof(gr_complex));
    return survey::carriage(samples, sent, period, path_spread);
}

class symbol_recorder::sink : public gr::sync_block
{
public:
    explicit sink(const capture::path& temporary)
        : gr::sync_block("symbol_sink", antenna_ports(1), io_signature::make(0, 0, 0)),
          file(temporary)
    {
    }

    int
    work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star& /*outputs*/) override
    {
        std::vector<tag_t> tags;
        get_tags_in_window(tags, 0, 0, count);
        const auto write = [&](int start, int end, const std::vector<tag_t>& here) {
            heed(here);
            file.write(static_cast<const gr_complex*>(inputs[0]) + start, end - start);
        };
        const auto write_all = [&] { for_each_run(tags, nitems_read(0), count, write); };
        return error.attempt(*d_logger, write_all) ? count : WORK_DONE;
    }

    capture::symbol_file file;
    first_error error;

private:
    void heed(const std::vector<tag_t>& tags)
    {
        const auto value = [&](const pmt::pmt_t& key) {
            const auto found = std::find_if(tags.begin(), tags.end(),
                                            [&](const tag_t& tag) { return tag.key == key; });
            return found != tags.end() ? found->value : pmt::PMT_F;
        };
        const stream_keys& keys = stream_keys::get();
        if (!pmt::is_symbol(value(keys.modulation))) {
            return;
        }
        capture::symbol_run run;
        run.facts = { pmt::symbol_to_string(value(keys.modulation)),
                      pmt::to_double(value(keys.symbol_rate)), pmt::to_double(value(keys.carrier)),
                      pmt::to_double(value(keys.input_offset)) };
        run.sinr_db = pmt::to_double(value(keys.sinr));
        run.locked_share = pmt::is_true(value(keys.locked)) ? 1 : 0;
        file.start_block(run, pmt::is_true(value(keys.new_source)));
    }
};

symbol_recorder::symbol_recorder(const separator_settings& settings, capture::path folder)
    : d_folder(std::move(folder)),
      // Unless fewer are asked for, there is room for those that only cancelling finds.
      d_receiver(receiver_cc::make(settings.num_inputs,
                                   settings.num_outputs < settings.num_inputs
                                       ? settings.num_outputs
                                       : std::min(2 * settings.num_inputs + 1, max_inputs),
                                   settings.block_length))
{
    d_receiver->set_objective(settings.objective);
    d_receiver->set_alpha(settings.alpha);
    // The separator beside it tells of the same obstacles.
    d_receiver->set_log_level("error");
    for (int port = 0; port < d_receiver->settings().num_outputs; ++port) {
        d_sinks.push_back(gnuradio::make_block_sptr<sink>(
            d_folder / fmt::format("symbols.part-{}-{}", getpid(), port)));
    }
}

void symbol_recorder::connect(gr::top_block& graph, const gr::block_sptr& antennas) const
{
    for (int input = 0; input < d_receiver->settings().num_inputs; ++input) {
        graph.connect(antennas, input, d_receiver, input);
    }
    for (std::size_t port = 0; port < d_sinks.size(); ++port) {
        graph.connect(d_receiver, static_cast<int>(port), d_sinks[port], 0);
    }
}

std::string symbol_recorder::error() const
{
    std::string first = d_receiver->error();
    for (const auto& port : d_sinks) {
        first = first.empty() ? port->error.message() : first;
    }
    return first;
}

std::vector<const capture::symbol_file*> symbol_recorder::ports() const
{
    std::vector<const capture::symbol_file*> files;
    files.reserve(d_sinks.size());
    for (const auto& port : d_sinks) {
        files.push_back(&port->file);
    }
    return files;
}

std::vector<symbol_history> symbol_recorder::finish(const capture::writer& sources)
{
    const auto names = capture::output_names::of_transmitters(d_folder);
    const auto count = static_cast<int>(d_sinks.size());
    Eigen::MatrixXd scores = Eigen::MatrixXd::Zero(count, count);
    for (int number = 0; number < count; ++number) {
        const capture::path source = d_folder / (names.stream(number) + capture::data_suffix);
        for (int port = 0; port < count && std::filesystem::exists(source); ++port) {
            const capture::symbol_file& file = d_sinks[port]->file;
            scores(number, port) =
                file.runs().empty() ? 0 : carriage(source, file, file.main_run());
        }
    }
    const std::vector<int> port_of = best_assignment(scores);
    std::vector<symbol_history> written;
    for (int number = 0; number < count; ++number) {
        capture::symbol_file& file = d_sinks[port_of[number]]->file;
        if (!file.runs().empty()) {
            const std::string name = names.symbols_prefix + std::to_string(number);
            file.finish(d_folder / name, sources.written());
            written.push_back(
                { name, file.runs().back().start + file.runs().back().length, file.main_run() });
        }
    }
    d_sinks.clear();
    return written;
}

void say_symbols(const std::vector<symbol_history>& recordings, std::optional<double> sample_rate)
{
    say();
    if (recordings.empty()) {
        say("No symbols were written, since no QAM, PSK or APSK was recognised.");
        return;
    }
    std::vector<std::vector<std::string>> rows{ { "recording", "modulation", "symbols", "rate",
                                                  "carrier", "MER" } };
    for (const auto& [name, length, run] : recordings) {
        const auto& [modulation, rate, carrier, input_offset] = run.facts;
        rows.push_back({ name, modulation, std::to_string(length),
                         sample_rate ? with_prefix(rate * *sample_rate, "Bd", 6)
                                     : fmt::format("{:.6g} a sample", rate),
                         sample_rate ? with_prefix(std::round(carrier * *sample_rate), "Hz", 5)
                                     : fmt::format("{:.6f} a sample", carrier),
                         fmt::format("{:.1f} dB", run.sinr_db) });
    }
    say_table(rows, 2);
}

} // namespace gr::bca::cli
