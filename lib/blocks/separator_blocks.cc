// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_adapter.h"

#include <gnuradio/bca/dca_separator_ff.h>
#include <gnuradio/bca/separator_cc.h>
#include <gnuradio/bca/separator_ff.h>

namespace gr::bca {

separator_cc::sptr separator_cc::make(int num_inputs,
                                      int num_outputs,
                                      int block_length,
                                      bca::objective objective,
                                      double alpha,
                                      bool refine,
                                      bool remove_dc,
                                      int taps,
                                      bool bursts,
                                      double live_rate)
{
    separator_settings settings{ num_inputs, num_outputs, block_length };
    settings.objective = objective;
    settings.alpha = alpha;
    settings.refine = refine;
    settings.remove_dc = remove_dc;
    settings.taps = taps;
    settings.bursts = bursts;
    settings.live_rate = live_rate;
    return stream_adapter<separator_cc>::create("separator_cc", settings);
}

separator_ff::sptr separator_ff::make(int num_inputs,
                                      int num_outputs,
                                      int block_length,
                                      bca::objective objective,
                                      double alpha,
                                      bool refine)
{
    separator_settings settings{ num_inputs, num_outputs, block_length };
    settings.objective = objective;
    settings.alpha = alpha;
    settings.refine = refine;
    return stream_adapter<separator_ff>::create("separator_ff", settings);
}

dca_separator_ff::sptr dca_separator_ff::make(
    int num_inputs, int num_outputs, int block_length, bca::contrast contrast, double beta)
{
    separator_settings settings{ num_inputs, num_outputs, block_length, method::DCA };
    settings.contrast = contrast;
    settings.beta = beta;
    return stream_adapter<dca_separator_ff>::create("dca_separator_ff", settings);
}

} // namespace gr::bca
