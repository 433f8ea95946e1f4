# SPDX-License-Identifier: GPL-3.0-or-later

add_library(bca_options INTERFACE)
target_include_directories(bca_options INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                 ${PROJECT_SOURCE_DIR}/lib)
target_compile_options(bca_options INTERFACE -Wall -Wextra -Wshadow)

# Makes the current folder of lib/ the static library bca_<name>, linked to the given layers below.
function(bca_add_layer name)
    file(GLOB sources CONFIGURE_DEPENDS *.cc)
    add_library(bca_${name} STATIC ${sources})
    target_link_libraries(bca_${name} PUBLIC bca_options ${ARGN})
    target_compile_definitions(bca_${name} PRIVATE gnuradio_bca_EXPORTS)
    set_target_properties(bca_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                 VISIBILITY_INLINES_HIDDEN ON)
    set_property(GLOBAL APPEND PROPERTY BCA_LAYERS bca_${name})
endfunction()

# Builds every GoogleTest program and no more, for the sanitizers.
add_custom_target(cxx_tests)

# Makes the current folder of tests/ the GoogleTest program test_<name>.
function(bca_add_tests name)
    file(GLOB sources CONFIGURE_DEPENDS *.cc)
    add_executable(test_${name} ${sources})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    # Tests spend their time in the library; optimising them would only lengthen the build.
    target_compile_options(test_${name} PRIVATE -O1)
    target_link_libraries(test_${name} PRIVATE ${ARGN} GTest::gtest_main GTest::gmock)
    add_dependencies(cxx_tests test_${name})
    gtest_discover_tests(test_${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                         DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()
