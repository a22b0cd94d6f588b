# SPDX-License-Identifier: GPL-3.0-or-later

# lib/blocks/ is the GNU Radio blocks; every other source is the core, which knows nothing
# of the scheduler.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cc)
file(GLOB block_sources CONFIGURE_DEPENDS blocks/*.cc)
list(REMOVE_ITEM core_sources ${block_sources})

add_library(chowliu_private INTERFACE)
target_include_directories(chowliu_private INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                     ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(chowliu_private INTERFACE -fno-math-errno -fopenmp-simd)
target_link_libraries(
    chowliu_private
    INTERFACE gnuradio::gnuradio-fft # for the mutex that guards FFTW's planner
              fftw3f::fftw3f
              Volk::volk
              hwy::hwy
              Boost::boost
              Eigen3::Eigen
              nlohmann_json::nlohmann_json
              cereal::cereal
              Threads::Threads)

add_library(chowliu_core OBJECT ${core_sources})
target_link_libraries(chowliu_core PUBLIC chowliu_private)

add_library(gnuradio-chowliu SHARED $<TARGET_OBJECTS:chowliu_core>)
add_library(gnuradio::gnuradio-chowliu ALIAS gnuradio-chowliu)
set_target_properties(
    gnuradio-chowliu
    PROPERTIES VERSION ${PROJECT_VERSION}
               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
               INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_features(gnuradio-chowliu PUBLIC cxx_std_17)
target_include_directories(
    gnuradio-chowliu PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-chowliu PUBLIC gnuradio::gnuradio-runtime
                      PRIVATE $<BUILD_INTERFACE:chowliu_private>)

# The same objects as an archive, through which tests reach what the library hides.
add_library(chowliu_internals STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:chowliu_core>)
target_link_libraries(chowliu_internals PUBLIC chowliu_private)

if(block_sources)
    add_library(chowliu_blocks OBJECT ${block_sources})
    target_link_libraries(chowliu_blocks PUBLIC chowliu_private)
    target_sources(gnuradio-chowliu PRIVATE $<TARGET_OBJECTS:chowliu_blocks>)
endif()
