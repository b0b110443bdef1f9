#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "raykiln/engine/batch.h"
#include "raykiln/engine/job.h"
#include "raykiln/engine/options.h"

namespace raykiln {

class OwnedScene;

/// Owns a scene, and makes any number of pictures of it: it frames, lights, meters, samples, checkpoints,
/// denoises and writes, with the pixels that the `render` program gives.
///
/// The scene is prepared for the first picture, and later ones rebuild only what an edit has touched. A
/// picture never depends on those before it. One thread at a time may use an engine.
///
/// Bad input and failed writes throw `Error`, and options that contradict each other or the scene throw
/// `std::invalid_argument`. The engine can be used further after either, and an edit that throws changes
/// nothing.
class Engine {
public:
    /// The options for reading are not used.
    explicit Engine(Scene scene, const LoadOptions& options = {});

    /// The file is read when it is first needed, so that a render can check its outputs before a long load.
    explicit Engine(std::filesystem::path scene_file, LoadOptions options = {});

    Engine(Engine&&) noexcept;
    Engine& operator=(Engine&&) noexcept;
    ~Engine();

    JobResult render(const RenderOptions& options = {}, const JobCallbacks& callbacks = {});

    /// As the function of this name does, for this scene.
    BatchResult render_batch(const BatchOptions& options, const BatchCallbacks& callbacks = {});

    [[nodiscard]] const Scene& scene();
    /// What reading the scene dropped, repaired or missed. Each render repeats these.
    [[nodiscard]] const Warnings& load_warnings();

    /// The pixels that a render would make. It throws for a view or a crop as that would, and builds nothing.
    [[nodiscard]] PixelWindow window(const RenderOptions& options);

    // These edits build no tree.
    void set_material(std::uint32_t index, Material material);
    /// Returns its index, for a material to use.
    std::uint32_t add_texture(Texture texture);
    /// Fills the scene with a fog, or with none.
    void set_fog(const std::optional<Fog>& fog);
    /// Replaces the lights of the root group, with any environment among them.
    void set_lights(std::vector<Light> lights);
    /// As the function of this name in studio.h does, on the up axis of `LoadOptions`.
    void set_environment(EnvironmentLight environment);

    /// Gives a placement of a group, by default of the root, another matrix, and makes it
    /// `Placement::movable`. If it was that already, only the tree over the instances is rebuilt.
    void move(std::size_t placement, const M44d& parent_from_group, std::optional<std::uint32_t> group = {});

    /// For any other change. If there are as many meshes as before, those that are the same keep their trees,
    /// and an environment with the same path keeps its image.
    void set_scene(Scene scene, const LoadOptions& options = {});

private:
    std::shared_ptr<OwnedScene> scene_;
};

}  // namespace raykiln
