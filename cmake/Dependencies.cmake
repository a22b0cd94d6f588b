# SPDX-License-Identifier: GPL-3.0-or-later

# GNU Radio's package also finds VOLK, Boost, spdlog and the Python that it was built for,
# and defines ENABLE_PYTHON, PYTHON_EXECUTABLE and GR_PYTHON_DIR.
find_package(Gnuradio 3.10 REQUIRED COMPONENTS blocks fft)
find_package(FFTW3f REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(cereal REQUIRED)
find_package(Threads REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CPPUNIT QUIET IMPORTED_TARGET cppunit)

if(ENABLE_PYTHON)
    # Only the headers: the module is built for GNU Radio's Python, not one found anew.
    set(PYBIND11_NOPYTHON ON)
    find_package(pybind11 REQUIRED)

    # Bindings see GNU Radio's types only if both have the same pybind11 ABI tag. conda-forge
    # changes that tag, and says so nowhere but inside the macros of GrPybind.cmake.
    file(READ ${Gnuradio_DIR}/GrPybind.cmake macros)
    string(REGEX MATCHALL "PYBIND11_(COMPILER_TYPE|STDLIB|BUILD_ABI)=\"[^\"]*\""
                 pybind11_abi_definitions "${macros}")

    # Under /usr, GNU Radio picks a site-packages folder that Debian does not search.
    if(NOT DEFINED CACHE{GR_PYTHON_DIR}
       AND CMAKE_INSTALL_PREFIX STREQUAL "/usr"
       AND EXISTS /usr/lib/python3/dist-packages/gnuradio)
        set(GR_PYTHON_DIR lib/python3/dist-packages)
    endif()
endif()
