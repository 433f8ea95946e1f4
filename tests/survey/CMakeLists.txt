# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_tests(survey bca_survey bca_test_support)
