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
#include <thread>

namespace gr::bca {
namespace {

constexpr int antennas = 3;
constexpr int ports = 2;
constexpr int block_length = 256;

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

    void use_setters(int round)
    {
        block->set_alpha(round % 2 * 0.5);
        block->set_objective(static_cast<objective>(round % 4));
        block->set_refine(round % 3 != 0);
        block->set_frozen(round % 5 == 0);
        block->set_port_order({ 1, 0 });
        block->set_status_interval(1 + round % 2);
        if (round % 7 == 0)
            block->reset();
    }

    void use_commands(int round)
    {
        command("alpha", pmt::from_double(round % 3)); // 2 is refused
        command("objective", pmt::from_long(round % 4));
        command("refine", pmt::from_bool(round % 2 == 0));
        command("freeze", pmt::from_bool(round % 4 == 0));
        command("port_order", pmt::init_s32vector(ports, std::vector{ 1, 0 }));
        command("reset", pmt::from_bool(round % 6 == 0));
    }

    void use_getters()
    {
        EXPECT_THAT(block->sinr(), ::testing::Each(::testing::Lt(100)));
        EXPECT_EQ(block->locked().size(), ports);
        EXPECT_EQ(block->matrix().size(), ports * antennas);
        EXPECT_EQ(block->channel().size(), ports * antennas);
        EXPECT_LE(block->num_sources(), antennas);
        EXPECT_LE(block->settings().alpha, 1);
        EXPECT_GT(block->status_interval(), 0);
        EXPECT_EQ(block->delay(), 0);
    }

    top_block_sptr top = make_top_block("threads");
    separator_cc::sptr block = separator_cc::make(antennas, ports, block_length);
    blocks::message_debug::sptr listener = blocks::message_debug::make();
};

TEST_F(running_separator, locks_again_after_setters_getters_and_commands_from_three_threads)
{
    block->set_log_level("error");
    const auto repeat = [this](auto action) {
        return std::thread([this, action] {
            for (int round = 0; round < 30; ++round) {
                action(round);
                wait_for_blocks(1);
            }
        });
    };
    std::array threads{ repeat([this](int round) { use_setters(round); }),
                        repeat([this](int round) { use_commands(round); }),
                        repeat([this](int) { use_getters(); }) };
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
