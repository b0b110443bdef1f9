find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(OpenImageIOLibraries REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
raykiln_add_tests(renderer
  SOURCES ${sources}
  LIBRARIES raykiln::renderer raykiln::io hwy::hwy nlohmann_json::nlohmann_json OpenImageIOLibraries::all TBB::tbb
)
raykiln_simd_sources(sampling_test.cpp)
target_compile_definitions(renderer_tests PRIVATE RAYKILN_ANALYTIC_SCENES="${PROJECT_SOURCE_DIR}/tests/data")
