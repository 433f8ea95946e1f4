// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pmt/pmt.h>

#include <string>

namespace gr::bca::capture {

/*!
 * pmt::deserialize_str() for bytes that may be damaged. That function trusts every count that it
 * reads, so one wrong byte can make it fill gigabytes. Throws std::logic_error.
 */
pmt::pmt_t deserialize_checked(const std::string& bytes);

} // namespace gr::bca::capture
