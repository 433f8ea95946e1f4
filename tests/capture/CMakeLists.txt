# SPDX-License-Identifier: GPL-3.0-or-later
find_package(LibArchive REQUIRED)
bca_add_tests(capture bca_capture gnuradio::gnuradio-pmt LibArchive::LibArchive)
