# SPDX-License-Identifier: GPL-3.0-or-later
# Nothing but the kernels, so that .ci/check-aarch64 can cross-build this folder.
bca_add_tests(kernels bca_kernels)
