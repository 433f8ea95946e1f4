// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/block_log.h"

#include "capture/error.h"

#include <gnuradio/bca/separator.h>

#include <fmt/format.h>

#include <iterator>

namespace gr::bca::capture {
namespace {

//! Some 200 rows: few system calls, and little lost if the process is killed.
constexpr std::size_t buffer_bytes = 4096;

} // namespace

transmission& transmission::operator+=(const transmission& later)
{
    end = later.end;
    samples += later.samples;
    locked_samples += later.locked_samples;
    sinr_db_sum += later.sinr_db_sum;
    return *this;
}

block_log::block_log(const path& name, std::size_t num_ports)
    : d_file(file::create(name)), d_ports(num_ports)
{
    write_rows();
}

void block_log::start_block(std::size_t port, std::uint64_t position, const verdict& said)
{
    end_block(port, position);
    d_ports[port].said = said;
    if (d_rows.size() >= buffer_bytes) {
        write_rows();
    }
}

void block_log::mark_active(std::size_t port, std::size_t source)
{
    d_ports[port].active = true;
    d_ports[port].source = source;
}

void block_log::end_block(std::size_t port, std::uint64_t position)
{
    port_state& state = d_ports[port];
    const std::uint64_t length = position - state.start;
    if (state.said && length > 0) {
        verdict& said = *state.said;
        auto& history = state.history;
        if (state.active) {
            const transmission block{ state.start, position, length, said.locked ? length : 0,
                                      said.sinr_db * static_cast<double>(length) };
            if (history.empty() || history.back().end != state.start || said.new_source) {
                history.push_back(block);
            } else {
                history.back() += block;
            }
        }
        if (!history.empty()) {
            const verdict told = d_calibrating ? verdict{ lowest_sinr_db } : said;
            fmt::format_to(std::back_inserter(d_rows), "{},{},{:.2f},{:d}\n", state.start,
                           state.source, told.sinr_db, told.locked);
        }
        said.new_source = false; // in case the block goes on after a cut
    }
    state.start = position;
    state.active = false;
}

void block_log::end_blocks(std::uint64_t position)
{
    for (std::size_t port = 0; port < d_ports.size(); ++port) {
        end_block(port, position);
    }
}

void block_log::set_calibrating(std::uint64_t position, bool calibrating)
{
    if (calibrating != d_calibrating) {
        end_blocks(position);
        d_calibrating = calibrating;
    }
}

void block_log::flush(std::uint64_t position)
{
    end_blocks(position);
    write_rows();
    d_file.check_written();
}

void block_log::write_rows()
{
    try {
        d_file.write(d_file_size, d_rows.data(), d_rows.size());
    } catch (const file_error&) {
        d_file.resize(d_file_size); // leaves no half row
        throw;
    }
    d_file_size += d_rows.size();
    d_rows.clear();
}

} // namespace gr::bca::capture
