find_package(CLI11 2.1 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)

# All but main() is a library, so that tests can run it without starting a process.
add_library(raykiln_cli STATIC
  src/arguments.cpp
  src/bsp_info.cpp
  src/console.cpp
  src/convert_command.cpp
  src/develop_command.cpp
  src/diff_command.cpp
  src/failures.cpp
  src/info_command.cpp
  src/measurements.cpp
  src/merge_command.cpp
  src/outputs.cpp
  src/program.cpp
  src/progress_bar.cpp
  src/render_command.cpp
  src/sampling.cpp
  src/signals.cpp
  src/slurm.cpp
  src/submit_command.cpp
)
raykiln_configure(raykiln_cli)
target_compile_definitions(raykiln_cli PRIVATE RAYKILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(raykiln_cli
  PUBLIC raykiln::io raykiln::renderer
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json TBB::tbb
)

add_executable(render src/main.cpp)
raykiln_configure(render)
target_link_libraries(render PRIVATE raykiln_cli)
set_target_properties(render PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
