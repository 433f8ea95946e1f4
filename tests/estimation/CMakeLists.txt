# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_tests(estimation bca_estimation)
