find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(OpenImageIOLibraries REQUIRED)

raykiln_add_tests(renderer
  SOURCES
    chi_square.cpp
    compare_test.cpp
    hard_pictures_test.cpp
    layers_test.cpp
    light_transport_test.cpp
    lights_test.cpp
    materials_test.cpp
    pictures.cpp
    progressive_test.cpp
    reference_scenes_test.cpp
    refusal_test.cpp
    renderer_test.cpp
    same_pixels_test.cpp
    sampling_test.cpp
    shapes.cpp
    studio_test.cpp
    textures_test.cpp
    view_test.cpp
    visibility_test.cpp
  LIBRARIES raykiln::renderer raykiln::io hwy::hwy nlohmann_json::nlohmann_json OpenImageIOLibraries::all TBB::tbb
)
raykiln_simd_sources(sampling_test.cpp)
target_compile_definitions(renderer_tests PRIVATE RAYKILN_ANALYTIC_SCENES="${PROJECT_SOURCE_DIR}/tests/data")
