find_package(nlohmann_json REQUIRED)
find_package(OpenImageIOLibraries REQUIRED)

raykiln_add_tests(io
  SOURCES
    assimp_test.cpp
    bmt_damage_test.cpp
    bmt_extension_test.cpp
    bmt_reader_test.cpp
    bmt_stored_test.cpp
    bmt_writer_test.cpp
    gltf_damage_test.cpp
    gltf_geometry_test.cpp
    gltf_material_test.cpp
    image_file_test.cpp
    mindrender_test.cpp
    obj_test.cpp
    ply_test.cpp
    t_junctions_test.cpp
    quake_limits_test.cpp
    quake_test.cpp
    scene_file_test.cpp
    stl_test.cpp
    text_formats_test.cpp
    texture_files_test.cpp
    triangulate_test.cpp
    viewbsp_test.cpp
  LIBRARIES raykiln::accel raykiln::io OpenImageIOLibraries::all nlohmann_json::nlohmann_json
)
target_compile_definitions(io_tests PRIVATE RAYKILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
