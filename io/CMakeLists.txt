find_package(assimp REQUIRED)
find_package(draco REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(TBB REQUIRED)
find_package(TinyGLTF REQUIRED)
find_package(tinyobjloader REQUIRED)
find_package(OpenImageIOLibraries REQUIRED)

raykiln_add_layer(io
  src/assimp/child_process.cpp
  src/assimp/extract.cpp
  src/assimp/extract_materials.cpp
  src/assimp/import.cpp
  src/assimp/imported.cpp
  src/assimp/reader.cpp
  src/assimp/stage.cpp
  src/assimp/stl.cpp
  src/bmt/extension_reader.cpp
  src/bmt/extension_writer.cpp
  src/bmt/material_reader.cpp
  src/bmt/material_writer.cpp
  src/bmt/reader.cpp
  src/bmt/stage_reader.cpp
  src/bmt/writer.cpp
  src/checkpoint/identity.cpp
  src/checkpoint/merge.cpp
  src/checkpoint/origin.cpp
  src/checkpoint/render_files.cpp
  src/gltf/accessor.cpp
  src/gltf/checked_json.cpp
  src/gltf/container.cpp
  src/gltf/document.cpp
  src/gltf/draco.cpp
  src/gltf/hierarchy.cpp
  src/gltf/instances.cpp
  src/gltf/maps.cpp
  src/gltf/materials.cpp
  src/gltf/meshes.cpp
  src/gltf/node.cpp
  src/gltf/primitive.cpp
  src/gltf/reader.cpp
  src/gltf/resources.cpp
  src/gltf/schema.cpp
  src/gltf/skin.cpp
  src/gltf/stage.cpp
  src/image/any_image.cpp
  src/image/declared_size.cpp
  src/image/decoder.cpp
  src/image/codec.cpp
  src/image/exr.cpp
  src/image/exr_attributes.cpp
  src/image/exr_camera.cpp
  src/image/exr_channels.cpp
  src/image/exr_metadata.cpp
  src/image/image_file.cpp
  src/image/material_maps.cpp
  src/image/picture.cpp
  src/image/png_decoder.cpp
  src/image/texels.cpp
  src/image/texture_files.cpp
  src/mesh/polygon_tree.cpp
  src/mesh/repair.cpp
  src/mesh/smooth.cpp
  src/mesh/t_junctions.cpp
  src/mesh/triangulate.cpp
  src/messages.cpp
  src/mindrender/reader.cpp
  src/mindrender/tree.cpp
  src/named_files.cpp
  src/obj/document.cpp
  src/obj/library.cpp
  src/obj/materials.cpp
  src/obj/reader.cpp
  src/output_claims.cpp
  src/output_file.cpp
  src/ply/header.cpp
  src/ply/reader.cpp
  src/ply/subset.cpp
  src/quake/drawing/atlas.cpp
  src/quake/drawing/cameras.cpp
  src/quake/drawing/exposure.cpp
  src/quake/drawing/materials.cpp
  src/quake/drawing/meshes.cpp
  src/quake/drawing/sky.cpp
  src/quake/files/bytes.cpp
  src/quake/files/game_files.cpp
  src/quake/files/pak.cpp
  src/quake/files/palette.cpp
  src/quake/lights/albedo.cpp
  src/quake/lights/calibration.cpp
  src/quake/lights/light_entities.cpp
  src/quake/lights/rig.cpp
  src/quake/lights/survey.cpp
  src/quake/lights/texture_lights.cpp
  src/quake/map/baked_light.cpp
  src/quake/map/entities.cpp
  src/quake/map/parts.cpp
  src/quake/map/probe.cpp
  src/quake/map/skins.cpp
  src/quake/parse/entity_text.cpp
  src/quake/parse/lightmaps.cpp
  src/quake/parse/lumps.cpp
  src/quake/parse/miptex.cpp
  src/quake/parse/textures.cpp
  src/quake/parse/wads.cpp
  src/quake/parse/world.cpp
  src/quake/reader.cpp
  src/report.cpp
  src/scene_file.cpp
  src/viewbsp/document.cpp
  src/viewbsp/mapping.cpp
  src/viewbsp/materials.cpp
  src/viewbsp/reader.cpp
  src/viewbsp/tree.cpp
)
target_compile_definitions(raykiln_io PRIVATE RAYKILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(raykiln_io
  PUBLIC raykiln::scene
  PRIVATE
    assimp::assimp
    fmt::fmt
    nlohmann_json::nlohmann_json
    OpenImageIOLibraries::all
    PNG::PNG
    TBB::tbb
    # In this order: Debian's Draco exports an older tinygltf, whose structures differ.
    TinyGLTF::TinyGLTF
    draco::draco
    tinyobjloader::tinyobjloader
)
