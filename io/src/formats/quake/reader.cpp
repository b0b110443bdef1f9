#include "formats/quake/reader.h"

#include <fmt/format.h>

#include <set>

#include "formats/quake/drawing/cameras.h"
#include "formats/quake/drawing/exposure.h"
#include "formats/quake/drawing/meshes.h"
#include "formats/quake/drawing/sky.h"
#include "formats/quake/files/palette.h"
#include "formats/quake/lights/calibration.h"
#include "formats/quake/lights/light_entities.h"
#include "formats/quake/map/faces.h"
#include "formats/quake/parse/world.h"

namespace raykiln::io::quake {
namespace {

bool needs_palette(const BspWorld& world) {
    return std::any_of(world.textures.begin(), world.textures.end(), [](const BspTexture& texture) {
        return !texture.mips.empty() && texture.palette.empty();
    });
}

bool is_traced_by_default(const BspWorld& world, const Entities& entities) {
    if (world.lighting.empty() && !worldspawn_daylight(entities.worldspawn()).suns.empty()) {
        return true;
    }
    return std::any_of(entities.all().begin(), entities.all().end(), [](const Entity& entity) {
        return entity.is_light() || entity.classname() == "info_texlights";
    });
}

/// What the game would load with the map, whether or not we do.
void note_game_files(const Entities& entities, const GameFiles& files) {
    for (const char* extension : {".ent", ".lit", ".rad"}) {
        files.note(files.companion_name(extension));
    }
    for (const char* name : {"gfx/palette.lmp", "palette.lmp", "lights.rad"}) {
        files.note(name);
    }
    note_sky_box(entities.worldspawn(), files);
    std::set<std::string_view> models;
    for (const Entity& entity : entities.all()) {
        if (const std::string_view model = entity.text("model");
            !model.starts_with('*') && models.insert(model).second) {
            files.note(std::string(model));
        }
    }
}

/// The steps from a world to a scene, and what they share.
class SceneBuilder {
public:
    SceneBuilder(const BspWorld& world, const GameFiles& files, Report& report)
        : world_(world),
          files_(files),
          report_(report),
          entities_(world),
          instances_(choose_instances(world, entities_, report)),
          color_cache_(world),
          baked_(world, entities_, color_cache_) {}

    Scene make(std::optional<Lighting> lighting) {
        note_game_files(entities_, files_);
        Scene scene{.up_axis = UpAxis::z, .cameras = make_cameras(world_, entities_)};
        if (const std::optional<TracedLighting> tracing = plan_tracing(lighting)) {
            scene.root.lights = tracing->rig.lights;
            add_meshes(scene, &*tracing, nullptr);
        } else {
            const LightmapAtlas atlas(world_, baked_);
            add_meshes(scene, nullptr, &atlas);
        }
        const Entity& worldspawn = entities_.worldspawn();
        Rgb sky_color(0);
        if (const std::uint32_t sky = first_sky_texture(world_); sky != bsp_none) {
            const EnvironmentLight backdrop = make_backdrop(world_, sky, worldspawn, files_, report_);
            sky_color = color_above_horizon(backdrop);
            scene.root.lights.emplace_back(backdrop);
        } else if (scene.root.lights.empty()) {
            // The void stays black when the studio's lights are added.
            const Image black{1, 1, 1, std::vector<std::uint8_t>{0}};
            scene.root.lights.emplace_back(
                EnvironmentLight{.image = std::make_shared<const Image>(black), .backdrop = true});
        }
        meter_cameras(scene.cameras, world_, baked_, color_cache_, sky_color);
        if (worldspawn.number(worldspawn.spelling({"fog", "_fog"})) > 0) {
            report_.warn("fog is not supported, so the air is clear");
        }
        return scene;
    }

private:
    /// Nothing for baked lighting.
    std::optional<TracedLighting> plan_tracing(std::optional<Lighting> lighting) {
        if (lighting ? lighting == Lighting::baked : !is_traced_by_default(world_, entities_)) {
            return std::nullopt;
        }
        TracedLighting tracing{make_rig(world_, entities_, instances_, baked_, files_, report_),
                               Albedo(world_, instances_, color_cache_)};
        Rig& rig = tracing.rig;
        if (rig.lights.empty() && rig.texture_lights.empty() && !world_.lighting.empty()) {
            report_.warn("the map has no light that is on, so its lightmaps are shown");
            return std::nullopt;
        }
        unshadow_light_fixtures(world_, rig, instances_, report_);
        calibrate(
            rig,
            measure_light_transfer(world_, instances_, rig, baked_, color_cache_, tracing.albedo, report_),
            report_);
        scale_sources(rig, 1 / tracing.albedo.gain());
        return tracing;
    }

    void add_meshes(Scene& scene, const TracedLighting* tracing, const LightmapAtlas* atlas) {
        Materials materials(world_, entities_.worldspawn(), color_cache_, tracing, atlas, scene, report_);
        for (const ModelInstance& instance : instances_) {
            if (Mesh mesh = make_mesh(world_, instance, materials, atlas, report_); !mesh.triangles.empty()) {
                scene.root.meshes.push_back(static_cast<std::uint32_t>(scene.meshes.size()));
                scene.meshes.push_back(std::move(mesh));
            }
        }
    }

    const BspWorld& world_;
    const GameFiles& files_;
    Report& report_;
    Entities entities_;
    std::vector<ModelInstance> instances_;
    TextureColorCache color_cache_;
    BakedLight baked_;
};

Scene read_map(std::string_view bytes, Report& report, const ReadOptions& options) {
    const Lumps lumps(bytes, report);
    const GameFiles files(report);
    const auto world = std::make_shared<BspWorld>(read_world(lumps, files, report));
    if (needs_palette(*world) || !options.palette.empty()) {
        world->palette = find_palette(options.palette, files, report);
    }
    Scene scene = SceneBuilder(*world, files, report).make(options.lighting);
    scene.format = world->game == BspGame::quake ? "quake" : "half-life";
    scene.bsp = world;
    return scene;
}

/// The start map, or else the first. Quake's boxes of ammunition and health are maps too, named b_*.
Scene read_archive(std::string_view bytes, Report& report, const ReadOptions& options) {
    const PakDirectory directory = parse_pak(bytes);
    std::vector<std::string> maps;
    for (const auto& entry : directory) {
        if (entry.first.ends_with(".bsp")) {
            maps.push_back(entry.first);
        }
    }
    if (maps.empty()) {
        report.fail("the archive holds no map");
    }
    const auto rank = [](const std::string& name) {
        return name == "maps/start.bsp" ? 0 : name.starts_with("maps/b_") ? 2 : 1;
    };
    std::stable_sort(maps.begin(), maps.end(),
                     [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    if (maps.size() > 1) {
        report.warn(fmt::format("chose {} of the archive's {} maps; name another like {}", quote(maps[0]),
                                maps.size(), quote((report.path() / maps[1]).string())));
    }
    const PakEntry entry = directory.at(maps[0]);
    Report map_report = report.about(report.path() / maps[0]);
    return read_map(bytes.substr(entry.offset, entry.size), map_report, options);
}

}  // namespace

bool recognises(std::string_view bytes) { return is_map(bytes) || is_pak(bytes); }

Scene read(std::string_view bytes, Report& report, const ReadOptions& options) {
    return is_pak(bytes) ? read_archive(bytes, report, options) : read_map(bytes, report, options);
}

}  // namespace raykiln::io::quake
