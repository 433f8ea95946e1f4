// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/capture_sink_impl.h"

#include "blocks/array_ports.h"

namespace gr::bca {

template <typename Sample>
auto capture_sink<Sample>::make(const std::string& path,
                                int num_inputs,
                                capture_contents contents,
                                double sample_rate,
                                double frequency,
                                bool overwrite) -> sptr
{
    if (path.empty()) {
        throw std::invalid_argument("path must not be empty");
    }
    capture::validate_tuning(sample_rate, frequency);
    const auto names = contents == capture_contents::ANTENNAS
                           ? capture::output_names::of_antennas(path)
                           : capture::output_names::of_transmitters(path);
    return gnuradio::make_block_sptr<capture_sink_impl<Sample>>(
        capture_sink_settings{ names, num_inputs, sample_rate, frequency, overwrite });
}

template <typename Sample>
capture_sink_impl<Sample>::capture_sink_impl(const capture_sink_settings& settings)
    : gr::sync_block(
          "capture_sink", antenna_ports<Sample>(settings.num_inputs), io_signature::make(0, 0, 0)),
      d_settings(settings), d_writer(settings.names,
                                     settings.num_inputs,
                                     std::is_same_v<Sample, gr_complex>,
                                     settings.overwrite),
      d_to_drop(settings.delay)
{
    std::vector<tag_facts> no_tags(1);
    heed(no_tags);
}

template <typename Sample>
int capture_sink_impl<Sample>::work(int noutput_items,
                                    gr_vector_const_void_star& input_items,
                                    gr_vector_void_star& /*output_items*/)
{
    const bool written =
        d_error.attempt(*this->d_logger, [&] { write(input_items, noutput_items); });
    return written ? noutput_items : gr::block::WORK_DONE;
}

template <typename Sample>
bool capture_sink_impl<Sample>::stop()
{
    return d_error.attempt(*this->d_logger, [&] {
        d_writer.commit();
        if (d_settings.publish && error().empty()) {
            d_writer.place().publish();
        }
    });
}

template <typename Sample>
auto capture_sink_impl<Sample>::read_tags(int count) -> tagged_samples
{
    tagged_samples tagged;
    std::vector<tag_t> tags;
    for (int input = 0; input < d_settings.num_inputs; ++input) {
        this->get_tags_in_window(tags, input, 0, count);
        for (const tag_t& tag : tags) {
            const std::uint64_t index = tag.offset - this->nitems_read(input);
            tagged.try_emplace(index, d_settings.num_inputs).first->second[input].add(tag);
        }
    }
    return tagged;
}

template <typename Sample>
void capture_sink_impl<Sample>::write(const gr_vector_const_void_star& inputs, int count)
{
    std::uint64_t done = std::min<std::uint64_t>(d_to_drop, count);
    d_to_drop -= done;
    for (auto& [index, facts] : read_tags(count)) {
        if (index > done) {
            d_writer.write(inputs.data(), done, index - done);
            done = index;
        }
        heed(facts);
    }
    d_writer.write(inputs.data(), done, count - done);
}

template <typename Sample>
void capture_sink_impl<Sample>::heed(std::vector<tag_facts>& inputs)
{
    // The parameters outrank the tags, which stock resamplers and filters leave stale.
    tag_facts& first = inputs.front();
    if (d_settings.sample_rate != 0) {
        first.rate = d_settings.sample_rate;
    }
    if (d_settings.frequency != 0) {
        first.frequency = d_settings.frequency;
    }
    if (first.rate) {
        d_writer.set_sample_rate(*first.rate);
    }
    const capture::recording& so_far = d_writer.written();
    if (const auto next =
            first.segment_after(so_far.segments.back(), d_writer.length(), so_far.sample_rate)) {
        d_writer.start_segment(*next);
    }
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (const auto verdict = inputs[input].verdict()) {
            d_writer.start_block(input, *verdict);
        }
    }
}

template class capture_sink<gr_complex>;
template class capture_sink<float>;
template class capture_sink_impl<gr_complex>;
template class capture_sink_impl<float>;

} // namespace gr::bca
