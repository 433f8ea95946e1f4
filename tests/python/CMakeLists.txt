# SPDX-License-Identifier: GPL-3.0-or-later

# One test for each file, so that they run side by side and a hung flowgraph names its file.
file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
foreach(test_file ${test_files})
    get_filename_component(name ${test_file} NAME_WE)
    add_test(NAME python.${name}
             COMMAND sh -c ". ./env.sh && exec \"$@\"" sh
                     ${PYTHON_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${test_file}
             WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
    set_tests_properties(python.${name} PROPERTIES LABELS python TIMEOUT 600
                                                   ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endforeach()
