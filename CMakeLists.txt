# SPDX-License-Identifier: GPL-3.0-or-later
cmake_minimum_required(VERSION 3.19)
project(gr-chowliu VERSION 0.1.0 LANGUAGES CXX C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

option(BUILD_TESTING "Build the tests" ${CPPUNIT_FOUND})
set(CHOWLIU_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

add_compile_options(-Wall -Wextra)
if(CHOWLIU_SANITIZE)
    add_compile_options(-fsanitize=${CHOWLIU_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    # Eigen's SSE code loads complex floats in a way that is safe, but that UBSan reports.
    add_compile_definitions(EIGEN_DONT_VECTORIZE)
    add_link_options(-fsanitize=${CHOWLIU_SANITIZE})
endif()

add_subdirectory(lib)
if(ENABLE_PYTHON)
    add_subdirectory(python)
endif()
add_subdirectory(benchmarks)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
