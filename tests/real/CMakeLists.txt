# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_tests(real bca_real bca_test_support)
