// Assimp 5.2 loses a LightWave object's points unless they are in a layer, and the format of LightWave 5,
// LWOB, has no layers. So such a file is rewritten as LWO2.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "big_endian.h"
#include "byte_reader.h"
#include "source.h"

namespace raykiln::io::assimp {
namespace {

std::string u2(unsigned value) { return big_endian(static_cast<std::uint16_t>(value)); }

/// LWO2's index of variable length.
std::string vx(std::uint32_t index) { return index < 0xFF00 ? u2(index) : big_endian(index | 0xFF000000); }

/// A chunk's size has 32 bits, and a subchunk's 16.
template <class Size>
std::string iff_chunk(std::string_view id, std::string_view data) {
    return std::string(id) + big_endian(static_cast<Size>(data.size())) + std::string(data) +
           std::string(data.size() % 2, '\0');
}

constexpr auto chunk = iff_chunk<std::uint32_t>;
constexpr auto subchunk = iff_chunk<std::uint16_t>;

template <class Size, class Visit>
void for_each_chunk(std::string_view bytes, Visit visit) {
    for (ByteReader in(bytes, std::endian::big); in.remaining() >= 4 + sizeof(Size);) {
        in.expect("a chunk");
        const std::string_view id = in.take(4);
        const std::string_view data = in.take(in.read<Size>());
        in.take(std::min<std::size_t>(data.size() % 2, in.remaining()));
        visit(id, data);
    }
}

std::string polygons_and_tags(std::string_view old) {
    std::string polygons = "FACE";
    std::string tags = "SURF";
    std::uint32_t number = 0;
    for (ByteReader in(old, std::endian::big); in.remaining() > 0; ++number) {
        in.expect("a polygon");
        const auto corners = in.read<std::uint16_t>();
        polygons += u2(corners);
        for (int i = 0; i < corners; ++i) {
            polygons += vx(in.read<std::uint16_t>());
        }
        // Surfaces count from 1. After a negative one comes the number of details, which are polygons too.
        const int surface = in.read<std::int16_t>();
        in.take(surface < 0 ? 2 : 0);
        tags += vx(number) + u2(static_cast<unsigned>(std::max(std::abs(surface) - 1, 0)));
    }
    return chunk("POLS", polygons) + chunk("PTAG", tags);
}

/// The first image that colours a surface.
struct ProjectedImage {
    /// As LWO2 numbers them: planar, cylindrical, spherical and cubic.
    unsigned projection = 0;
    unsigned axis = 0;
    /// With its padding.
    std::string_view name{};

    [[nodiscard]] std::string block(std::uint32_t clip) const {
        const std::string header = std::string("\x80\0", 2) + subchunk("CHAN", "COLR");
        return subchunk("BLOK", subchunk("IMAP", header) + subchunk("PROJ", u2(projection)) +
                                    subchunk("AXIS", u2(axis)) + subchunk("IMAG", vx(clip)));
    }
};

/// Returns a clip for the surface's image too, with the number `clip`.
std::string surface_and_clip(std::string_view old, std::uint32_t clip) {
    const std::size_t name_size = std::min((std::min(old.find('\0'), old.size()) + 2) / 2 * 2, old.size());
    std::string surface = std::string(old.substr(0, name_size)) + u2(0);
    const auto add_value = [&](std::string_view id, float value) {
        surface += subchunk(id, big_endian(value) + vx(0));
    };
    bool is_smooth = false;
    float smoothing_angle = std::numbers::pi_v<float> / 2;
    ProjectedImage image;
    bool is_in_image = false;
    for_each_chunk<std::uint16_t>(old.substr(name_size), [&](std::string_view id, std::string_view data) {
        ByteReader in(data, std::endian::big);
        if (id == "COLR") {
            std::string color;
            for (const unsigned char value : in.take(3)) {
                color += big_endian(static_cast<float>(value) / 255);
            }
            surface += subchunk(id, color + vx(0));
        } else if (id == "DIFF" || id == "SPEC" || id == "LUMI" || id == "TRAN") {
            add_value(id, static_cast<float>(in.read<std::uint16_t>()) / 256);
        } else if (id == "GLOS") {  // An exponent of 2^(10 g + 2).
            add_value(id, (std::log2(std::max<float>(in.read<std::uint16_t>(), 4)) - 2) / 10);
        } else if (id == "FLAG") {
            is_smooth = (in.read<std::uint16_t>() & 4) != 0;
        } else if (id == "SMAN") {
            smoothing_angle = in.read<float>();
        } else if (id.ends_with("TEX")) {
            is_in_image = id == "CTEX" && image.name.empty();
            const auto kind = std::string_view("PlCySpCu").find(data.substr(0, 2));
            image.projection = is_in_image ? static_cast<unsigned>(kind / 2 % 4) : image.projection;
        } else if (id == "TIMG" && is_in_image) {
            image.name = data;
        } else if (id == "TFLG" && is_in_image) {
            image.axis = static_cast<unsigned>(std::countr_zero(in.read<std::uint16_t>() | 4U));
        }
    });
    surface += is_smooth ? subchunk("SMAN", big_endian(smoothing_angle)) : "";
    if (image.name.empty() || image.name.starts_with("(none)")) {
        return chunk("SURF", surface);
    }
    return chunk("CLIP", big_endian(clip) + subchunk("STIL", image.name)) +
           chunk("SURF", surface + image.block(clip));
}

}  // namespace

void rewrite_lightwave(Source& source) {
    constexpr std::size_t header_size = 12;
    if (source.bytes.size() < header_size) {
        return;
    }
    const std::string_view type = std::string_view(source.bytes).substr(8, 4);
    if (type != "LWOB" && type != "LWO2") {
        return;
    }
    std::string form = "LWO2";
    bool has_layer = false;
    std::uint32_t clips = 0;
    const std::string_view chunks = std::string_view(source.bytes).substr(header_size);
    for_each_chunk<std::uint32_t>(chunks, [&](std::string_view id, std::string_view data) {
        if (id == "PNTS" && !has_layer) {
            form += chunk("LAYR", std::string(18, '\0'));
        }
        has_layer = has_layer || id == "LAYR" || id == "PNTS";
        if (type == "LWO2" || id == "PNTS") {
            form += chunk(id, data);
        } else if (id == "SRFS") {
            form += chunk("TAGS", data);
        } else if (id == "POLS") {
            form += polygons_and_tags(data);
        } else if (id == "SURF") {
            form += surface_and_clip(data, ++clips);
        }
    });
    source.bytes = chunk("FORM", form);
}

}  // namespace raykiln::io::assimp
