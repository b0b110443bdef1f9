find_package(ZLIB REQUIRED)

add_library(fuzz_targets STATIC archive_targets.cpp checkpoint_target.cpp quake_targets.cpp scene_checks.cpp targets.cpp)
raykiln_configure(fuzz_targets)
target_compile_options(fuzz_targets PRIVATE -O1)
target_compile_definitions(fuzz_targets PRIVATE RAYKILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/tests PRIVATE ${PROJECT_SOURCE_DIR}/io/src)
target_link_libraries(fuzz_targets PRIVATE raykiln::io ZLIB::ZLIB)

raykiln_add_tests(fuzz SOURCES replay_test.cpp LIBRARIES fuzz_targets)

# Compiled by every build, so that it stays sound, but only Clang has the libFuzzer to link it with.
add_library(fuzz_entry OBJECT entry.cpp)
raykiln_configure(fuzz_entry)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)

if(RAYKILN_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_compile_options(raykiln_scene PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(raykiln_io PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
