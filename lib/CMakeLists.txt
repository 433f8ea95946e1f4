# SPDX-License-Identifier: GPL-3.0-or-later

# Each folder is one layer. Its own CMakeLists.txt names the layers that it may use.
file(GLOB layer_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(layer_list ${layer_lists})
    get_filename_component(folder ${layer_list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()

get_property(layers GLOBAL PROPERTY BCA_LAYERS)
add_library(gnuradio-bca SHARED)
foreach(layer ${layers})
    target_sources(gnuradio-bca PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
target_link_libraries(gnuradio-bca PUBLIC gnuradio::gnuradio-runtime PRIVATE ${layers})
target_include_directories(gnuradio-bca PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(gnuradio-bca PUBLIC cxx_std_17)
# Until 1.0, each minor release may change the binary interface.
set_target_properties(gnuradio-bca PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

install(TARGETS gnuradio-bca EXPORT gnuradio-bcaTargets)
install(EXPORT gnuradio-bcaTargets NAMESPACE gnuradio:: DESTINATION ${BCA_CMAKE_DIR})
