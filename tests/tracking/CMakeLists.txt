# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_tests(tracking bca_tracking bca_test_support)
