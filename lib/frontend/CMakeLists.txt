# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_layer(frontend Eigen3::Eigen Volk::volk)
# Vector loops and their scalar tails must round alike, or outputs would depend on the chunking.
target_compile_options(bca_frontend PRIVATE -ffp-contract=off)
