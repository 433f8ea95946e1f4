# SPDX-License-Identifier: GPL-3.0-or-later
# The Debian package; scripts/package builds it.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gr-bca project")
set(CPACK_PACKAGE_DESCRIPTION "\
GNU Radio blocks and a command line that separate the transmitters on one
frequency, as an antenna array hears them, by bounded component analysis.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION hamradio)

# The libraries are found by dpkg-shlibdeps. The extension suits one version of Python.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
math(EXPR next_python_minor "${PYTHON_VERSION_MINOR} + 1")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuradio, python3 (>= 3.${PYTHON_VERSION_MINOR}), \
python3 (<< 3.${next_python_minor}), python3-matplotlib, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gnuradio-dev)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/debian/prerm
                                       ${CMAKE_CURRENT_LIST_DIR}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
