# SPDX-License-Identifier: GPL-3.0-or-later
# Where things go, and the installation of all that has no CMakeLists.txt of its own.

# GNU Radio's guess is wrong for /usr on Debian. In its own prefix, go where it went.
execute_process(
    COMMAND ${PYTHON_EXECUTABLE} -B -c "import gnuradio, os, sys
print(os.path.relpath(gnuradio.__path__[0] + '/..', sys.argv[1]), end='')" ${CMAKE_INSTALL_PREFIX}
    OUTPUT_VARIABLE BCA_PYTHON_DIR)
if(NOT BCA_PYTHON_DIR MATCHES "^lib")
    set(BCA_PYTHON_DIR ${GR_PYTHON_DIR})
endif()

# Sets `result` to the RPATH by which a file in `folder` finds the library. It is relative, so any
# prefix works without ldconfig or LD_LIBRARY_PATH.
function(bca_library_rpath result folder)
    get_filename_component(folder ${folder} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH path ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
    set(${result} "$ORIGIN/${path}" PARENT_SCOPE)
endfunction()
bca_library_rpath(CMAKE_INSTALL_RPATH ${CMAKE_INSTALL_BINDIR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY grc/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks
        FILES_MATCHING PATTERN *.yml)
install(DIRECTORY examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gr-bca/examples OPTIONAL
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC OPTIONAL)

include(CMakePackageConfigHelpers)
set(BCA_CMAKE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-bca)
write_basic_package_version_file(gnuradio-bcaConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/gnuradio-bcaConfig.cmake ${PROJECT_BINARY_DIR}/gnuradio-bcaConfigVersion.cmake
        DESTINATION ${BCA_CMAKE_DIR})

configure_file(cmake/env.sh.in env.sh @ONLY)
configure_file(cmake/installed-env.sh.in installed-env.sh @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/installed-env.sh RENAME env.sh
        DESTINATION ${CMAKE_INSTALL_DATADIR}/gr-bca)

add_custom_target(uninstall ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/uninstall.cmake)
