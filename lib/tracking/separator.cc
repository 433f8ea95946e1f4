// SPDX-License-Identifier: GPL-3.0-or-later
// Interface scaffold: passes the first inputs through, unlocked, until the tracker lands.
#include <gnuradio/bca/separator.h>

#include <algorithm>

namespace gr::bca {

template <typename Sample>
struct separator<Sample>::state {
    separator_settings settings;
    block_report report;
};

template <typename S> separator<S>::separator(const separator_settings& s) : d_state(new state{ s, {} }) { validate(s); d_state->report.ports.resize(s.num_outputs); }
template <typename S> separator<S>::~separator() = default;
template <typename S> const block_report& separator<S>::process(const S* const* in, S* const* out, std::size_t n)
{
    for (int k = 0; k < settings().num_outputs; ++k) std::copy_n(in[k], n, out[k]);
    d_state->report.length = n;
    return d_state->report;
}
template <typename S> void separator<S>::reset() {}
template <typename S> void separator<S>::shorten_memory() {}
template <typename S> void separator<S>::set_frozen(bool) {}
template <typename S> void separator<S>::set_alpha(double) {}
template <typename S> void separator<S>::set_objective(bca::objective) {}
template <typename S> void separator<S>::set_refine(bool) {}
template <typename S> void separator<S>::set_port_order(const std::vector<int>&) {}
template <typename S> const separator_settings& separator<S>::settings() const { return d_state->settings; }
template <typename S> int separator<S>::delay() const { return 0; }
template <typename S> std::vector<S> separator<S>::matrix() const { return std::vector<S>(settings().num_outputs * settings().num_inputs * settings().taps); }
template <typename S> std::vector<S> separator<S>::channel() const { return std::vector<S>(settings().num_outputs * settings().num_inputs); }

template class separator<std::complex<float>>;
template class separator<float>;

} // namespace gr::bca
