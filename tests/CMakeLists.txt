find_package(Catch2 REQUIRED)

set(RAYKILN_DATA_DIR "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
  "Sample files that are not part of the project; the tests that need them are skipped without it")

if(Catch2_VERSION VERSION_LESS 3)
  add_library(raykiln_test_main STATIC support/main.cpp)
  target_link_libraries(raykiln_test_main PUBLIC Catch2::Catch2)
  target_compile_features(raykiln_test_main PRIVATE cxx_std_20)
  target_compile_options(raykiln_test_main PRIVATE -O0)
else()
  add_library(raykiln_test_main INTERFACE)
  target_link_libraries(raykiln_test_main INTERFACE Catch2::Catch2WithMain)
endif()

# One program, `<name>_tests`, for each folder. It may include the private headers of the layer of that name.
function(raykiln_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  raykiln_configure(${name}_tests)
  target_compile_options(${name}_tests PRIVATE -O1)  # Catch2's macros are slow to optimise further.
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/${name}/src)
  target_compile_definitions(${name}_tests PRIVATE RAYKILN_DATA_DIR="${RAYKILN_DATA_DIR}")
  target_link_libraries(${name}_tests PRIVATE raykiln_test_main ${arg_LIBRARIES})
  # The address sanitizer cannot start under a cap on address space.
  set(left_out $<$<BOOL:${RAYKILN_SANITIZE}>:~[memory-cap]~[.]>)
  add_test(NAME ${name} COMMAND ${name}_tests ${left_out} COMMAND_EXPAND_LISTS)
endfunction()

add_subdirectory(accel)
if(NOT RAYKILN_ACCEL_ONLY)
  add_subdirectory(scene)
  add_subdirectory(io)
  add_subdirectory(fuzz)
  add_subdirectory(renderer)
  add_subdirectory(cli)
  add_subdirectory(regression)
endif()
