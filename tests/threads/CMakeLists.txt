# SPDX-License-Identifier: GPL-3.0-or-later
# Apart from tests/blocks, so that ThreadSanitizer's build can be small.
bca_add_tests(threads bca_blocks bca_sim gnuradio::gnuradio-blocks)
