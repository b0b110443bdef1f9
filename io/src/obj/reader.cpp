#include "obj/reader.h"

#include <algorithm>
#include <span>
#include <utility>

#include "mesh/smooth.h"
#include "mesh/triangulate.h"
#include "obj/document.h"
#include "obj/materials.h"
#include "obj/statements.h"
#include "phong.h"
#include "srgb.h"

namespace raykiln::io::obj {
namespace {

/// Colours are as a screen shows them, from 0 to 1 or from 0 to 255.
std::vector<Rgba> linear_vertex_colors(const Document& document) {
    if (document.colors.empty()) {
        return {};
    }
    const bool are_bytes = std::any_of(document.colors.begin(), document.colors.end(),
                                       [](const Rgb& color) { return largest_component(color) >= 2; });
    std::vector<Rgba> colors(document.positions.size(), Rgba(1));
    for (std::size_t i = 0; i < document.colors.size(); ++i) {
        if (document.colors[i] != Rgb(-1)) {
            const Rgb color = decode_srgb(document.colors[i] / (are_bytes ? 255.0F : 1.0F));
            colors[i] = {color.x, color.y, color.z, 1};
        }
    }
    return colors;
}

/// Makes one vertex of the corners that agree in all their indices.
class MeshBuilder {
public:
    MeshBuilder(const Document& document, std::span<const Rgba> colors, bool has_normals)
        : document_(document), colors_(colors), has_normals_(has_normals) {}

    void add_face(const Face& face, std::span<const Corner> corners, bool keeps_normals, Report& report) {
        latest_at_position_.resize(document_.positions.size(), absent);
        vertices_.clear();
        for (const Corner& corner : corners) {
            vertices_.push_back(
                vertex_for(corner.position, {corner.uv, keeps_normals ? corner.normal : absent,
                                             keeps_normals ? 0 : face.smoothing_group}));
        }
        add_polygon(mesh_, vertices_, face.material, report);
    }

    void finish(Scene& scene) {
        if (!mesh_.triangles.empty()) {
            smooth_normals(mesh_, std::move(smoothed_));
            scene.root.meshes.push_back(static_cast<std::uint32_t>(scene.meshes.size()));
            scene.meshes.push_back(std::move(mesh_));
        }
    }

private:
    struct Key {
        std::uint32_t uv = absent;
        std::uint32_t normal = absent;
        std::uint32_t smoothing_group = 0;

        bool operator==(const Key&) const = default;
    };

    struct Link {
        Key key;
        std::uint32_t earlier_at_position = absent;
    };

    std::uint32_t vertex_for(std::uint32_t position, const Key& key) {
        constexpr int most_tried = 16;  // A duplicate does no harm, and a hub must not take quadratic time.
        std::uint32_t vertex = latest_at_position_[position];
        for (int tried = 0; vertex != absent && tried < most_tried; ++tried) {
            if (links_[vertex].key == key) {
                return vertex;
            }
            vertex = links_[vertex].earlier_at_position;
        }
        vertex = static_cast<std::uint32_t>(links_.size());
        links_.push_back({key, std::exchange(latest_at_position_[position], vertex)});
        mesh_.positions.push_back(document_.positions[position]);
        if (!document_.uvs.empty()) {
            mesh_.uvs.push_back(key.uv != absent ? document_.uvs[key.uv] : V2f(0));
        }
        if (!colors_.empty()) {
            mesh_.colors.push_back(colors_[position]);
        }
        if (has_normals_) {
            mesh_.normals.push_back(key.normal != absent ? document_.normals[key.normal] : V3f(0));
        }
        if (key.smoothing_group != 0) {
            smoothed_.push_back({std::uint64_t{position} << 32 | key.smoothing_group, vertex});
        }
        return vertex;
    }

    const Document& document_;
    std::span<const Rgba> colors_;
    bool has_normals_;
    Mesh mesh_;
    std::vector<std::uint32_t> latest_at_position_;
    /// One for each vertex of the mesh.
    std::vector<Link> links_;
    std::vector<SmoothVertex> smoothed_;
    std::vector<std::uint32_t> vertices_;
};

Scene scene_of(const Document& document, Report& report) {
    Scene scene;
    read_materials(document, scene, report);
    const std::vector<Rgba> colors = linear_vertex_colors(document);
    MeshBuilder smooth(document, colors, true);
    MeshBuilder faceted(document, colors, false);
    std::span<const Corner> rest = document.corners;
    for (const Face& face : document.faces) {
        const std::span<const Corner> corners = rest.first(face.size);
        rest = rest.subspan(face.size);
        const auto normals = static_cast<std::size_t>(std::count_if(
            corners.begin(), corners.end(), [](const Corner& corner) { return corner.normal != absent; }));
        if (normals > 0 && normals < face.size) {
            report.warn("ignored the normals of a face that has them at only some corners");
        }
        const bool keeps_normals = normals == face.size;
        (keeps_normals || face.smoothing_group != 0 ? smooth : faceted)
            .add_face(face, corners, keeps_normals, report);
    }
    smooth.finish(scene);
    faceted.finish(scene);
    return scene;
}

}  // namespace

bool recognises(std::string_view bytes) {
    constexpr std::size_t searched = 1 << 14;
    Statements statements(bytes.substr(0, searched));
    return statements.next() && !statements.name().empty() &&
           is_one_of(statements.keyword(), {"mtllib", "usemtl", "o", "g", "s", "v", "vt", "vn"});
}

Scene read(std::string_view bytes, Report& report) { return scene_of(parse(bytes, report), report); }

Scene read_with_polygons(std::string_view bytes, Report& report, std::vector<PolygonCorners>& polygons) {
    const Document document = parse(bytes, report);
    auto corner = document.corners.begin();
    for (const Face& face : document.faces) {
        for (V3f& position : polygons.emplace_back(face.size)) {
            position = document.positions[corner++->position];
        }
    }
    return scene_of(document, report);
}

}  // namespace raykiln::io::obj
