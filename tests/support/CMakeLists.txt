# SPDX-License-Identifier: GPL-3.0-or-later
add_library(bca_test_support STATIC recording.cc scoring.cc)
target_include_directories(bca_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(bca_test_support PRIVATE -O1)
target_link_libraries(bca_test_support PUBLIC bca_sim)
