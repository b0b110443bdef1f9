#include "formats/stl/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "byte_reader.h"
#include "conventions/srgb.h"
#include "formats/stl/ascii.h"
#include "mesh/local_origin.h"
#include "text/syntax_errors.h"

namespace raykiln::io::stl {
namespace {

constexpr std::size_t title_size = 80;
constexpr std::size_t header_size = 84;
constexpr std::size_t facet_size = 50;
/// Their corners are numbered in 32 bits.
constexpr std::size_t max_facets = 1'000'000'000;

std::uint64_t counted_facets(std::string_view bytes) {
    ByteReader in(bytes, std::endian::little);
    in.take(title_size);
    return in.read<std::uint32_t>();
}

/// Materialise Magics puts `COLOR=` and the bytes of an RGBA colour into the title.
std::optional<Rgb> color_in_title(std::string_view title) {
    constexpr std::string_view key = "COLOR=";
    const std::size_t start = title.find(key);
    if (start == std::string_view::npos || start + key.size() + 4 > title.size()) {
        return std::nullopt;
    }
    ByteReader in(title.substr(start + key.size()), std::endian::little);
    return decode_srgb(Rgb(in.read_vector<Imath::Vec3<std::uint8_t>>()) / 255);
}

/// Five bits a channel. VisCAM starts with blue and sets the top bit, and Magics starts with red and clears
/// it. Other programs write 0, whatever the title says.
std::optional<Rgb> color_in_attribute(std::uint16_t attribute, bool is_magics) {
    if (attribute == 0 || (attribute >> 15 == 1) == is_magics) {
        return std::nullopt;
    }
    const auto channel = [&](int i) { return static_cast<float>(attribute >> (5 * i) & 31) / 31; };
    return decode_srgb(Rgb(channel(is_magics ? 0 : 2), channel(1), channel(is_magics ? 2 : 0)));
}

void read_binary(std::string_view bytes, Mesh& mesh, Material& material, Report& report) {
    const std::uint64_t count = counted_facets(bytes);
    const std::uint64_t size = header_size + facet_size * count;
    if (size > bytes.size()) {
        report.fail_at(
            bytes.size(),
            with_encoding_advice(fmt::format(
                "truncated: a binary STL file of {} facets has {} bytes, and a text one starts with 'solid'",
                count, size)));
    }
    if (size < bytes.size()) {
        report.warn_at(size, "ignored data after the facets that the header counts");
    }
    ByteReader in(bytes, std::endian::little);
    const std::optional<Rgb> title_color = color_in_title(in.take(header_size).substr(0, title_size));
    const auto opaque = [](const Rgb& color) { return Rgba(color.x, color.y, color.z, 1); };
    const Rgb part_color = title_color.value_or(material.base_color.factor);
    mesh.positions.reserve(3 * count);
    for (std::uint64_t facet = 0; facet < count; ++facet) {
        in.take(3 * sizeof(float));  // The normal.
        for (int corner = 0; corner < 3; ++corner) {
            mesh.positions.push_back(in.read_vector<V3f>());
        }
        if (const auto color = color_in_attribute(in.read<std::uint16_t>(), title_color.has_value())) {
            mesh.colors.resize(3 * count, opaque(part_color));
            std::fill_n(&mesh.colors[3 * facet], 3, opaque(*color));
        }
    }
    material.base_color.factor = mesh.colors.empty() ? part_color : Rgb(1);
}

}  // namespace

bool has_binary_size(std::string_view start, std::uint64_t file_size) {
    return start.size() > header_size && file_size == header_size + facet_size * counted_facets(start);
}

bool recognises(std::string_view bytes) { return has_binary_size(bytes, bytes.size()) || is_ascii(bytes); }

Scene read(std::string_view bytes, Report& report) {
    Scene scene{.root = {.meshes = {0}}};
    scene.up_axis = UpAxis::z;
    Mesh& mesh = scene.meshes.emplace_back();
    Material& material = scene.materials.emplace_back();
    if (!has_binary_size(bytes, bytes.size()) && is_ascii(bytes)) {
        const AsciiSolids solids = read_ascii(bytes, report);
        LocalPoints local = to_local_points(solids.corners);
        mesh.positions = std::move(local.points);
        mesh.name = solids.name;
        place_root_meshes(scene, local.origin);
    } else {
        read_binary(bytes, mesh, material, report);
    }
    if (mesh.positions.empty()) {
        report.fail("the file has no faces to render");
    }
    if (mesh.positions.size() / 3 > max_facets) {
        report.fail(fmt::format("more facets than the limit of {}", max_facets));
    }
    mesh.triangles.reserve(mesh.positions.size() / 3);
    for (std::uint32_t first = 0; first < mesh.positions.size(); first += 3) {
        mesh.triangles.push_back({first, first + 1, first + 2});
    }
    mesh.materials.resize(mesh.triangles.size(), 0);
    return scene;
}

}  // namespace raykiln::io::stl
