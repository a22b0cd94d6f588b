# SPDX-License-Identifier: GPL-3.0-or-later

# A user's project, which test_install.py builds against the installed module.
cmake_minimum_required(VERSION 3.19)
project(consumer LANGUAGES CXX C)

find_package(gnuradio-chowliu 0.1 REQUIRED)
add_executable(consumer consumer.cc)
target_link_libraries(consumer PRIVATE gnuradio::gnuradio-chowliu)
