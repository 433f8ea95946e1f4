# SPDX-License-Identifier: GPL-3.0-or-later
# The kernels and their tests alone, which cross-build without GNU Radio; see .ci/check-aarch64.
cmake_minimum_required(VERSION 3.18)
project(gr-bca-kernels CXX)
get_filename_component(PROJECT_SOURCE_DIR ../.. ABSOLUTE)
set(CMAKE_CXX_STANDARD 17)

find_package(hwy REQUIRED CONFIG)
find_package(GTest REQUIRED CONFIG)
include(GoogleTest)
include(${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
enable_testing()

add_subdirectory(${PROJECT_SOURCE_DIR}/lib/kernels lib)
add_subdirectory(${PROJECT_SOURCE_DIR}/tests/kernels tests)
target_sources(test_kernels PRIVATE hide_crypto.cc)
