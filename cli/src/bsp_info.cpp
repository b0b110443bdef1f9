#include "bsp_info.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln::cli {
namespace {

bool is_light_entity(const BspEntity& entity) {
    const auto classname = std::find_if(entity.rbegin(), entity.rend(),
                                        [](const auto& pair) { return pair.first == "classname"; });
    return classname != entity.rend() && classname->second.starts_with("light");
}

nlohmann::ordered_json map_json(const BspWorld& world) {
    const auto textures = [&](BspTextureSource source) {
        return std::count_if(world.textures.begin(), world.textures.end(),
                             [&](const BspTexture& texture) { return texture.source == source; });
    };
    const BspRange faces = world.models[0].faces;
    double area = 0;
    for (std::uint32_t i = 0; i < faces.count; ++i) {
        area += area_of(world, world.faces[faces.first + i]);
    }
    return {
        {"counts",
         {{"planes", world.planes.size()},
          {"nodes", world.nodes.size()},
          {"leaves", world.leaves.size()},
          {"world_leaves", world.world_leaves},
          {"faces", world.faces.size()},
          {"world_faces", faces.count},
          {"clipnodes", world.hull_nodes.size()},
          {"textures", world.textures.size()},
          {"textures_missing", textures(BspTextureSource::missing)},
          {"textures_external", textures(BspTextureSource::external)},
          {"models", world.models.size()},
          {"entities", world.entities.size()},
          {"light_entities", std::count_if(world.entities.begin(), world.entities.end(), is_light_entity)}}},
        {"world_face_area", area}};
}

nlohmann::ordered_json point_json(const BspWorld& world, const V3f& point) {
    const BspContents contents = contents_at(world, point);
    if (world.game == BspGame::none) {
        return {{"inside", contents == BspContents::solid}};
    }
    const std::uint32_t leaf = leaf_at(world, point);
    const std::vector<std::uint32_t> visible = visible_leaves(world, leaf);
    std::vector<BspContents> hulls;
    for (std::uint32_t hull = 1; hull <= world.models[0].hull_roots.size(); ++hull) {
        hulls.push_back(hull_contents_at(world, hull, point));
    }
    return {{"leaf", leaf},
            {"contents", contents},
            {"visible_leaves", visible.size()},
            {"visible_leaf_ids", visible},
            {"hull_contents", hulls}};
}

}  // namespace

nlohmann::ordered_json bsp_info(const Scene& scene, const InfoCommand& command) {
    auto info = nlohmann::ordered_json::object();
    if (scene.bsp && scene.bsp->game != BspGame::none) {
        info["bsp"] = map_json(*scene.bsp);
    }
    if (command.at) {
        if (!scene.bsp) {
            throw Error(command.scene.string() + ": --at needs a BSP tree, and this scene has none");
        }
        info["at"] = point_json(*scene.bsp, *command.at);
    }
    return info;
}

}  // namespace raykiln::cli
