// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/tracker.h"

#include "tracking/appraisal.h"

#include <algorithm>

namespace gr::bca {
namespace {

// Blocks between reviews of the models, and between searches of input that stays unresolved.
// Both are a few per cent of the work of following for that long.
constexpr int longest_review_wait = 64;
constexpr int longest_retry_wait = 512;
// Blocks that can be skimmed leave a review little to find, and count for this much less.
constexpr int skims_for_each_tick = 8;
// Impulses come in spells.
constexpr int wary_spell = 8;
// A stretch shorter than both of these, and than most of a block, keeps the last matrix.
constexpr double shortest_lesson = 128;
constexpr double shortest_burst_lesson = 32;
constexpr double samples_for_each_input = 4;
constexpr double most_of_a_block = 0.75;

} // namespace

tracker::tracker(const separator_settings& settings)
    : d_settings(settings), d_follower(settings), d_skimmer(settings), d_space(settings),
      d_search(settings, d_space), d_real_follower(settings), d_tap_search(settings, d_space),
      d_ports(settings), d_review(longest_review_wait), d_retry(longest_retry_wait)
{
    d_state.rows.resize(0, settings.num_inputs * settings.taps + 1);
}

bool tracker::too_short(const observation& block) const
{
    const double lesson = std::max(d_settings.bursts ? shortest_burst_lesson : shortest_lesson,
                                   samples_for_each_input * block.inputs());
    return block.count() < std::min(lesson, most_of_a_block * d_settings.block_length);
}

const kernels::planar*
tracker::skim(const sample* const* inputs, std::size_t length, observation& block)
{
    if (uses_block_solver(d_settings) || d_wary_blocks > 0 || d_review.due() ||
        !d_skimmer.applies(d_state, length)) {
        return nullptr;
    }
    d_trial = d_state;
    if (!d_skimmer.skim(d_trial, inputs, length, block)) {
        return nullptr;
    }
    std::swap(d_state, d_trial);
    if (d_state.blocks_followed % skims_for_each_tick == 0) {
        d_review.tick();
    }
    d_heard = true;
    return &d_skimmer.outputs();
}

bool tracker::follow(observation& block)
{
    d_heard = block.count() > (d_started ? 0 : block.inputs());
    if (!d_heard) {
        return true;
    }
    if (block.rails() == 1) {
        follow_real(block);
        return true;
    }
    if (d_started && too_short(block)) {
        d_follower.follow(d_state, block, follower::task::hold, false);
        return true;
    }

    const bool screen_first = !d_started || d_wary_blocks > 0;
    const auto screen = [&] {
        const bool hit = d_screen.apply(block);
        d_wary_blocks = hit ? wary_spell : std::max(d_wary_blocks - 1, 0);
        return hit;
    };
    if (screen_first) {
        screen();
    }
    if (!d_started) {
        return false;
    }
    const bool review = d_review.tick();
    verdict found = try_following(block, review);
    if (found != verdict::calm && !screen_first && screen()) {
        found = try_following(block, review);
    }
    if (found == verdict::lost) {
        return false;
    }
    std::swap(d_state, d_trial);
    if (looks_unresolved(d_state) && d_retry.tick()) {
        search_again(block);
    }
    return true;
}

void tracker::follow_real(observation& block)
{
    if (d_started && too_short(block)) {
        real_follower::hold(d_state, block);
        return;
    }
    // Outliers beyond this share are a source's own heavy tails, which DCA lives on.
    const std::size_t samples_for_each_impulse = d_settings.method == method::DCA ? 1000 : 100;
    d_screen.apply(block, block.length() / samples_for_each_impulse + 1);
    adopt(d_real_follower.next(d_state, block));
    d_started = true;
}

verdict tracker::try_following(observation& block, bool review)
{
    d_trial = d_state;
    if (!uses_block_solver(d_settings)) {
        return d_follower.follow(d_trial, block, follower::task::refine, review);
    }
    if (d_trial.size() > 0) {
        array_survey survey = survey_array(block, d_settings.num_outputs);
        survey.rank = d_trial.rank;
        d_space.prepare(block, survey);
        d_search.solve_again(d_trial);
    }
    return d_follower.follow(d_trial, block, follower::task::assess, review);
}

ensemble tracker::run_search(observation& block, const ensemble& known)
{
    const double known_noise = known.remembered > 0 ? d_noise_level : 0;
    array_survey survey =
        survey_array(block, d_settings.num_outputs * d_settings.taps, known_noise);
    d_space.prepare(block, survey);
    if (d_settings.taps > 1) {
        return d_tap_search.run(known);
    }
    ensemble found = d_search.run(known);
    // In a short block, transmitters of like strength can pass for the noise.
    const int room = std::min(d_settings.num_outputs, block.inputs() - survey.dead);
    if (survey.rank < room && count_tracks(found, nulls_the_spare) > 0) {
        survey.rank = room;
        d_space.prepare(block, survey);
        ensemble wider = d_search.run(found);
        if (wider.size() > found.size() && outweighs(wider, found)) {
            return wider;
        }
    }
    return found;
}

void tracker::acquire(observation& block)
{
    adopt(run_search(block, d_state));
    d_retry.restart();
    d_started = true;
}

void tracker::search_again(observation& block)
{
    d_screen.apply(block);
    ensemble found = run_search(block, {});
    if (should_replace(d_state, found)) {
        adopt(std::move(found));
    }
}

void tracker::adopt(ensemble found)
{
    d_ports.hand_over(d_state, found);
    d_state = std::move(found);
    d_noise_level = d_state.noise.has_spare() ? d_state.noise.level() : d_noise_level;
    d_review.restart();
}

void tracker::advance(std::size_t samples)
{
    for (track& source : d_state.tracks) {
        source.model.advance(samples);
    }
}

void tracker::shorten_memory()
{
    // As if the rows had just been found: -20 dB.
    constexpr double doubt = 0.01;
    for (track& source : d_state.tracks) {
        source.error = std::max(source.error, doubt);
    }
    d_state.remembered = std::min<double>(d_state.remembered, d_settings.block_length);
    d_review.restart();
}

} // namespace gr::bca
