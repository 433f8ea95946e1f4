# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_tests(frontend bca_frontend bca_test_support)
