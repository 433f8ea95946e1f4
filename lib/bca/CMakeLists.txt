# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_layer(bca bca_kernels Eigen3::Eigen)
# Bad samples never get this far, so complex products need no library call to recover infinities.
target_compile_options(bca_bca PUBLIC $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)
