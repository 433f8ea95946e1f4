# SPDX-License-Identifier: GPL-3.0-or-later
find_package(Boost REQUIRED)
bca_add_layer(sim Eigen3::Eigen Boost::boost)
# Vector loops and their scalar tails must round alike, or the stream would depend on its chunking.
target_compile_options(bca_sim PRIVATE -ffp-contract=off)
