// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/first_error.h"
#include "commands.h"

#include <gnuradio/sync_block.h>

#include <cstdio>

namespace gr::bca::cli {

//! Takes the standard output for samples: what is said from now on goes to the standard error.
std::FILE* claim_standard_output();

//! Writes one of a separator's sources to a pipe, numbered as its recording would be.
class pipe_sink : public gr::sync_block
{
public:
    //! `delay` samples are dropped at the start, by which the separator lags.
    pipe_sink(std::FILE* pipe, const separate_options& options, int num_ports, int delay);

    // For after the run.
    bool was_locked() const { return d_was_locked; }
    std::string error() const { return d_error.message(); }

    int work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star& outputs) override;

private:
    void number_new_ports(const std::vector<const gr_complex*>& ports, int count);
    void write(const gr_complex* samples, int count);
    template <typename Number>
    void put(const std::vector<Number>& numbers);

    std::FILE* d_pipe;
    std::size_t d_source;
    pipe_format d_format;
    int d_to_drop;
    std::vector<int> d_ports; //!< of each source so far
    bool d_was_locked = false;
    first_error d_error;
};

} // namespace gr::bca::cli
