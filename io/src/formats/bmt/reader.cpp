#include "formats/bmt/reader.h"

#include <fmt/format.h>

#include <array>
#include <optional>

#include "formats/bmt/cameras_and_lights.h"
#include "formats/bmt/extension_reader.h"
#include "formats/bmt/format.h"
#include "formats/bmt/geometry_reader.h"
#include "formats/bmt/material_reader.h"
#include "mesh/node_tree.h"
#include "mesh/triangulate.h"

namespace raykiln::io::bmt {
namespace {

/// The root, or an instance whose definition has not ended yet.
struct OpenGroup {
    Group group{};
    std::uint32_t id = 0;
    std::size_t offset = 0;
    M44f parent_from_group{};
    M44d world_from_group{};
    /// An index into `Scene::materials`; none before the first material.
    std::optional<std::uint32_t> material{};
    /// For each vertex format, the index into `Scene::meshes` of the mesh that collects it.
    std::array<std::optional<std::uint32_t>, 4> meshes{};
};

template <class T>
std::uint32_t append(std::vector<T>& list, T item) {
    list.push_back(std::move(item));
    return static_cast<std::uint32_t>(list.size() - 1);
}

/// Returns the version.
std::uint8_t read_header(ByteReader& in) {
    // A file of one or two right letters is a truncated one.
    if (!magic.starts_with(ByteReader(in).take(std::min(magic.size(), in.remaining())))) {
        throw FormatError(0, "not a BMT file: it does not start with 'BMT'");
    }
    in.take(magic.size());
    const auto version = in.read<std::uint8_t>();
    if (version > newest_version) {
        throw FormatError(
            magic.size(),
            fmt::format("BMT version {} needs a later version of raykiln: this one reads up to {}", version,
                        newest_version));
    }
    return version;
}

class SceneReader {
public:
    SceneReader(std::string_view bytes, Report& report, std::vector<PolygonCorners>* polygons = nullptr)
        : in_(bytes, std::endian::big), report_(report), files_(report), polygons_(polygons) {}

    Scene read() {
        version_ = read_header(in_);
        if (version_ > 0) {
            scene_ = read_extensions(in_, report_);
            open_.back().group = std::move(scene_.root);
            for (const Mesh& mesh : scene_.meshes) {
                list_triangles(mesh, 0);
            }
        }
        while (in_.remaining() > 0) {
            read_record();
        }
        if (open_.size() > 1) {
            throw FormatError(in_.offset(),
                              fmt::format("truncated: instance {}, opened at byte {}, is never closed",
                                          open_.back().id, open_.back().offset));
        }
        scene_.root = std::move(open_.back().group);
        return std::move(scene_);
    }

private:
    void read_record() {
        record_offset_ = in_.offset();
        const auto tag = in_.read<Tag>();
        switch (tag) {
            case Tag::camera:
                in_.expect("a camera");
                return scene_.cameras.push_back(read_camera(in_, open_.back().world_from_group));
            case Tag::light:
                in_.expect("a light");
                return open_.back().group.lights.push_back(read_light(in_, report_));
            case Tag::polygon:
                return read_polygon();
            case Tag::mesh:
                return read_mesh();
            case Tag::define_material:
                return define_material();
            case Tag::select_material:
                return select_material();
            case Tag::define_instance:
                return open_or_close_instance();
            case Tag::place_instance:
                return place_instance();
            case Tag::extension:
                if (version_ == 0) {
                    fail("unknown record tag 'x': extensions need version 1");
                }
                return skip_extension(in_, report_);
        }
        const auto code = static_cast<unsigned char>(tag);
        const bool is_printable = code >= ' ' && code <= '~';
        fail(is_printable ? fmt::format("unknown record tag '{:c}'", code)
                          : fmt::format("unknown record tag 0x{:02x}", code));
    }

    [[noreturn]] void fail(const std::string& cause) const { throw FormatError(record_offset_, cause); }

    void read_polygon() {
        in_.expect("a polygon");
        const VertexFormat format = read_vertex_format(in_);
        Mesh& mesh = mesh_for(format);
        read_polygon_corners(in_, format, mesh, corners_);
        add_polygon(mesh, corners_, current_material(), report_);
        list_polygon(mesh, corners_);
    }

    void read_mesh() {
        in_.expect("a mesh");
        const VertexFormat format = read_vertex_format(in_);
        Mesh& mesh = mesh_for(format);
        const std::size_t first = mesh.triangles.size();
        read_triangles(in_, format, mesh);
        mesh.materials.resize(mesh.triangles.size(), current_material());
        list_triangles(mesh, first);
    }

    void list_polygon(const Mesh& mesh, std::span<const std::uint32_t> corners) {
        if (polygons_ != nullptr) {
            PolygonCorners& polygon = polygons_->emplace_back();
            for (const std::uint32_t corner : corners) {
                polygon.push_back(mesh.positions[corner]);
            }
        }
    }

    void list_triangles(const Mesh& mesh, std::size_t first) {
        for (std::size_t i = first; polygons_ != nullptr && i < mesh.triangles.size(); ++i) {
            list_polygon(mesh, mesh.triangles[i]);
        }
    }

    Mesh& mesh_for(VertexFormat format) {
        std::optional<std::uint32_t>& index = open_.back().meshes[format];
        if (!index) {
            index = append(scene_.meshes, {});
            open_.back().group.meshes.push_back(*index);
        }
        return scene_.meshes[*index];
    }

    std::uint32_t current_material() {
        if (!open_.back().material && !default_material_) {
            default_material_ = append(scene_.materials, {});
        }
        return open_.back().material ? *open_.back().material : *default_material_;
    }

    void define_material() {
        in_.expect("a material");
        if (const auto id = in_.read<std::uint32_t>(); id != material_of_id_.size()) {
            fail(fmt::format("material id {} is out of order: the next is {}", id, material_of_id_.size()));
        }
        const auto length = in_.read<std::uint32_t>();
        const std::size_t offset = in_.offset();
        const ByteReader data(in_.take(length), std::endian::big, offset);
        material_of_id_.push_back(
            append(scene_.materials, read_material(data, scene_.textures, files_, report_)));
        open_.back().material = material_of_id_.back();
    }

    void select_material() {
        in_.expect("a material selection");
        const auto id = in_.read<std::uint32_t>();
        if (id >= material_of_id_.size()) {
            fail(fmt::format("material {} is selected before it is defined", id));
        }
        open_.back().material = material_of_id_[id];
    }

    void open_or_close_instance() {
        in_.expect("an instance");
        const auto id = in_.read<std::uint32_t>();
        const bool is_nested = open_.size() > 1;
        if (is_nested && id == open_.back().id) {
            close_instance();
        } else if (id == group_of_id_.size()) {
            open_instance(id);
        } else {
            fail(fmt::format("instance id {} is out of order: the next is {}{}", id, group_of_id_.size(),
                             is_nested ? fmt::format(", or {} to close the open one", open_.back().id) : ""));
        }
    }

    void open_instance(std::uint32_t id) {
        const M44f matrix = read_matrix(in_);
        group_of_id_.emplace_back();
        open_.push_back({.id = id,
                         .offset = record_offset_,
                         .parent_from_group = matrix,
                         .world_from_group = M44d(matrix) * open_.back().world_from_group,
                         .material = open_.back().material});
    }

    void close_instance() {
        OpenGroup closed = std::move(open_.back());
        open_.pop_back();
        const std::uint32_t group = append(scene_.groups, std::move(closed.group));
        group_of_id_[closed.id] = group;
        place(group, closed.parent_from_group, closed.offset);
    }

    void place_instance() {
        in_.expect("a placement");
        const auto id = in_.read<std::uint32_t>();
        if (id >= group_of_id_.size()) {
            fail(fmt::format("instance {} is placed before it is defined", id));
        }
        if (!group_of_id_[id]) {
            fail(fmt::format("instance {} is placed inside its own definition", id));
        }
        place(*group_of_id_[id], read_matrix(in_), record_offset_);
    }

    void place(std::uint32_t group, const M44f& parent_from_group, std::size_t offset) {
        if (const std::optional<M44d> matrix = invertible_placement(M44d(parent_from_group))) {
            open_.back().group.placements.push_back({group, M44f(*matrix)});
        } else {
            report_.warn_at(offset, "dropped a placement whose matrix is singular");
        }
    }

    ByteReader in_;
    Report& report_;
    TextureFiles files_;
    std::vector<PolygonCorners>* polygons_;
    Scene scene_;
    std::uint8_t version_ = 0;
    std::size_t record_offset_ = 0;
    /// The root first.
    std::vector<OpenGroup> open_{1};
    /// Indices into `Scene::groups`, which is in the order of closing; none while the definition is open.
    std::vector<std::optional<std::uint32_t>> group_of_id_;
    std::vector<std::uint32_t> material_of_id_;
    std::optional<std::uint32_t> default_material_;
    std::vector<std::uint32_t> corners_;
};

}  // namespace

bool recognises(std::string_view bytes) { return bytes.starts_with(magic); }

Scene read(std::string_view bytes, Report& report) { return SceneReader(bytes, report).read(); }

Scene read_with_polygons(std::string_view bytes, Report& report, std::vector<PolygonCorners>& polygons) {
    return SceneReader(bytes, report, &polygons).read();
}

}  // namespace raykiln::io::bmt
