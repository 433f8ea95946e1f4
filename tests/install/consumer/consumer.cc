// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/bca/separator.h>
#include <gnuradio/bca/separator_cc.h>

int main()
{
    const auto block = gr::bca::separator_cc::make(4, 2);
    const gr::bca::separator<gr_complex> core(block->settings());
    return core.matrix().size() == 8 ? 0 : 1;
}
