# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_tests(models bca_models bca_test_support)
