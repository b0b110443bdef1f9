# The modules and helper programs of the io library, which finds them as io/src/files/companion.h describes.
include(GNUInstallDirs)
set(RAYKILN_COMPANION_DIR ${CMAKE_INSTALL_LIBDIR}/raykiln)

# Lets every binary that links the io library find the companions, by putting their folder on its run path. A
# binary that is installed with them sets the property RAYKILN_SHIPS_COMPANIONS, and gets no such path.
function(raykiln_locate_companions)
  cmake_path(ABSOLUTE_PATH RAYKILN_COMPANION_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE from_bin)
  cmake_path(RELATIVE_PATH from_bin BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR})
  target_compile_definitions(raykiln_io PRIVATE RAYKILN_COMPANIONS_FROM_BIN="${from_bin}")
  target_link_libraries(raykiln_io PRIVATE ${CMAKE_DL_LIBS})

  cmake_path(ABSOLUTE_PATH RAYKILN_COMPANION_DIR BASE_DIRECTORY "/" OUTPUT_VARIABLE installed)
  if(NOT IS_ABSOLUTE ${RAYKILN_COMPANION_DIR})
    string(PREPEND installed $<INSTALL_PREFIX>)
  endif()
  set(needs_path $<NOT:$<BOOL:$<TARGET_PROPERTY:RAYKILN_SHIPS_COMPANIONS>>>)
  target_link_options(raykiln_io INTERFACE
    "$<BUILD_INTERFACE:$<${needs_path}:LINKER:-rpath=${PROJECT_BINARY_DIR}>>"
    "$<INSTALL_INTERFACE:$<${needs_path}:LINKER:-rpath=${installed}>>")
endfunction()

# raykiln_add_companion(NAME MODULE|PROGRAM SOURCES file... LIBRARIES target...)
# Makes the target NAME, whose file is NAME.so or NAME. It is built whenever the io library is, so it cannot link
# that library, but it sees its headers and may list its sources.
function(raykiln_add_companion name kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES")
  if(kind STREQUAL MODULE)
    add_library(${name} MODULE ${arg_SOURCES})
    set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  else()
    add_executable(${name} ${arg_SOURCES})
  endif()
  raykiln_configure(${name})
  raykiln_optimize_by_default(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/io/src ${PROJECT_SOURCE_DIR}/io/include)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  # The generator expression keeps a generator with several configurations from adding a folder.
  set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
    LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}> RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}>)
  add_dependencies(raykiln_io ${name})
  if(RAYKILN_INSTALL)
    install(TARGETS ${name} DESTINATION ${RAYKILN_COMPANION_DIR})
  endif()
endfunction()
