#include "formats/quake/lights/texture_lights.h"

#include <fmt/format.h>

#include <limits>

#include "formats/quake/lights/light_entities.h"
#include "raykiln/scene/internal/bsp_faces.h"
#include "text/lower_case.h"
#include "text/text_lines.h"

namespace raykiln::io::quake {
namespace {

/// By the name of a texture, in lower case.
using NamedRadiances = std::map<std::string, Rgb>;

/// Lines of a name and a value.
void add_rad_file(std::string_view text, std::string_view file, NamedRadiances& radiances, Report& report) {
    if (text.find('\0') != std::string_view::npos) {
        report.warn(fmt::format("ignored {}, which is UTF-16 or not text; save it as UTF-8", file));
        return;
    }
    NumberedLines lines(text);
    while (const std::optional<std::string_view> line = lines.next()) {
        std::string_view value = line->substr(0, line->find("//"));
        const std::string_view name = take_word(value, is_gap);
        if (has_comma_in_number(value)) {
            report.warn(fmt::format("{}: as in the compilers, a number ends at a comma", file));
        }
        if (!numbers_in(value).empty()) {
            radiances[lower_case(std::string(name))] = half_life_radiance(value);
        } else if (!name.empty()) {
            report.warn(fmt::format("{}: ignored a line that is not a texture's name and numbers", file));
        }
    }
}

NamedRadiances named_radiances(const Entities& entities, const GameFiles& files, Report& report) {
    NamedRadiances radiances;
    add_rad_file(files.read("lights.rad").value_or(""), "lights.rad", radiances, report);
    add_rad_file(files.read_companion(".rad").value_or(""), "the map's .rad file", radiances, report);
    for (const Entity& entity : entities.all()) {
        if (entity.classname() == "info_texlights") {
            for (const auto& [name, value] : entity.pairs()) {
                if (name != "origin" && name != "angles") {
                    radiances[lower_case(name)] = half_life_radiance(value);
                }
            }
        } else if (entity.classname() == "light_surface" && !entity.starts_off()) {
            radiances[lower_case(std::string(entity.text("_tex")))] =
                half_life_radiance(entity.text("_light"));
        }
    }
    return radiances;
}

/// The compiler adds a face's emission to its own lightmap. So a lamp's texture is one that is bright on
/// every face that it is on, in a map that mostly is not.
std::map<std::uint32_t, Rgb> guess_texture_lights(const BspWorld& world, const BakedLight& baked) {
    struct Tally {
        Rgb sum{0};
        float count = 0;
        float darkest = std::numeric_limits<float>::infinity();
    };
    std::map<std::uint32_t, Tally> tallies;
    double sum = 0;
    double count = 0;
    for (const BspFace& face : world.faces) {
        if (face.unlit || face.texture == bsp_none || face.corners.count < 3) {
            continue;
        }
        Tally& tally = tallies[face.texture];
        for (const V3f& corner : corners_of(world, face)) {
            const Rgb level = baked.level_near(face, corner);
            tally = {tally.sum + level, tally.count + 1, std::min(tally.darkest, peak_of(level))};
            sum += peak_of(level);
            ++count;
        }
    }
    // The compilers cap samples at 188 or more, which is above this.
    constexpr float saturated_level = 1.8F;
    // A lamp is far brighter than a lightmap can show. Calibration finds by how much.
    constexpr float first_guess = 4;
    std::map<std::uint32_t, Rgb> radiances;
    for (const auto& [texture, tally] : tallies) {
        if (tally.darkest > saturated_level && tally.darkest > 1.5 * sum / count) {
            radiances[texture] = tally.sum * (first_guess / tally.count);
        }
    }
    return radiances;
}

}  // namespace

std::map<std::uint32_t, Rgb> find_texture_lights(const BspWorld& world, const Entities& entities,
                                                 const BakedLight& baked, const GameFiles& files,
                                                 Report& report) {
    const NamedRadiances named = named_radiances(entities, files, report);
    std::map<std::uint32_t, Rgb> radiances;
    for (std::uint32_t texture = 0; texture < world.textures.size(); ++texture) {
        const auto found = named.find(lower_case(world.textures[texture].name));
        if (found != named.end() && peak_of(found->second) > 0 &&
            world.textures[texture].kind != BspTextureKind::sky) {
            radiances[texture] = found->second;
        }
    }
    return radiances.empty() ? guess_texture_lights(world, baked) : radiances;
}

}  // namespace raykiln::io::quake
