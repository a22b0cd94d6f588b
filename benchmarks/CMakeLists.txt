# SPDX-License-Identifier: GPL-3.0-or-later
add_executable(chowliu_benchmark EXCLUDE_FROM_ALL native.cc machine.cc)
target_include_directories(chowliu_benchmark PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(chowliu_benchmark PRIVATE chowliu_internals)
