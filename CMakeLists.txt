# SPDX-License-Identifier: GPL-3.0-or-later
cmake_minimum_required(VERSION 3.18)
project(gr-bca VERSION 0.2.0 LANGUAGES CXX C
        DESCRIPTION "Blind separation of co-channel transmitters for GNU Radio")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(BCA_TESTS "Build the tests" OFF)
option(BCA_BENCHMARKS "Build the benchmarks" OFF)

# GNU Radio first: it names the Python interpreter that its bindings were built for.
find_package(Gnuradio 3.10 REQUIRED COMPONENTS blocks fft filter analog digital)
# No version request suits both Eigen 3.4 and Eigen 5.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "gr-bca needs Eigen 3.4 or later, not ${Eigen3_VERSION}")
endif()
find_package(hwy 1.0.3 REQUIRED CONFIG)

include(GNUInstallDirs)
include(cmake/layers.cmake)
include(cmake/install.cmake)

add_subdirectory(lib)
add_subdirectory(apps)
add_subdirectory(python)
if(BCA_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(BCA_BENCHMARKS)
    add_subdirectory(bench)
endif()

# All that users run, without the tests and benchmarks that this build may also hold.
add_custom_target(product)
add_dependencies(product bca_python gr_bca)

include(cmake/package.cmake)
