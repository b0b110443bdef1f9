#include "formats/pbrt/reader.h"

#include <algorithm>

#include "formats/pbrt/camera.h"
#include "formats/pbrt/lights.h"
#include "formats/pbrt/shapes.h"
#include "mesh/placements.h"
#include "raykiln/scene/internal/edit.h"
#include "text/text_lines.h"
#include "text/utf16.h"

namespace raykiln::io::pbrt {
namespace {

void add_instances(const Description& description, Shapes& shapes, Report& report, Scene& scene) {
    Named<std::vector<M44d>> places;
    for (const Instance& instance : description.instances) {
        static_cast<void>(look_up(description.objects, instance.object, "object"));
        places[instance.object.name].push_back(instance.transform);
    }
    Named<std::uint32_t> groups;
    for (const auto& [name, transforms] : places) {
        Group group = shapes.group_of(description.objects.at(name), transforms);
        groups[name] = static_cast<std::uint32_t>(scene.groups.size());
        scene.groups.push_back(std::move(group));
    }
    for (const Instance& instance : description.instances) {
        const std::string_view name = instance.object.name;
        add_placement(scene.root, groups[name], instance.transform,
                      unescaped(name.substr(0, name.find('\n'))), report);
    }
}

/// Gives the camera a point to turn about.
void look_into_scene(Scene& scene, const Report& report) {
    Camera& camera = scene.cameras[0];
    try {
        camera.look_at = point_looked_at(camera.eye, camera.look_at - camera.eye, placed_bounds(scene));
    } catch (const Error& error) {
        report.fail(error.what());
    }
}

}  // namespace

/// Other formats have nodes called `Shape` and `Transform` too, but those open a brace.
bool recognises(std::string_view bytes) {
    constexpr std::size_t searched = 1 << 14;
    NumberedLines lines(bytes.substr(0, searched));
    while (const std::optional<std::string_view> line = lines.next()) {
        std::string_view rest = *line;
        const std::string_view word =
            take_word(rest, [](char c) { return is_blank(c) || c == '"' || c == '['; });
        if (!word.empty() && !word.starts_with('#')) {
            return is_directive(word) && !without_outer_blanks(rest).starts_with('{') &&
                   !without_outer_blanks(lines.next().value_or("")).starts_with('{');
        }
    }
    return false;
}

Scene read(std::string_view bytes, Report& report) {
    const std::optional<std::string> converted = utf8_of_utf16(bytes, report);
    const Description description = parse(converted ? *converted : bytes, report);
    Scene scene;
    const float exposure = set_up_picture(description, scene);
    Textures textures(description, report);
    Media media(description, textures.spectra(), report, scene);
    Materials materials(description, textures, media, exposure, scene);
    Shapes shapes(description, materials, report, scene);

    scene.root = shapes.group_of(description.shapes, std::array{M44d()});
    add_instances(description, shapes, report, scene);
    scene.root.lights = make_lights(description, textures, exposure);
    scene.camera_medium = media.index_of(description.camera_medium);
    if (!scene.root.lights.empty() || std::ranges::any_of(scene.materials, [](const Material& material) {
            return material.emission.factor != Rgb(0);
        })) {
        scene.defaults.studio = false;
    }
    drop_unused_textures(scene);
    look_into_scene(scene, report);
    return scene;
}

}  // namespace raykiln::io::pbrt
