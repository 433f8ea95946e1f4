# SPDX-License-Identifier: GPL-3.0-or-later
find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

file(GLOB suite_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite_list ${suite_lists})
    get_filename_component(folder ${suite_list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
