# SPDX-License-Identifier: GPL-3.0-or-later
find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
find_package(fmt REQUIRED CONFIG)

# The layers themselves, since the library exports only the public interface.
file(GLOB sources CONFIGURE_DEPENDS *.cc scan/*.cc)
add_executable(gr_bca ${sources})
target_link_libraries(gr_bca PRIVATE bca_blocks bca_capture bca_sim bca_survey
                                     Boost::program_options fmt::fmt)
target_include_directories(gr_bca PRIVATE .)
target_compile_definitions(gr_bca PRIVATE BCA_VERSION="${PROJECT_VERSION}")
# The samples never pass through this code, so optimising it would only lengthen the build.
target_compile_options(gr_bca PRIVATE -O1)
install(TARGETS gr_bca)

configure_file(gr_bca_plot.in gr_bca_plot @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/gr_bca_plot TYPE BIN)
