# SPDX-License-Identifier: GPL-3.0-or-later
# Another project that uses the installed gr-bca; .ci/check-install builds it.
cmake_minimum_required(VERSION 3.18)
project(consumer CXX C)

find_package(gnuradio-bca 0.2 REQUIRED)
add_executable(consumer consumer.cc)
target_link_libraries(consumer PRIVATE gnuradio::gnuradio-bca)
