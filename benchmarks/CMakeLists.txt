# SPDX-License-Identifier: GPL-3.0-or-later
add_executable(chowliu_benchmark native.cc machine.cc)
if(NOT BUILD_TESTING)
    set_target_properties(chowliu_benchmark PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_include_directories(chowliu_benchmark PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(chowliu_benchmark PRIVATE chowliu_internals)
