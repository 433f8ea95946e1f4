# Everything that building and testing gr-bca needs, from conda-forge: see docs/installing.md.
name: gr-bca
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gnuradio-core=3.10.12
  - gnuradio-grc
  - gnuradio-qtgui
  - qwt=6.3.0=*_0  # later builds link Qt 6, and then no Qt sink opens
  - gnuradio-zeromq
  - gnuradio-soapy
  - gnuradio-uhd
  - cmake
  - cxx-compiler
  - c-compiler
  - ninja
  - pkg-config
  - libboost-devel
  - gmp
  - pybind11
  - volk=3
  - eigen>=3.4
  - fftw
  - libhwy
  - libarchive
  - zlib
  - nlohmann_json
  - openssl
  - matplotlib-base
  # For the tests
  - gtest
  - gmock
  - jsonschema
  - pytest
  - scipy
