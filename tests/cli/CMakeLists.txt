find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
raykiln_add_tests(cli
  SOURCES ${sources}
  LIBRARIES raykiln_cli raykiln_samples nlohmann_json::nlohmann_json
)
target_compile_definitions(cli_tests PRIVATE
  RAYKILN_PROGRAM="$<TARGET_FILE:render>" RAYKILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(cli_tests render)
