# SPDX-License-Identifier: GPL-3.0-or-later
find_package(Boost REQUIRED)
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_LIBRARY fftw3f REQUIRED)
find_library(FFTW_THREADS_LIBRARY fftw3f_threads REQUIRED)
find_package(Threads REQUIRED)
bca_add_layer(estimation bca_bca Boost::boost Threads::Threads ${FFTW_THREADS_LIBRARY} ${FFTW_LIBRARY})
target_include_directories(bca_estimation SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
