# SPDX-License-Identifier: GPL-3.0-or-later
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-chowliu)

install(TARGETS gnuradio-chowliu EXPORT gnuradio-chowliuTargets)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT gnuradio-chowliuTargets NAMESPACE gnuradio:: DESTINATION ${package_dir})
write_basic_package_version_file(gnuradio-chowliuConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/gnuradio-chowliuConfig.cmake
              ${PROJECT_BINARY_DIR}/gnuradio-chowliuConfigVersion.cmake
        DESTINATION ${package_dir})

install(DIRECTORY grc/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks OPTIONAL
        FILES_MATCHING PATTERN "*.yml")
install(DIRECTORY examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/examples/chowliu
        OPTIONAL PATTERN __pycache__ EXCLUDE)
install(FILES MANIFEST.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/manifests/chowliu
        RENAME MANIFEST-${PROJECT_VERSION}.yml)

add_custom_target(
    uninstall
    COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/Uninstall.cmake
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
