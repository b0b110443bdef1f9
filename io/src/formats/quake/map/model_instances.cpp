#include "formats/quake/map/model_instances.h"

#include <Imath/ImathBoxAlgo.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/quake/limits.h"
#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln::io::quake {
namespace {

constexpr int not_on_normal_skill = 512;

bool is_never_drawn(std::string_view classname) {
    constexpr std::array<std::string_view, 15> classes{
        "func_episodegate",    "func_ladder",       "func_friction",      "func_monsterclip",
        "func_mortar_field",   "func_tankcontrols", "func_traincontrols", "func_vehiclecontrols",
        "func_buyzone",        "func_bomb_target",  "func_escapezone",    "func_vip_safetyzone",
        "func_hostage_rescue", "env_bubbles",       "game_zone_player"};
    return classname.starts_with("trigger_") ||
           std::find(classes.begin(), classes.end(), classname) != classes.end();
}

/// On other classes `angles` is a direction of travel, or is discarded.
bool keeps_angles(std::string_view classname) {
    return classname.find("rot") != std::string_view::npos || classname.starts_with("func_tank") ||
           classname == "func_pendulum";
}

void set_half_life_mode(const Entity& entity, ModelInstance& instance) {
    constexpr std::array modes{RenderMode::normal,   RenderMode::flat_color, RenderMode::glass,
                               RenderMode::additive, RenderMode::normal,     RenderMode::additive};
    const auto number = static_cast<int>(entity.number("rendermode"));
    if (number < 1 || number >= static_cast<int>(modes.size())) {
        return;
    }
    const float amount = std::clamp(entity.number("renderamt") / 255, 0.0F, 1.0F);
    instance.mode = amount == 0 ? RenderMode::invisible : modes[number];
    instance.opacity = instance.mode == RenderMode::normal ? 1 : amount;
    if (instance.mode == RenderMode::flat_color) {
        instance.color = Imath::clip(entity.vector("rendercolor") / 255, Box3f(V3f(0), V3f(1)));
    }
}

ModelInstance make_instance(std::uint32_t model, const Entity& entity, BspGame game) {
    ModelInstance instance{.model = model, .name = std::string(entity.text("targetname"))};
    if (instance.name.empty()) {
        instance.name = fmt::format("{}*{}", entity.classname(), model);
    }
    if (keeps_angles(entity.classname())) {
        instance.world_from_model = rotation_of(entity.vector("angles"));
    }
    instance.world_from_model *= M44f().setTranslation(entity.origin());
    if (const float alpha = entity.number("alpha"); alpha > 0 && alpha < 1) {
        instance.opacity = alpha;
    }
    if (game == BspGame::half_life) {
        set_half_life_mode(entity, instance);
    }
    return instance;
}

/// A face counts as a corner more, since it takes time even without any.
void check_repeats(const BspWorld& world, std::span<const ModelInstance> instances, const Report& report) {
    SharedData shared(world.corners.size() + world.faces.size(), shared_model_limit, "lump entities", report);
    for (const ModelInstance& instance : instances) {
        const BspRange faces = world.models[instance.model].faces;
        for (std::uint32_t i = 0; i < faces.count; ++i) {
            shared.use(1 + world.faces[faces.first + i].corners.count);
        }
    }
}

}  // namespace

V3f ModelInstance::normal_of(const BspWorld& world, const BspFace& face) const {
    V3f normal;
    world_from_model.multDirMatrix(raykiln::normal_of(world, face), normal);
    return normal;
}

std::vector<ModelInstance> choose_instances(const BspWorld& world, const Entities& entities, Report& report) {
    std::vector<ModelInstance> instances{ModelInstance{}};
    for (const Entity& entity : entities.all()) {
        const std::string_view name = entity.text("model");
        if (!name.empty() && !name.starts_with('*')) {
            report.warn("left out an entity's model or sprite file, since only brush models are drawn");
        }
        if (!name.starts_with('*') || name == "*0" || is_never_drawn(entity.classname()) ||
            (world.game == BspGame::quake && entity.has_flag(not_on_normal_skill))) {
            continue;
        }
        std::uint32_t model = bsp_none;
        std::from_chars(name.data() + 1, name.data() + name.size(), model);
        if (model < world.models.size()) {
            instances.push_back(make_instance(model, entity, world.game));
        } else {
            report.warn("lump entities: dropped an entity whose brush model does not exist");
        }
    }
    check_repeats(world, instances, report);
    return instances;
}

}  // namespace raykiln::io::quake
