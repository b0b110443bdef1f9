find_package(nlohmann_json REQUIRED)

raykiln_add_tests(cli
  SOURCES
    arguments_test.cpp
    clean_pictures_test.cpp
    convert_test.cpp
    diff_test.cpp
    info_test.cpp
    manual_test.cpp
    merge_test.cpp
    names_test.cpp
    process_test.cpp
    quake_test.cpp
    render_test.cpp
    resume_test.cpp
    stored_checkpoints_test.cpp
    text_formats_test.cpp
  LIBRARIES raykiln_cli raykiln_samples nlohmann_json::nlohmann_json
)
target_compile_definitions(cli_tests PRIVATE
  RAYKILN_PROGRAM="$<TARGET_FILE:render>" RAYKILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(cli_tests render)
