# SPDX-License-Identifier: GPL-3.0-or-later
find_package(benchmark REQUIRED CONFIG)
# Benchmarks record and score their scenes as the tests do.
if(NOT TARGET bca_test_support)
    add_subdirectory(${PROJECT_SOURCE_DIR}/tests/support support)
endif()
set(measured bca_tracking bca_dca bca_test_support)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/(soak|hostile|memory)\\.cc$")
add_executable(bca_bench ${sources})
target_link_libraries(bca_bench PRIVATE ${measured} bca_frontend benchmark::benchmark_main)

add_executable(bca_soak soak.cc resident_memory.cc)
target_link_libraries(bca_soak PRIVATE ${measured})

add_executable(bca_hostile hostile.cc resident_memory.cc)
target_link_libraries(bca_hostile PRIVATE ${measured} gnuradio::gnuradio-blocks)

add_executable(bca_memory memory.cc resident_memory.cc)
target_link_libraries(bca_memory PRIVATE ${measured} bca_receiver)
