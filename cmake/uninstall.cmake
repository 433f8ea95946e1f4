# SPDX-License-Identifier: GPL-3.0-or-later
# Run in the build folder: removes what the last `cmake --install` wrote.
cmake_minimum_required(VERSION 3.18)

if(NOT EXISTS ${CMAKE_BINARY_DIR}/install_manifest.txt)
    message(FATAL_ERROR "Nothing was installed from this build.")
endif()
file(STRINGS ${CMAKE_BINARY_DIR}/install_manifest.txt files ENCODING UTF-8)
list(TRANSFORM files PREPEND "$ENV{DESTDIR}")
execute_process(COMMAND ${CMAKE_COMMAND} -E rm -f ${files} RESULT_VARIABLE failed)
if(failed)
    message(FATAL_ERROR "Could not remove every file; uninstall as the user who installed.")
endif()

# Then our own folders, once empty: Python would import an empty gnuradio/bca without complaint.
foreach(file ${files})
    get_filename_component(folder ${file} DIRECTORY)
    while(folder MATCHES "/(gnuradio/bca|cmake/gnuradio-bca|(share|doc)/gr-bca)(/|$)")
        file(REMOVE_RECURSE ${folder}/__pycache__)
        file(GLOB left ${folder}/*)
        if(left)
            break()
        endif()
        file(REMOVE_RECURSE ${folder})
        get_filename_component(folder ${folder} DIRECTORY)
    endwhile()
endforeach()
