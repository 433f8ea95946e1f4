// SPDX-License-Identifier: GPL-3.0-or-later
// Written for ThreadSanitizer: every setter, getter and command meets a running flowgraph.
#include <gnuradio/bca/separator_cc.h>
#include <gnuradio/bca/simulator.h>
#include <gnuradio/blocks/message_debug.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/top_block.h>

#include <gmock/gmock.h>

#include <array>
#include <chrono>
#include <functional>
#include <thread>

namespace gr::bca {
namespace {

constexpr int antennas = 3;
constexpr int ports = 2;
constexpr int block_length = 256;
constexpr int rounds = 12;

class running_separator : public ::testing::Test
{
protected:
    void SetUp() override
    {
        sim::simulator air(
            sim::make_scene(antennas, { sim::modulation::QPSK, sim::modulation::QAM16 }, 30));
        constexpr int length = 16 * block_length;
        std::vector heard(antennas, std::vector<gr_complex>(length));
        const std::array rows{ heard[0].data(), heard[1].data(), heard[2].data() };
        air.generate(rows.data(), nullptr, length);

        for (int i = 0; i < antennas; ++i)
            top->connect(blocks::vector_source_c::make(heard[i], true), 0, block, i);
        for (int k = 0; k < ports; ++k)
            top->connect(block, k, blocks::null_sink::make(sizeof(gr_complex)), 0);
        top->msg_connect(block, "status", listener, "store");
        block->set_status_interval(1);
        top->start();
    }

    void TearDown() override
    {
        top->stop();
        top->wait();
    }

    // Each block sends a status message. A stalled flowgraph runs into the test's time limit.
    void wait_for_blocks(std::size_t count)
    {
        const auto wanted = listener->num_messages() + count;
        while (listener->num_messages() < wanted)
            std::this_thread::sleep_for(std::chrono::microseconds(100));
    }

    void command(const char* name, const pmt::pmt_t& value)
    {
        block->_post(pmt::intern("command"), pmt::cons(pmt::intern(name), value));
    }

    // The pause lets the flowgraph touch what an action touched before the next action's lock
    // orders the two, which would hide a missing lock from ThreadSanitizer.
    std::thread repeat(std::vector<std::function<void(int)>> actions)
    {
        return std::thread([this, actions = std::move(actions)] {
            for (int round = 0; round < rounds; ++round) {
                for (const auto& action : actions) {
                    action(round);
                    std::this_thread::sleep_for(std::chrono::milliseconds(2));
                    wait_for_blocks(1);
                }
            }
        });
    }

    std::thread use_setters()
    {
        return repeat({
            [this](int round) { block->set_alpha(round % 2 * 0.5); },
            [this](int round) { block->set_objective(static_cast<objective>(round % 4)); },
            [this](int round) { block->set_refine(round % 3 != 0); },
            [this](int round) { block->set_frozen(round % 5 == 0); },
            [this](int round) { block->set_status_interval(1 + round % 2); },
            [this](int) {
                block->set_port_order({ 1, 0 });
            },
            [this](int) { block->reset(); },
        });
    }

    std::thread use_commands()
    {
        return repeat({
            [this](int round) { command("alpha", pmt::from_double(round % 3)); }, // 2 is refused
            [this](int round) { command("objective", pmt::from_long(round % 4)); },
            [this](int round) { command("refine", pmt::from_bool(round % 2 == 0)); },
            [this](int round) { command("freeze", pmt::from_bool(round % 4 == 0)); },
            [this](int) {
                command("port_order", pmt::init_s32vector(ports, std::vector{ 1, 0 }));
            },
            [this](int) { command("reset", pmt::PMT_T); },
        });
    }

    std::thread use_getters()
    {
        return repeat({
            [this](int) { EXPECT_EQ(block->sinr().size(), ports); },
            [this](int) { EXPECT_EQ(block->locked().size(), ports); },
            [this](int) { EXPECT_EQ(block->matrix().size(), ports * antennas); },
            [this](int) { EXPECT_EQ(block->channel().size(), ports * antennas); },
            [this](int) { EXPECT_LE(block->num_sources(), antennas); },
            [this](int) { EXPECT_LE(block->settings().alpha, 1); },
            [this](int) { EXPECT_GT(block->status_interval(), 0); },
        });
    }

    top_block_sptr top = make_top_block("threads");
    separator_cc::sptr block = separator_cc::make(antennas, ports, block_length);
    blocks::message_debug::sptr listener = blocks::message_debug::make();
};

TEST_F(running_separator, locks_again_after_setters_getters_and_commands_from_three_threads)
{
    block->set_log_level("error");
    std::array threads{ use_setters(), use_commands(), use_getters() };
    for (auto& thread : threads)
        thread.join();

    // Commands are carried out in order, so the last one shows that all were.
    constexpr double last_alpha = 0.25;
    command("objective", pmt::intern("J21"));
    command("refine", pmt::PMT_T);
    command("freeze", pmt::PMT_F);
    command("alpha", pmt::from_double(last_alpha));
    while (block->settings().alpha != last_alpha)
        wait_for_blocks(1);
    block->set_alpha(0);
    wait_for_blocks(50);

    EXPECT_THAT(block->locked(), ::testing::Each(true));
    EXPECT_FALSE(block->frozen());
    EXPECT_EQ(block->num_sources(), ports);
}

} // namespace
} // namespace gr::bca
