#include "formats/off/reader.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "conventions/srgb.h"
#include "formats/off/contents.h"
#include "mesh/local_origin.h"
#include "mesh/triangulate.h"
#include "mesh/unshare_vertices.h"
#include "text/text_lines.h"

namespace raykiln::io::off {
namespace {

/// Integers are meant to reach 255 and other numbers 1, but "1 0 0" and "255.0 0.0 0.0" are both red in real
/// files. So each of the two spellings has the scale of 255 if any of its numbers is well above 1.
std::vector<Rgba> linear_colors(std::span<const std::optional<WrittenColor>> written, std::size_t count) {
    std::array<double, 2> scales{1, 1};
    for (const std::optional<WrittenColor>& color : written) {
        if (color && std::max({color->values.x, color->values.y, color->values.z}) >= 2) {
            scales[color->is_integers ? 1 : 0] = 255;
        }
    }
    const Rgb grey = Material().base_color.factor;
    std::vector<Rgba> colors(count, Rgba(grey.x, grey.y, grey.z, 1));
    for (std::size_t i = 0; i < written.size(); ++i) {
        if (const std::optional<WrittenColor>& color = written[i]) {
            const Rgb linear = decode_srgb(Rgb(V3f(color->values / scales[color->is_integers ? 1 : 0])));
            colors[i] = {linear.x, linear.y, linear.z, 1};
        }
    }
    return colors;
}

/// Colours that are all black are a layer that was never painted.
bool has_paint(std::span<const std::optional<WrittenColor>> colors) {
    return std::ranges::any_of(colors, [](const auto& color) { return color && color->values != V3d(0); });
}

/// A mesh has colours only on its vertices, so coloured faces share none.
void color_by_face(Mesh& mesh, Contents& contents) {
    unshare_vertices(mesh, contents.corners);
    const std::vector<Rgba> colors = linear_colors(contents.face_colors, contents.face_sizes.size());
    for (std::size_t face = 0; face < colors.size(); ++face) {
        mesh.colors.insert(mesh.colors.end(), contents.face_sizes[face], colors[face]);
    }
}

}  // namespace

bool recognises(std::string_view bytes) {
    constexpr std::size_t searched = 4096;
    NumberedLines lines(bytes.substr(0, searched));
    while (const std::optional<std::string_view> line = lines.next()) {
        if (std::string_view text = without_outer_blanks(*line); !text.empty() && !text.starts_with('#')) {
            return take_keyword(text).has_value();
        }
    }
    return false;
}

Scene read(std::string_view bytes, Report& report) {
    Contents contents = read_contents(bytes, report);
    LocalPoints local = to_local_points(contents.points);
    Mesh mesh{.positions = std::move(local.points),
              .normals = std::move(contents.normals),
              .uvs = std::move(contents.uvs)};
    if (has_paint(contents.point_colors)) {
        mesh.colors = linear_colors(contents.point_colors, mesh.positions.size());
    } else if (!contents.face_colors.empty()) {
        color_by_face(mesh, contents);
    }
    std::span<const std::uint32_t> rest = contents.corners;
    for (const std::uint32_t size : contents.face_sizes) {
        add_polygon(mesh, rest.first(size), 0, report);
        rest = rest.subspan(size);
    }
    if (mesh.triangles.empty()) {
        report.fail("the file has no faces to render");
    }
    Scene scene{.materials = {mesh.colors.empty() ? Material{} : Material{.base_color = {Rgb(1)}}},
                .root = {.meshes = {0}}};
    scene.meshes.push_back(std::move(mesh));
    place_root_meshes(scene, local.origin);
    return scene;
}

}  // namespace raykiln::io::off
