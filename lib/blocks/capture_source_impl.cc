// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/capture_source_impl.h"

#include "capture/error.h"
#include "capture/open.h"

#include <gnuradio/io_signature.h>

#include <algorithm>

namespace gr::bca {

template <typename Sample>
auto capture_source<Sample>::make(const std::vector<std::string>& paths,
                                  int num_channels,
                                  const std::string& format,
                                  double sample_rate,
                                  bool repeat) -> sptr
{
    constexpr bool real = std::is_same_v<Sample, float>;
    capture::recording source =
        capture::open_recording(paths, { format, num_channels, sample_rate, 0, real });
    if (!real && !source.is_complex()) {
        throw capture::settings_error(source.name, "it holds real samples; use capture_source_f");
    }
    if (repeat && source.length() == capture::unknown_length) {
        throw capture::settings_error(source.name, "a pipe cannot be repeated");
    }
    const auto reader = std::make_shared<capture::reader>(std::move(source));
    for (const std::string& note : reader->notes()) {
        gr::logger("capture_source").warn("{:s}", note);
    }
    return gnuradio::make_block_sptr<capture_source_impl<Sample>>(reader, repeat, 0);
}

template <typename Sample>
capture_source_impl<Sample>::capture_source_impl(std::shared_ptr<capture::reader> reader,
                                                 bool repeat,
                                                 std::size_t padding)
    : gr::sync_block("capture_source",
                     io_signature::make(0, 0, 0),
                     io_signature::make(
                         reader->source().channels(), reader->source().channels(), sizeof(Sample))),
      d_reader(std::move(reader)), d_repeat(repeat), d_padding(padding),
      d_outputs(d_reader->source().channels())
{
    d_reader->set_patience([this] {
        boost::this_thread::interruption_point(); // lets stop() through a silent pipe
        return !d_finished;
    });
}

template <typename Sample>
std::uint64_t capture_source_impl<Sample>::length() const
{
    return d_reader->length() == capture::unknown_length ? 0 : d_reader->length();
}

template <typename Sample>
int capture_source_impl<Sample>::work(int noutput_items,
                                      gr_vector_const_void_star& /*input_items*/,
                                      gr_vector_void_star& output_items)
{
    std::transform(output_items.begin(), output_items.end(), d_outputs.begin(),
                   [](void* output) { return static_cast<Sample*>(output); });
    std::size_t count = 0;
    if (!d_finished) {
        d_error.attempt(*this->d_logger, [&] { count = replay(noutput_items); });
    }
    if (count == 0) {
        d_finished = true;
        count = pad(noutput_items);
    }
    return count > 0 ? static_cast<int>(count) : gr::block::WORK_DONE;
}

template <typename Sample>
std::size_t capture_source_impl<Sample>::replay(std::size_t count)
{
    if (d_repeat && d_position == d_reader->length()) {
        d_position = 0;
        d_next_segment = 0;
    }
    const std::uint64_t start = d_position;
    count = d_reader->read(start, d_outputs.data(), count);

    const capture::recording& source = d_reader->source();
    for (; d_next_segment < source.segments.size() &&
           source.segments[d_next_segment].start < start + count;
         ++d_next_segment) {
        for (tag_t& tag : d_tagger.tags(source, d_next_segment)) {
            tag.offset = this->nitems_written(0) + (source.segments[d_next_segment].start - start);
            tag.srcid = this->alias_pmt();
            for (unsigned port = 0; port < d_outputs.size(); ++port) {
                this->add_item_tag(port, tag);
            }
        }
    }
    d_position = start + count;
    return count;
}

template <typename Sample>
std::size_t capture_source_impl<Sample>::pad(std::size_t count)
{
    count = std::min(count, d_padding);
    d_padding -= count;
    for (Sample* output : d_outputs) {
        std::fill_n(output, count, Sample{});
    }
    return count;
}

template class capture_source<gr_complex>;
template class capture_source<float>;
template class capture_source_impl<gr_complex>;
template class capture_source_impl<float>;

} // namespace gr::bca
