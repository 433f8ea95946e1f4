// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/port_names.h"

#include <gnuradio/bca/settings.h>

namespace gr::bca {
namespace {

// As many as can be on the air, and as many again in a pause.
constexpr std::size_t most_names = 2 * std::size_t{ max_inputs };

template <typename Entry, typename Test>
void erase_where(std::deque<Entry>& entries, const Test& holds)
{
    entries.erase(std::remove_if(entries.begin(), entries.end(), holds), entries.end());
}

template <typename Entry>
void put_first(std::deque<Entry>& entries, Entry entry)
{
    erase_where(entries, [&](const Entry& old) { return old.name == entry.name; });
    entries.push_front(std::move(entry));
    entries.resize(std::min(entries.size(), most_names));
}

bool holds(const std::vector<int>& names, int name)
{
    return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_same_rate(double rate, const modem_state& modem)
{
    // Crystals agree to 100 ppm, and a short window measures a rate about as well.
    return std::abs(rate / modem.clock.rate - 1) < 1e-3;
}

} // namespace

int port_names::of_linear(int tracker_id)
{
    const auto known = std::find_if(d_linear.begin(), d_linear.end(),
                                    [&](linear_name one) { return one.tracker_id == tracker_id; });
    put_first(d_linear, { tracker_id, known != d_linear.end() ? known->name : ++d_last_name });
    return d_linear.front().name;
}

int port_names::tracker_id(int name) const
{
    const auto known = std::find_if(d_linear.begin(), d_linear.end(),
                                    [&](linear_name one) { return one.name == name; });
    return known != d_linear.end() ? known->tracker_id : 0;
}

void port_names::give(int name, int tracker_id)
{
    erase_where(d_linear, [&](linear_name one) { return one.tracker_id == tracker_id; });
    put_first(d_linear, { tracker_id, name });
}

void port_names::remember(int name, const modem_state& modem, column_vector signature)
{
    put_first(d_fingerprints, { name, modem.points, modem.clock.rate, std::move(signature) });
}

int port_names::recall(const user& one, const std::vector<int>& taken) const
{
    const modem_state& modem = *modem_of(one.fit.model);
    int best = 0;
    // The squared distance between signatures, but for their phase, in units of their power.
    double nearest = 0.1;
    for (const fingerprint& known : d_fingerprints) {
        const double powers = known.signature.squaredNorm() + one.signature.squaredNorm();
        const double distance = 2 - 4 * std::abs(known.signature.dot(one.signature)) / powers;
        if (!holds(taken, known.name) && known.points == modem.points &&
            is_same_rate(known.rate, modem) && distance < nearest) {
            nearest = distance;
            best = known.name;
        }
    }
    return best;
}

int port_names::assign(const user& one, int tracker_id, const std::vector<int>& taken)
{
    const int name = tracker_id != 0 ? of_linear(tracker_id) : 0;
    // To the tracker, a stranger on a known bearing is the transmitter that it knew there.
    const auto is_another = [&](const fingerprint& known) {
        return known.name == name && !is_same_rate(known.rate, *modem_of(one.fit.model));
    };
    return name == 0 || holds(taken, name) ||
                   std::any_of(d_fingerprints.begin(), d_fingerprints.end(), is_another)
               ? ++d_last_name
               : name;
}

} // namespace gr::bca
