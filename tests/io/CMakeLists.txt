find_package(nlohmann_json REQUIRED)
find_package(OpenImageIOLibraries REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
raykiln_add_tests(io
  SOURCES ${sources}
  LIBRARIES raykiln::accel raykiln::io OpenImageIOLibraries::all nlohmann_json::nlohmann_json ZLIB::ZLIB
)
target_compile_definitions(io_tests PRIVATE RAYKILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
