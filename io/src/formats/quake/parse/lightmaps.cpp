#include "formats/quake/parse/lightmaps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/quake/limits.h"
#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln::io::quake {
namespace {

constexpr std::uint32_t max_lightmap_side = 4096;

struct LightSamples {
    std::string bytes;
    std::uint32_t channels = 1;
    /// What one step of a face's offset is in `bytes`.
    std::uint32_t bytes_per_offset = 1;
};

/// Three 9-bit mantissas and an exponent, where 1 is neutral. The games show nothing brighter than double.
LightSamples decode_shared_exponents(std::string_view packed) {
    LightSamples samples{.bytes = {}, .channels = 3, .bytes_per_offset = 3};
    for (ByteReader in = little_endian(packed); in.remaining() >= 4;) {
        const auto word = in.read<std::uint32_t>();
        for (const int shift : {0, 9, 18}) {
            const double value = std::ldexp(word >> shift & 0x1FFU, static_cast<int>(word >> 27) - 24);
            samples.bytes += static_cast<char>(std::lround(std::min(128 * value, 255.0)));
        }
    }
    return samples;
}

std::optional<LightSamples> parse_lit(std::string_view lit, std::size_t count, Report& report) {
    const bool is_plain = lit.starts_with(std::string_view("QLIT\1\0\0\0", 8));
    if (!is_plain && !lit.starts_with(std::string_view("QLIT\1\0\1\0", 8))) {
        report.warn("ignored the map's .lit file, which is of an unknown kind");
        return std::nullopt;
    }
    if (const std::size_t size = 8 + (is_plain ? 3 : 4) * count; lit.size() != size) {
        report.warn(fmt::format("ignored the map's .lit file, which is stale: it has {} bytes, not {}",
                                lit.size(), size));
        return std::nullopt;
    }
    return is_plain ? LightSamples{std::string(lit.substr(8)), 3, 3} : decode_shared_exponents(lit.substr(8));
}

LightSamples best_samples(const Lumps& lumps, const GameFiles& files, Report& report) {
    const std::string_view own = lumps[Lump::lighting];
    if (lumps.variant() == Variant::bsp30) {
        return {std::string(own), 3, 1};
    }
    const std::string_view rgb = lumps.extension("RGBLIGHTING");
    const std::string_view packed = lumps.extension("LIGHTING_E5BGR9");
    const std::size_t count = own.empty() ? std::max(rgb.size() / 3, packed.size() / 4) : own.size();
    if (const std::optional<std::string> lit = files.read_companion(".lit")) {
        if (std::optional<LightSamples> samples = parse_lit(*lit, count, report)) {
            return std::move(*samples);
        }
    }
    if (!rgb.empty() && rgb.size() / 3 == count) {
        return {std::string(rgb), 3, 3};
    }
    if (!packed.empty() && packed.size() / 4 == count) {
        return decode_shared_exponents(packed);
    }
    if (!rgb.empty() || !packed.empty()) {
        report.warn("ignored the coloured BSPX lighting, whose size does not match the lighting lump");
    }
    return {std::string(own)};
}

/// A BSPX lump with one record for each face, or nothing.
std::string_view face_extension(const Lumps& lumps, std::string_view name, std::size_t size, Report& report) {
    const std::string_view lump = lumps.extension(name);
    if (!lump.empty() && lump.size() != size) {
        report.warn(
            fmt::format("ignored the BSPX lump {}, which has {} bytes, not {}", name, lump.size(), size));
        return {};
    }
    return lump;
}

/// The file does not store a lightmap's size, so this must round exactly as the compilers do: each coordinate
/// is summed in double precision, and then rounded to single.
void lay_out_on_texture(const BspWorld& world, BspFace& face, float spacing) {
    for (std::size_t i = 0; i < 2; ++i) {
        Imath::Box<V2f> span;
        for (const V3f& corner : corners_of(world, face)) {
            span.extendBy(V2f(static_cast<float>(along(face.texture_axes[i], corner)) / spacing));
        }
        const float first = std::floor(span.min.x);
        const float size = std::clamp<float>(std::ceil(span.max.x) - first + 1, 0, max_lightmap_side + 1);
        (i == 0 ? face.lightmap.width : face.lightmap.height) = static_cast<std::uint32_t>(size);
        face.lightmap.axes[i] = face.texture_axes[i] / spacing - V4f(0, 0, 0, first);
    }
}

/// Where the faces' samples lie on them and in the lighting, which BSPX lumps can override.
class LightmapLayouts {
public:
    LightmapLayouts(const Lumps& lumps, std::size_t faces, Report& report)
        : decoupled_(face_extension(lumps, "DECOUPLED_LM", 40 * faces, report)),
          shifts_(face_extension(lumps, "LMSHIFT", faces, report)),
          offsets_(face_extension(lumps, "LMOFFSET", 4 * faces, report)),
          styles_(face_extension(lumps, "LMSTYLE", 4 * faces, report)) {}

    /// Sets all of a face's lightmap but its first sample, and returns its offset.
    std::uint32_t apply(BspWorld& world, std::size_t index, std::uint32_t offset) const {
        BspFace& face = world.faces[index];
        BspLightmap& map = face.lightmap;
        if (!decoupled_.empty()) {
            ByteReader in = little_endian(decoupled_.substr(40 * index));
            map.width = in.read<std::uint16_t>();
            map.height = in.read<std::uint16_t>();
            offset = in.read<std::uint32_t>();
            map.axes = {in.read_vector<V4f>(), in.read_vector<V4f>()};
            return offset;
        }
        if (shifts_.empty()) {
            lay_out_on_texture(world, face, 16);
            return offset;
        }
        lay_out_on_texture(world, face, std::ldexp(1.0F, shifts_[index] & 15));
        if (!styles_.empty()) {
            std::copy_n(styles_.data() + 4 * index, 4, map.styles.begin());
        }
        return offsets_.empty() ? offset : little_endian(offsets_.substr(4 * index)).read<std::uint32_t>();
    }

private:
    std::string_view decoupled_;
    std::string_view shifts_;
    std::string_view offsets_;
    std::string_view styles_;
};

bool is_sound(const BspLightmap& map) {
    return std::min(map.width, map.height) >= 1 && std::max(map.width, map.height) <= max_lightmap_side &&
           std::isfinite(map.axes[0].length2() + map.axes[1].length2());
}

}  // namespace

void read_lightmaps(const Lumps& lumps, std::span<const std::uint32_t> offsets, const GameFiles& files,
                    BspWorld& world, Report& report) {
    const LightSamples samples = best_samples(lumps, files, report);
    const LightmapLayouts layouts(lumps, world.faces.size(), report);
    SharedData shared(samples.bytes.size() / samples.channels, shared_light_limit, "lump lighting", report);
    world.lighting_channels = samples.channels;
    for (std::size_t i = 0; i < world.faces.size(); ++i) {
        const std::size_t offset = layouts.apply(world, i, offsets[i]);
        BspFace& face = world.faces[i];
        BspLightmap& map = face.lightmap;
        const std::size_t layers = layers_of(map);
        if (samples.bytes.empty() || offset == bsp_none || layers == 0 || face.corners.count < 3) {
            face.unlit =
                face.unlit || samples.bytes.empty() || kind_of(world, face) == BspTextureKind::liquid;
            map = {};
            continue;
        }
        const std::size_t size = layers * map.width * map.height * samples.channels;
        const std::string_view bytes = bytes_at(samples.bytes, offset * samples.bytes_per_offset, size);
        if (!is_sound(map) || bytes.size() < size) {
            if (!face.unlit) {
                report.warn(
                    std::max(map.width, map.height) > max_lightmap_side
                        ? fmt::format("lump lighting: a lightmap is over the limit of {} samples a side, so "
                                      "its face has full brightness",
                                      max_lightmap_side)
                        : "lump lighting: it lacks a face's lightmap, so that face has full brightness");
            }
            face.unlit = true;
            map = {};
            continue;
        }
        shared.use(size / samples.channels);
        map.first_sample = static_cast<std::uint32_t>(world.lighting.size() / samples.channels);
        world.lighting.insert(world.lighting.end(), bytes.begin(), bytes.end());
    }
}

}  // namespace raykiln::io::quake
