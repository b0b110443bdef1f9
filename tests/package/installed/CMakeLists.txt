# A user's project on the whole installed package.
cmake_minimum_required(VERSION 3.22)
project(installed LANGUAGES CXX)

find_package(raykiln 1.0 REQUIRED)

add_executable(thumbnail ${EXAMPLES}/thumbnail.cpp)
target_link_libraries(thumbnail PRIVATE raykiln::engine)

add_executable(thumbnail_from_parts thumbnail_from_parts.cpp)
target_link_libraries(thumbnail_from_parts PRIVATE raykiln::io raykiln::renderer)

# As in a Python extension, only a shared library links raykiln. It holds even main().
add_library(library SHARED ${EXAMPLES}/thumbnail.cpp)
target_link_libraries(library PRIVATE raykiln::engine)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(thumbnail_in_library ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(thumbnail_in_library PRIVATE library)

# Each header compiles first and alone, given only its own layer.
foreach(layer accel scene io renderer engine)
  get_target_property(include_folders raykiln::${layer} INTERFACE_INCLUDE_DIRECTORIES)
  list(GET include_folders 0 include_folder)
  file(GLOB_RECURSE headers RELATIVE ${include_folder} ${include_folder}/raykiln/${layer}/*.h)
  add_library(${layer}_headers OBJECT)
  target_link_libraries(${layer}_headers PRIVATE raykiln::${layer})
  foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
    target_sources(${layer}_headers PRIVATE ${PROJECT_BINARY_DIR}/${header}.cpp)
  endforeach()
endforeach()
