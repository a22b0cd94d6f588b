# SPDX-License-Identifier: GPL-3.0-or-later

# The build tree holds an importable copy: PYTHONPATH=build/python gives gnuradio.chowliu.
set(staged ${CMAKE_CURRENT_BINARY_DIR}/gnuradio/chowliu)
set(installed ${GR_PYTHON_DIR}/gnuradio/chowliu)

file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/chowliu
     chowliu/*.py chowliu/*.pyi chowliu/py.typed)
foreach(name IN LISTS package_files)
    get_filename_component(folder ${name} DIRECTORY)
    file(MAKE_DIRECTORY ${staged}/${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/chowliu/${name} ${staged}/${name} SYMBOLIC)
    install(FILES chowliu/${name} DESTINATION ${installed}/${folder})
endforeach()

file(GLOB binding_sources CONFIGURE_DEPENDS chowliu/bindings/*.cc)
add_library(chowliu_python MODULE ${binding_sources})
target_link_libraries(chowliu_python PRIVATE gnuradio-chowliu pybind11::headers
                                             Python::Module)
target_include_directories(chowliu_python PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_compile_definitions(chowliu_python PRIVATE CHOWLIU_VERSION="${PROJECT_VERSION}"
                                                  ${pybind11_abi_definitions})
# No number is computed in the bindings, and they are the slowest files to compile.
target_compile_options(chowliu_python PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

# Without bytecode every start compiles the package anew, and users cannot write it where
# root installed.
add_custom_target(chowliu_bytecode COMMAND ${PYTHON_EXECUTABLE} -m compileall -q ${staged})
add_dependencies(chowliu_python chowliu_bytecode)
install(CODE "
    get_filename_component(package \"${installed}\" ABSOLUTE BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
    execute_process(COMMAND \"${PYTHON_EXECUTABLE}\" -m compileall -q -d \"\${package}\"
                            \"\$ENV{DESTDIR}\${package}\")")

get_filename_component(installed_path ${installed} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH to_library ${installed_path} ${CMAKE_INSTALL_FULL_LIBDIR})
if(APPLE)
    set(origin @loader_path)
else()
    set(origin $ORIGIN)
endif()
set_target_properties(
    chowliu_python
    PROPERTIES OUTPUT_NAME _native
               PREFIX ""
               LIBRARY_OUTPUT_DIRECTORY ${staged}
               INSTALL_RPATH ${origin}/${to_library}
               INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS chowliu_python DESTINATION ${installed})

# Commands run with GNU Radio's Python, which need not be the first on PATH.
file(GLOB commands CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/apps/gr_*)
foreach(source IN LISTS commands)
    get_filename_component(name ${source} NAME)
    file(READ ${source} text)
    string(REGEX REPLACE "^#![^\n]*" "#!${PYTHON_EXECUTABLE}" text "${text}")
    file(WRITE ${PROJECT_BINARY_DIR}/apps/${name} "${text}")
    file(CHMOD ${PROJECT_BINARY_DIR}/apps/${name} PERMISSIONS OWNER_READ OWNER_WRITE
         OWNER_EXECUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    install(PROGRAMS ${PROJECT_BINARY_DIR}/apps/${name} TYPE BIN)
endforeach()
