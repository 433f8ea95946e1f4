// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/output_names.h"

namespace gr::bca::capture {

/*!
 * The place for a collection while it is written. Where there is earlier output, that is a folder
 * of its own, so that a run that fails costs nothing. Every failure throws file_error.
 */
class draft
{
public:
    //! Refuses earlier output unless it may be overwritten. `aside`: a folder of its own anyway.
    draft(output_names names, bool overwrite, bool aside = false);
    //! Removes what has not replaced the earlier output.
    ~draft();
    draft(const draft&) = delete;
    draft& operator=(const draft&) = delete;

    const path& folder() const { return is_pending() ? d_aside : d_names.folder; }
    //! Whether earlier output still has the names.
    bool is_pending() const { return !d_aside.empty(); }
    //! Replaces all the earlier output. Files that are open stay so.
    void publish();

private:
    output_names d_names;
    path d_aside;
};

} // namespace gr::bca::capture
