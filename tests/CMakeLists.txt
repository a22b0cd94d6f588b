# SPDX-License-Identifier: GPL-3.0-or-later
if(NOT CPPUNIT_FOUND)
    message(FATAL_ERROR "The tests need CppUnit: install it, or pass -DBUILD_TESTING=OFF")
endif()

# Long enough for a sanitizer build on a slow machine; it only catches a hang.
set(test_timeout 900)

add_library(chowliu_test_main OBJECT cpp/main.cc)
target_link_libraries(chowliu_test_main PUBLIC PkgConfig::CPPUNIT)

# One program and one test for each cpp/test_NAME.cc.
file(GLOB cpp_tests CONFIGURE_DEPENDS cpp/test_*.cc)
foreach(source IN LISTS cpp_tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE chowliu_test_main chowliu_internals)
    target_compile_options(${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
    add_test(NAME cpp.${name} COMMAND ${name})
    set_tests_properties(cpp.${name} PROPERTIES TIMEOUT ${test_timeout})
endforeach()

# ThreadSanitizer cannot see the locks inside an uninstrumented Python and GNU Radio.
if(NOT ENABLE_PYTHON OR CHOWLIU_SANITIZE MATCHES thread)
    return()
endif()

set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python OPENBLAS_NUM_THREADS=1)
if(CHOWLIU_SANITIZE MATCHES address)
    # Python is not instrumented, so the runtime must load first; it never frees at exit.
    foreach(library asan stdc++)
        execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${library}.so
                        OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
        string(APPEND preload "${path}:")
    endforeach()
    list(APPEND environment LD_PRELOAD=${preload} ASAN_OPTIONS=detect_leaks=0)
endif()

file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
foreach(source IN LISTS python_tests)
    get_filename_component(name ${source} NAME_WE)
    # Capturing no more than sys lets a crash in C++ be heard.
    add_test(NAME python.${name} COMMAND ${PYTHON_EXECUTABLE} -m pytest -q --capture=sys
                                         --tb=short -p no:cacheprovider ${source})
    set_tests_properties(python.${name} PROPERTIES TIMEOUT ${test_timeout}
                                                   ENVIRONMENT "${environment}")
endforeach()
