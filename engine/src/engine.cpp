#include "raykiln/engine/engine.h"

#include <stdexcept>
#include <string>
#include <utility>

#include "batch/batch_run.h"
#include "owned_scene.h"
#include "raykiln/renderer/studio.h"
#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/placement.h"
#include "render_job.h"
#include "render_options.h"

namespace raykiln {
namespace {

void check_number(std::size_t number, std::size_t count, const std::string& what) {
    if (number >= count) {
        throw std::invalid_argument("there is no " + what + " " + std::to_string(number) + ", only " +
                                    std::to_string(count));
    }
}

/// Keeps outputs from replacing the file that an image came from.
template <class Kind, class Variant>
void note_image_file(const Variant& owner, Scene& scene) {
    if (const auto* image = std::get_if<Kind>(&owner); image != nullptr && !image->path.empty()) {
        scene.files.emplace_back(image->path);
    }
}

}  // namespace

Engine::Engine(Scene scene, const LoadOptions& options)
    : scene_(std::make_shared<OwnedScene>(std::move(scene), options)) {}

Engine::Engine(std::filesystem::path scene_file, LoadOptions options)
    : scene_(std::make_shared<OwnedScene>(std::move(scene_file), std::move(options))) {}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

JobResult Engine::render(const RenderOptions& options, const JobCallbacks& callbacks) {
    JobResult result;
    run_on_threads(options.output.threads, [&] {
        RenderJob job(*scene_, options, callbacks);
        job.begin();
        job.sample();
        result = job.finish();
    });
    return result;
}

BatchResult Engine::render_batch(const BatchOptions& options, const BatchCallbacks& callbacks) {
    BatchScenes scenes{.open = [this](const FoundScene& /*found*/) { return scene_; }};
    scenes.found = {{scene_->file(), scene_->file().empty() ? "scene" : scene_->file().stem()}};
    return run_batch(BatchPlan(std::move(scenes), options), callbacks);
}

const Scene& Engine::scene() { return scene_->scene(); }

const Warnings& Engine::load_warnings() { return scene_->load_warnings(); }

PixelWindow Engine::window(const RenderOptions& options) {
    return choose_window(*scene_, options, scene_->choose_view(options.view).view);
}

void Engine::set_material(std::uint32_t index, Material material) {
    check_number(index, scene().materials.size(), "material");
    check_part(material, scene());
    scene_->edit({.materials = true}).materials[index] = std::move(material);
}

std::uint32_t Engine::add_texture(Texture texture) {
    check_scene({.textures = {texture}});
    Scene& edited = scene_->edit({.materials = true});
    note_image_file<ImageTexture>(texture, edited);
    edited.textures.push_back(std::move(texture));
    return static_cast<std::uint32_t>(edited.textures.size() - 1);
}

void Engine::set_fog(const std::optional<Fog>& fog) {
    check_scene({.fog = fog});
    scene_->edit({.materials = true}).fog = fog;
}

void Engine::set_lights(std::vector<Light> lights) {
    check_scene({.root = {.lights = lights}});
    Scene& edited = scene_->edit({.lights = true});
    for (const Light& light : lights) {
        note_image_file<EnvironmentLight>(light, edited);
    }
    edited.root.lights = std::move(lights);
}

void Engine::set_environment(EnvironmentLight environment) {
    check_scene({.root = {.lights = {environment}}});
    Scene& edited = scene_->edit({.lights = true});
    note_image_file<EnvironmentLight>(Light(environment), edited);
    raykiln::set_environment(edited, std::move(environment), scene_->up_axis());
}

void Engine::move(std::size_t placement, const M44d& parent_from_group, std::optional<std::uint32_t> group) {
    if (group) {
        check_number(*group, scene().groups.size(), "group");
    }
    check_number(placement, (group ? scene().groups[*group] : scene().root).placements.size(), "placement");
    Scene& edited = scene_->edit({});
    Placement& target = (group ? edited.groups[*group] : edited.root).placements[placement];
    Placement moved = make_placement(target.group, parent_from_group, target.name);
    moved.movable = true;
    check_part(Group{.placements = {moved}}, edited);
    std::swap(target, moved);
    try {
        check_reach(edited);
    } catch (...) {
        std::swap(target, moved);
        throw;
    }
    scene_->note({.placements = true});
}

void Engine::set_scene(Scene scene, const LoadOptions& options) {
    scene_->replace(std::move(scene), options);
}

}  // namespace raykiln
