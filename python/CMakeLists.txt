# SPDX-License-Identifier: GPL-3.0-or-later
find_package(pybind11 REQUIRED CONFIG)

# The package as build/env.sh shows it: the extension beside links to the Python sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/site/gnuradio/bca)
file(MAKE_DIRECTORY ${package})
file(GLOB python_sources CONFIGURE_DEPENDS bca/*.py)
foreach(source ${python_sources})
    get_filename_component(name ${source} NAME)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

# The bindings do no arithmetic, so optimising them (or LTO, an "extra") would only slow the build.
file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cc)
pybind11_add_module(bca_python MODULE NO_EXTRAS ${binding_sources})
target_compile_options(bca_python PRIVATE -O0)
# pybind11 shares types only between modules with equal ABI tags. conda-forge's GNU Radio blanks
# its own, in the CMake file that it gives to modules.
file(STRINGS ${Gnuradio_DIR}/GrPybind.cmake blank_abi_tags REGEX "PYBIND11_BUILD_ABI=\"\"")
if(blank_abi_tags)
    target_compile_definitions(bca_python PRIVATE PYBIND11_COMPILER_TYPE="" PYBIND11_BUILD_ABI="")
endif()
# bca.load, bca.select and the arrays use layers that the library does not export.
target_link_libraries(bca_python PRIVATE gnuradio-bca bca_options bca_bearing bca_capture
                                         bca_frontend)
set_target_properties(bca_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

set(destination ${BCA_PYTHON_DIR}/gnuradio/bca)
bca_library_rpath(rpath ${destination})
set_target_properties(bca_python PROPERTIES INSTALL_RPATH ${rpath})
install(TARGETS bca_python DESTINATION ${destination})
install(FILES ${python_sources} DESTINATION ${destination})
