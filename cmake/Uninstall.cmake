# SPDX-License-Identifier: GPL-3.0-or-later

# Run in the build folder, this removes what the last install from it wrote.
if(NOT EXISTS ${CMAKE_BINARY_DIR}/install_manifest.txt)
    message(FATAL_ERROR "Nothing was installed from this build folder")
endif()
file(STRINGS install_manifest.txt installed ENCODING UTF-8)
list(TRANSFORM installed PREPEND "$ENV{DESTDIR}")
execute_process(COMMAND ${CMAKE_COMMAND} -E rm -f ${installed} COMMAND_ERROR_IS_FATAL ANY)

# The module's own folders go too, unless somebody has put files of their own there.
foreach(file IN LISTS installed)
    get_filename_component(folder ${file} DIRECTORY)
    file(GLOB others ${folder}/*)
    if(folder MATCHES "/(gnuradio-)?chowliu$" AND NOT others)
        file(REMOVE_RECURSE ${folder})
    endif()
endforeach()

# Python leaves caches in the package's folder, and would import it even when empty.
list(FILTER installed INCLUDE REGEX "/gnuradio/chowliu/__init__\\.py$")
foreach(file IN LISTS installed)
    get_filename_component(package ${file} DIRECTORY)
    file(REMOVE_RECURSE ${package})
endforeach()
