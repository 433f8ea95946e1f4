// SPDX-License-Identifier: GPL-3.0-or-later
#include "scan/search.h"

#include "excerpt.h"
#include "progress.h"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <mutex>

namespace gr::bca::cli {
namespace {

//! In Hz: a tenth of the 12.5 kHz between narrow channels, while frames last about a millisecond.
constexpr double resolution = 1250;
//! At low rates, enough to tell the floor from the signals. At high ones, what fits the cache.
constexpr double fewest_bins = 256;
constexpr double most_bins = 1 << 14;

//! The mean power in a grid of about a page's resolution.
class spectrogram
{
public:
    spectrogram(Index bins, Index frames)
        : d_bins_per_column(std::max<Index>(bins / most_columns, 1)),
          d_frames_per_row(frames / most_rows + 1),
          d_sums(Eigen::ArrayXXd::Zero(bins / d_bins_per_column, frames / d_frames_per_row + 1)),
          d_frames(Eigen::ArrayXd::Zero(d_sums.cols()))
    {
    }

    void add(const Eigen::ArrayXXf& power, Index first_frame)
    {
        for (Index frame = 0; frame < power.cols(); ++frame) {
            const Index row = (first_frame + frame) / d_frames_per_row;
            d_sums.col(row) +=
                Eigen::ArrayXXf::Map(&power(0, frame), d_bins_per_column, d_sums.rows())
                    .colwise()
                    .mean()
                    .transpose()
                    .cast<double>();
            ++d_frames(row);
        }
    }

    std::string text(const capture::recording& source, Index hop) const
    {
        const double rate = *source.sample_rate;
        std::string lines = "time_s,centre_hz";
        const auto end = std::back_inserter(lines);
        const auto step = static_cast<double>(d_bins_per_column);
        for (Index column = 0; column < d_sums.rows(); ++column) {
            const double bin = static_cast<double>(column) * step + (step - 1) / 2;
            fmt::format_to(end, ",{:.9g}", (bin / static_cast<double>(2 * hop) - 0.5) * rate);
        }
        for (Index row = 0; row < d_sums.cols() && d_frames(row) > 0; ++row) {
            const double middle =
                (static_cast<double>(row * d_frames_per_row) + (d_frames(row) + 1) / 2) *
                static_cast<double>(hop);
            const auto centre =
                capture::piece_at(source.segments, static_cast<std::uint64_t>(middle))->frequency;
            fmt::format_to(end, "\n{:.9g},{}", middle / rate,
                           centre ? fmt::to_string(*centre) : "");
            for (const double sum : d_sums.col(row)) {
                fmt::format_to(end, ",{:.1f}",
                               10 * std::log10(std::max(sum / d_frames(row), silence)));
            }
        }
        return lines + "\n";
    }

private:
    static constexpr Index most_columns = 512;
    static constexpr Index most_rows = 400;
    static constexpr double silence = 1e-3;

    Index d_bins_per_column;
    Index d_frames_per_row;
    Eigen::ArrayXXd d_sums;
    Eigen::ArrayXd d_frames;
};

band_search plan(const std::vector<survey::band>& found, bool is_filled, const input& from)
{
    const double rate = *from.source().sample_rate;
    const channel_plan whole{ from.options().offset, from.options().bandwidth.value_or(rate) };
    std::vector<channel_plan> channels;
    for (const survey::band& each : found) {
        if (std::abs(each.centre() * rate - whole.offset) <= whole.bandwidth / 2) {
            channels.push_back({ std::trunc(each.centre() * rate),
                                 std::min(std::ceil(each.width() * rate), rate) });
        }
    }
    // A signal that fills the band looks like its floor, and only the separator can tell.
    const bool stand_out = !channels.empty();
    if (is_filled || !stand_out) {
        channels.push_back(whole);
    }
    return { channels, stand_out, {} };
}

} // namespace

band_search search_band(const input& from, int threads)
{
    const std::uint64_t length = from.reader()->length();
    const double bins = std::clamp(*from.source().sample_rate / resolution, fewest_bins, most_bins);
    const survey::detector detector(from.excerpt(), length, static_cast<Index>(bins));

    std::mutex mutex;
    survey::bin_covariances occupied = detector.nothing();
    spectrogram picture(detector.bins(), static_cast<Index>(length) / detector.hop());
    std::atomic<std::uint64_t> next = 0;
    const auto work = [&] {
        capture::reader reader(from.source());
        reader.set_offsets(from.offsets());
        for (std::uint64_t start = 0;
             !interrupted() && (start = next.fetch_add(detector.stride())) < length;) {
            const survey::detection found =
                detector.detect(read_stretch(reader, start, detector.stride() + detector.hop()));
            const std::scoped_lock lock(mutex);
            occupied += found.occupied;
            picture.add(found.power, static_cast<Index>(start) / detector.hop());
        }
    };
    std::vector<std::future<void>> workers(threads);
    std::generate(workers.begin(), workers.end(),
                  [&] { return std::async(std::launch::async, work); });
    progress line(length, "Searching: ");
    for (std::future<void>& worker : workers) {
        while (worker.wait_for(progress::interval) != std::future_status::ready) {
            line.show(std::min(next.load(), length));
        }
        worker.get();
    }
    if (interrupted()) {
        throw std::runtime_error("interrupted; nothing was written");
    }
    band_search result = plan(survey::occupied_channels(occupied), detector.is_filled(), from);
    result.spectrogram = picture.text(from.source(), detector.hop());
    return result;
}

} // namespace gr::bca::cli
