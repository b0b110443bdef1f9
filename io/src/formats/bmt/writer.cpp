#include "formats/bmt/writer.h"

#include <algorithm>
#include <optional>
#include <ostream>
#include <span>

#include "files/named_files.h"
#include "formats/bmt/byte_writer.h"
#include "formats/bmt/format.h"
#include "formats/bmt/material_writer.h"

namespace raykiln::io::bmt {
namespace {

bool has_implied_up(const Camera& camera) {
    constexpr double tolerance = 1e-5;  // Radians: a hundredth of a pixel at the edge of an HD image.
    const V3d forward = camera.look_at - camera.eye;
    const V3d right = forward.cross(V3d(camera.up)).normalized();
    return (right - forward.cross(implied_up(forward)).normalized()).length() < tolerance;
}

/// Zero, unless rounding the camera's points to floats would move the view by more than a hair.
V3f origin_for(const Camera& camera) {
    constexpr double tolerance = 1e-6;  // Of the distance between them.
    const auto error = [](const V3d& point) { return (point - V3d(V3f(point))).length(); };
    const bool fits =
        error(camera.eye) + error(camera.look_at) <= tolerance * (camera.look_at - camera.eye).length();
    return fits ? V3f(0) : V3f(camera.eye);
}

/// Version 0 focuses by the look-at point. There is none if, as floats from `origin`, it would be out of
/// range or turn the view.
std::optional<V3f> point_in_focus(const Camera& camera, const V3d& origin) {
    constexpr double tolerance = 1e-3;  // Radians.
    if (!camera.focus_distance) {
        return V3f(camera.look_at - origin);
    }
    const V3d eye = camera.eye - origin;
    const V3d forward = (camera.look_at - camera.eye).normalized();
    const V3f point(eye + forward * *camera.focus_distance);
    const bool keeps_view = ((V3d(point) - eye).normalized() - forward).length() < tolerance;
    return keeps_view && is_within_range(point) ? std::optional(point) : std::nullopt;
}

std::size_t count_names(const Scene& scene) {
    const auto count = [](const auto& parts) {
        return static_cast<std::size_t>(
            std::ranges::count_if(parts, [](const auto& part) { return !part.name.empty(); }));
    };
    const auto count_in = [&](const Group& group) {
        const auto is_named = [](const Light& light) { return !name_of(light).empty(); };
        return count(group.placements) +
               static_cast<std::size_t>(std::ranges::count_if(group.lights, is_named));
    };
    std::size_t names = count(scene.meshes) + count(scene.materials) + count_in(scene.root);
    for (const Group& group : scene.groups) {
        names += count_in(group);
    }
    return names;
}

class SceneWriter {
public:
    SceneWriter(const Scene& scene, std::ostream& stream, Report& report)
        : scene_(scene), stream_(stream), report_(report), id_of_group_(scene.groups.size()) {}

    void write() {
        if (scene_.up_axis != UpAxis::y) {
            report_.warn("version 0 cannot record that Z is up");
        }
        report_.warn("version 0 cannot record that emitters are decoration",
                     scene_.emitters_are_decoration ? 1 : 0);
        report_.warn("left out the BSP world, which version 0 cannot hold", scene_.bsp ? 1 : 0);
        report_.warn("left out the fog, which version 0 cannot hold", scene_.fog ? 1 : 0);
        report_.warn("left out a named medium, which version 0 cannot hold", scene_.media.size());
        report_.warn("left out the defaults for the picture, which version 0 cannot hold",
                     scene_.defaults == RenderDefaults{} ? 0 : 1);
        report_.warn("left out the name of a mesh, material, light or node, which version 0 cannot hold",
                     count_names(scene_));
        stream_ << magic;
        record(std::uint8_t{0});
        for (const Camera& camera : scene_.cameras) {
            write_camera(camera);
        }
        for (std::uint32_t id = 0; id < scene_.materials.size(); ++id) {
            const std::string data = encode_material(scene_.materials[id], scene_.textures, report_);
            record(Tag::define_material, id, static_cast<std::uint32_t>(data.size()));
            stream_ << data;
        }
        write_groups();
    }

private:
    template <class... Values>
    void record(const Values&... values) {
        buffer_.clear();
        put(buffer_, values...);
        stream_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    }

    void write_camera(const Camera& camera) {
        report_.warn("left out a camera's name, which version 0 cannot hold", camera.name.empty() ? 0 : 1);
        report_.warn("left out a camera's up vector, which version 0 cannot hold",
                     has_implied_up(camera) ? 0 : 1);
        report_.warn("left out a camera's exposure, which version 0 cannot hold",
                     camera.exposure_stops == 0 ? 0 : 1);
        report_.warn("left out a camera's near and far planes, which version 0 cannot hold",
                     camera.near_clip > 0 || std::isfinite(camera.far_clip) ? 1 : 0);
        report_.warn("wrote an orthographic camera as a perspective one", camera.ortho_height ? 1 : 0);
        report_.warn("wrote a panorama, or a camera with a shift or oblong pixels, as a plain one",
                     camera.panorama || camera.shift != V2f(0) || camera.pixel_aspect != 1 ? 1 : 0);
        report_.warn("wrote a mirrored camera as a plain one", camera.mirrored ? 1 : 0);
        const V3f origin = origin_for(camera);
        const std::optional<V3f> in_focus = point_in_focus(camera, origin);
        report_.warn("left out a camera's focus, which is too near or far for version 0", in_focus ? 0 : 1);
        const std::optional<std::uint32_t> shift = open_shift(origin);
        record(Tag::camera, std::uint8_t{0}, V3f(camera.eye - V3d(origin)),
               in_focus.value_or(V3f(camera.look_at - V3d(origin))), camera.fov_degrees, camera.aspect,
               camera.lens_radius);
        close(shift);
    }

    /// Version 0 has only floats, so a far position is the sum of two: the record's own, and the translation
    /// of an instance around it. This opens that instance, unless the translation is zero.
    [[nodiscard]] std::optional<std::uint32_t> open_shift(const V3f& translation) {
        if (translation == V3f(0)) {
            return std::nullopt;
        }
        write_placement(Tag::define_instance, next_id_, M44f().setTranslation(translation));
        return next_id_++;
    }

    void close(std::optional<std::uint32_t> instance) {
        if (instance) {
            record(Tag::define_instance, *instance);
        }
    }

    /// A group is defined where it is first placed, because a definition is also a placement.
    void write_groups() {
        struct Level {
            std::span<const Placement> remaining;
            std::optional<std::uint32_t> id{};
        };
        write_contents(scene_.root);
        std::vector<Level> levels{{scene_.root.placements}};
        while (!levels.empty()) {
            Level& level = levels.back();
            if (level.remaining.empty()) {
                close(level.id);
                levels.pop_back();
                continue;
            }
            const Placement& placement = level.remaining.front();
            level.remaining = level.remaining.subspan(1);
            levels.push_back({{}, open_shift(placement.translation_remainder)});
            if (std::optional<std::uint32_t>& id = id_of_group_[placement.group]) {
                write_placement(Tag::place_instance, *id, placement.parent_from_group);
            } else {
                id = next_id_++;
                write_placement(Tag::define_instance, *id, placement.parent_from_group);
                write_contents(scene_.groups[placement.group]);
                levels.push_back({scene_.groups[placement.group].placements, id});
            }
        }
    }

    void write_placement(Tag tag, std::uint32_t id, const M44f& matrix) {
        record(tag, id);
        for_each_stored_element(matrix, [this](float element) { record(element); });
    }

    void write_contents(const Group& group) {
        for (const Light& light : group.lights) {
            std::visit([this](const auto& kind) { this->write_light(kind); }, light);
        }
        for (const std::uint32_t mesh : group.meshes) {
            write_mesh(scene_.meshes[mesh]);
        }
    }

    void warn_of_falloff(const Falloff& falloff) {
        report_.warn("left out a light's range or softening, which version 0 cannot hold",
                     std::isfinite(falloff.range) || falloff.softening != 0 ? 1 : 0);
    }

    void write_light(const AmbientLight& light) { record(Tag::light, LightType::ambient, light.radiance); }

    void write_light(const PointLight& light) {
        warn_of_falloff(light.falloff);
        const std::optional<std::uint32_t> shift = open_shift(light.position_remainder);
        record(Tag::light, LightType::point, light.intensity, light.position);
        close(shift);
    }

    void write_light(const SpotLight& light) {
        report_.warn("left out the smoothstep of a spot, which version 0 cannot hold",
                     light.smoothstep ? 1 : 0);
        warn_of_falloff(light.falloff);
        const std::optional<std::uint32_t> shift = open_shift(light.position_remainder);
        record(Tag::light, LightType::spot, light.intensity, light.position, light.direction,
               light.inner_degrees, light.outer_degrees);
        close(shift);
    }

    void write_light(const SunLight& light) {
        if (light.diameter_degrees == 0) {
            record(Tag::light, LightType::directional, light.irradiance, light.direction);
        } else {
            record(Tag::light, LightType::sun, light.irradiance, light.direction, light.diameter_degrees);
        }
    }

    void write_light(const EnvironmentLight& /*light*/) {
        report_.warn("left out an environment image, which version 0 cannot hold");
    }

    /// One record for each run of faces with the same material, which keeps the faces in order.
    void write_mesh(const Mesh& mesh) {
        report_.warn(
            "left out a mesh's colours, tangents or second texture coordinates, which version 0 cannot hold",
            mesh.colors.empty() && mesh.tangents.empty() && mesh.second_uvs.empty() ? 0 : 1);
        number_in_run_.assign(mesh.positions.size(), unused);
        for (std::size_t begin = 0, end = 0; begin < mesh.triangles.size(); begin = end) {
            while (end < mesh.triangles.size() && mesh.materials[end] == mesh.materials[begin]) {
                ++end;
            }
            record(Tag::select_material, mesh.materials[begin]);
            write_run(mesh, std::span(mesh.triangles).subspan(begin, end - begin));
        }
    }

    void write_run(const Mesh& mesh, std::span<const Triangle> triangles) {
        std::vector<std::uint32_t> vertices;
        for (const Triangle& triangle : triangles) {
            for (const std::uint32_t vertex : triangle) {
                if (number_in_run_[vertex] == unused) {
                    number_in_run_[vertex] = static_cast<std::uint32_t>(vertices.size());
                    vertices.push_back(vertex);
                }
            }
        }
        const int format = (mesh.normals.empty() ? 0 : has_normals) | (mesh.uvs.empty() ? 0 : has_uvs);
        record(Tag::mesh, static_cast<VertexFormat>(format), static_cast<std::uint32_t>(vertices.size()),
               static_cast<std::uint32_t>(triangles.size()));
        for (const std::uint32_t vertex : vertices) {
            record(mesh.positions[vertex]);
            if (!mesh.normals.empty()) {
                record(mesh.normals[vertex]);
            }
            if (!mesh.uvs.empty()) {
                record(mesh.uvs[vertex]);
            }
        }
        for (const auto& [a, b, c] : triangles) {
            record(number_in_run_[a], number_in_run_[b], number_in_run_[c]);
        }
        for (const std::uint32_t vertex : vertices) {
            number_in_run_[vertex] = unused;
        }
    }

    static constexpr std::uint32_t unused = 0xFFFFFFFF;

    const Scene& scene_;
    std::ostream& stream_;
    Report& report_;
    std::vector<std::optional<std::uint32_t>> id_of_group_;
    std::uint32_t next_id_ = 0;
    /// For each vertex of the mesh, its number in the record that is being written.
    std::vector<std::uint32_t> number_in_run_;
    std::string buffer_;
};

}  // namespace

void write(const Scene& scene, std::ostream& stream, Report& report) {
    SceneWriter(scene, stream, report).write();
}

void warn_of_absent_images(const Scene& scene, Report& report) {
    for (const Texture& texture : scene.textures) {
        const auto* file = std::get_if<ImageTexture>(&texture);
        if (file != nullptr && !NamedFiles(report).find(file->path)) {
            report.warn("the image " + quote(file->path) +
                        " is not stored in the file, and not found from it");
        }
    }
}

}  // namespace raykiln::io::bmt
