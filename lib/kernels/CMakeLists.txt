# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_layer(kernels hwy::hwy)
# Highway's small loops are only unrolled into registers at -O3.
target_compile_options(bca_kernels PRIVATE -O3)
# Bad samples never get this far, so complex products need no library call to recover infinities.
target_compile_options(bca_kernels PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)
