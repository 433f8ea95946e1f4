// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/draft.h"

#include "capture/error.h"

#include <cerrno>
#include <cstdlib>
#include <set>
#include <utility>

namespace gr::bca::capture {
namespace {

namespace fs = std::filesystem;

void check(const path& name, const std::error_code& failure, const std::string& what)
{
    if (failure) {
        throw file_error(name.string(), what + ": " + failure.message());
    }
}

} // namespace

draft::draft(output_names names, bool overwrite, bool aside) : d_names(std::move(names))
{
    if (!overwrite) {
        d_names.refuse_existing();
    }
    std::error_code failure;
    fs::create_directories(d_names.folder, failure);
    check(d_names.folder, failure, "cannot make this folder");
    if (aside || !d_names.existing().empty()) {
        std::string name = (d_names.folder / (d_names.collection + ".part-XXXXXX")).string();
        if (mkdtemp(name.data()) == nullptr) {
            check(d_names.folder, { errno, std::generic_category() }, "cannot write here");
        }
        d_aside = name;
    }
}

draft::~draft()
{
    if (std::error_code ignored; is_pending()) {
        fs::remove_all(d_aside, ignored);
    }
}

void draft::publish()
{
    if (!is_pending()) {
        return;
    }
    // From here on the earlier output is no longer whole, so a failure must keep the new.
    output_names fresh = d_names;
    fresh.folder = std::exchange(d_aside, {});
    const std::vector<path> earlier = d_names.existing();
    std::set<path> stale(earlier.begin(), earlier.end());
    std::error_code failure;
    for (const path& name : fresh.existing()) {
        const path place = d_names.folder / name.filename();
        fs::rename(name, place, failure);
        check(place, failure, "cannot be replaced by " + name.string());
        stale.erase(place);
    }
    stale.insert(fresh.folder);
    for (const path& name : stale) {
        fs::remove(name, failure);
        check(name, failure, "cannot be removed");
    }
}

} // namespace gr::bca::capture
