// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/skimmer.h"

#include "tracking/appraisal.h"
#include "tracking/quality.h"

#include <algorithm>

namespace gr::bca {
namespace {

constexpr std::size_t lesson_part = 4;
// A lesson gives gain and phase to a hundredth of a dB, and a sound covariance.
constexpr std::size_t shortest_lesson = 512;
constexpr std::size_t samples_for_each_input = 16;
// A long memory: the row's error in one direction is that of learning from this many lessons.
constexpr double remembered_lessons = 16;
// A block that is 1 dB worse than its lesson holds something that the lesson does not.
constexpr double changed_disturbance_ratio = 1.26;

bool is_still(const track& source)
{
    return source.locked && is_sure(source) && source.model.grid()->frequency == 0;
}

} // namespace

skimmer::skimmer(const separator_settings& settings)
    : d_follower(settings), d_lesson(settings.num_inputs * settings.taps, 2, settings.remove_dc)
{
}

std::size_t skimmer::lesson_length(std::size_t length) const
{
    return std::max(
        { length / lesson_part, shortest_lesson, samples_for_each_input * d_lesson.inputs() });
}

bool skimmer::applies(const ensemble& state, std::size_t length) const
{
    const std::size_t lesson = lesson_length(length);
    const auto settled = [&](const track& source) {
        return is_still(source) &&
               source.error * remembered_lessons * static_cast<double>(lesson) < source.disturbance;
    };
    return state.size() > 0 && 2 * lesson <= length &&
           std::all_of(state.tracks.begin(), state.tracks.end(), settled);
}

bool skimmer::skim(ensemble& state,
                   const sample* const* inputs,
                   std::size_t length,
                   observation& whole)
{
    // The block's end, so that a newcomer that no output hears is still noticed in its first block.
    const std::size_t lesson = lesson_length(length);
    d_lesson.load(inputs, length - lesson, lesson);
    if (d_lesson.count() < static_cast<double>(lesson) ||
        d_follower.follow(state, d_lesson, follower::task::refine, false) != verdict::calm) {
        return false;
    }
    whole.glance(inputs, 0, length);
    whole.mix(state.rows, d_outputs);
    d_residual.resize(1, length);
    for (int i = 0; i < state.size(); ++i) {
        track& source = state.tracks[i];
        const double expected = source.reading.disturbance;
        source_model model = source.model; // its gain and phase stay those that the row was given
        source.reading =
            model.read(d_outputs.row(i), { length, whole.count() }, d_residual.mutable_row(0));
        if (!is_still(source) ||
            !(source.reading.disturbance < changed_disturbance_ratio * expected) ||
            model.grid()->frequency != 0) {
            return false;
        }
    }
    rate(state, whole.count());
    return true;
}

} // namespace gr::bca
