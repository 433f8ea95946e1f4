# SPDX-License-Identifier: GPL-3.0-or-later
find_package(fmt REQUIRED CONFIG)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED CONFIG)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)

bca_add_layer(capture)
target_link_libraries(bca_capture PRIVATE
    fmt::fmt
    gnuradio::gnuradio-pmt
    LibArchive::LibArchive
    nlohmann_json::nlohmann_json
    OpenSSL::Crypto
    Volk::volk
    ZLIB::ZLIB
)
target_compile_definitions(bca_capture PRIVATE _FILE_OFFSET_BITS=64 BCA_VERSION="${PROJECT_VERSION}")
