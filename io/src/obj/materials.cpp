#include "obj/materials.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "image/material_maps.h"
#include "input_file.h"
#include "obj/library.h"
#include "obj/statements.h"
#include "phong.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::obj {
namespace {

struct Library {
    /// Relative to the scene's.
    std::filesystem::path folder;
    Report report;
    std::vector<LibraryMaterial> materials{};
};

class Translator {
public:
    Translator(const LibraryMaterial& source, Library& library, const std::filesystem::path& scene_path)
        : source_(source), mtl_(source.values), library_(library), scene_path_(scene_path) {}

    MappedMaterial translate() {
        Material& material = result_.material;
        material.base_color.factor = factor_of("Kd", "map_Kd", mtl_.diffuse, 1, material.base_color.factor);
        material.emission.factor = factor_of("Ke", "map_Ke", mtl_.emission, max_strength, Rgb(0));
        const Rgb specular = factor_of("Ks", "map_Ks", mtl_.specular, 1, Rgb(0));
        const float opacity = read_opacity();
        if (const std::optional<float> transmission = transmission_of(opacity)) {
            make_glass(*transmission);
        } else {
            material.opacity = {opacity};
            material.alpha_mode = opacity < 1 ? AlphaMode::blend : AlphaMode::opaque;
            if (!is_pbr()) {
                add_reflection(specular);
            }
        }
        if (is_pbr()) {
            add_pbr_keys();
        }
        add_maps();
        for (const std::string& keyword : source_.ignored) {
            warn_ignored(keyword);
        }
        return std::move(result_);
    }

private:
    [[nodiscard]] bool has(std::string_view keyword) const { return source_.given.contains(keyword); }
    [[nodiscard]] bool is_pbr() const {
        return has("Pr") || has("Pm") || has("map_Pr") || has("map_Pm") || has("Pc");
    }

    void warn(const std::string& cause) { library_.report.warn_on_line(source_.line, cause); }
    void warn_ignored(std::string_view what) { warn(fmt::format("ignored a material's {}", quote(what))); }

    float limited(std::string_view keyword, float value, float most = 1, float least = 0) {
        if (value < least || value > most) {
            warn(fmt::format("clamped a material's {} to the range from {} to {}", keyword, least, most));
        }
        return std::clamp(value, least, most);
    }

    Rgb color_of(std::string_view keyword, const float* values, float most = 1) {
        return {limited(keyword, values[0], most), limited(keyword, values[1], most),
                limited(keyword, values[2], most)};
    }

    /// Exporters leave a colour out, or black, when a map takes its place.
    Rgb factor_of(std::string_view keyword, std::string_view map, const float* values, float most,
                  const Rgb& fallback) {
        const Rgb color = has(keyword) ? color_of(keyword, values, most) : fallback;
        return has(map) && (!has(keyword) || color == Rgb(0)) ? Rgb(1) : color;
    }

    float read_opacity() {
        const float opacity = limited(has("d") ? "d" : "Tr", mtl_.dissolve);
        if (opacity == 0 && !has("d") && !is_glass_model()) {
            warn("took 'Tr 1' to mean opaque, as some exporters do; 'd 0' hides a material");
            return 1;
        }
        return opacity == 0 && has("map_d") ? 1 : opacity;
    }

    [[nodiscard]] bool is_glass_model() const {
        return mtl_.illum == 4 || mtl_.illum == 6 || mtl_.illum == 7 || mtl_.illum == 9;
    }

    /// None for what is not glass.
    std::optional<float> transmission_of(float opacity) {
        if (is_glass_model() && opacity < 1) {
            return 1 - opacity;
        }
        // Maya calls every material model 4, with an index of 1, and Blender every cut-out model 9.
        const bool refracts = mtl_.illum == 6 || mtl_.illum == 7 || (is_glass_model() && mtl_.ior > 1);
        if (refracts && !has("map_d")) {
            return 1;
        }
        // Blender's spelling of transmission. 3ds Max writes Tf too, but always with Tr.
        const float filter = has("Tf") ? largest_component(color_of("Tf", mtl_.transmittance)) : 0;
        return is_pbr() && !has("Tr") && filter > 0 ? std::optional(filter) : std::nullopt;
    }

    /// Files disagree on whether a grey Tf is the light that passes or the light that is lost, so only its
    /// hue counts.
    void make_glass(float transmission) {
        Material& material = result_.material;
        const Rgb diffuse = material.base_color.factor;
        const auto hue = [](const Rgb& color) {
            constexpr float nearly_black = 0.02F;
            return largest_component(color) > nearly_black ? Rgb(color / largest_component(color)) : Rgb(1);
        };
        const Rgb filter = hue(color_of("Tf", mtl_.transmittance));
        const Rgb tint = filter != Rgb(1) ? filter : hue(diffuse);
        material.base_color.factor = diffuse * (1 - transmission) + tint * transmission;
        material.transmission = {transmission};
        material.specular = {1};
        material.roughness = {0};
        const bool bends = mtl_.illum == 6 || mtl_.illum == 7 ? !has("Ni") || mtl_.ior != 1
                                                              : mtl_.ior > 1 && transmission == 1;
        material.thin = !bends;
        if (bends && has("Ni")) {
            material.ior = {limited("Ni", mtl_.ior, max_ior, min_ior)};
        }
    }

    void add_reflection(const Rgb& specular) {
        Material& material = result_.material;
        const float exponent = has("Ns") ? mtl_.shininess : 30;
        const bool is_mirror_model = mtl_.illum == 3 || mtl_.illum == 5 || mtl_.illum == 8;
        const Rgb diffuse = has("Kd") || has("map_Kd") ? material.base_color.factor : Rgb(0);
        if (!is_mirror_model || specular == Rgb(0)) {
            if (!has("illum") || mtl_.illum >= 2) {
                add_highlight(material, specular, exponent);
            }
        } else if (4 * largest_component(diffuse) <= largest_component(specular)) {
            material.base_color.factor = specular;
            material.metallic = {1};
            material.roughness = {0};
        } else {
            constexpr float polished = 900;  // Ns ends at 1000.
            material.specular = {1};
            material.specular_color = {specular / default_reflectance};
            material.roughness = {has("Ns") && exponent < polished ? roughness_of_exponent(exponent) : 0};
        }
    }

    void add_pbr_keys() {
        Material& material = result_.material;
        material.specular = {1};
        material.metallic = {limited("Pm", mtl_.metallic)};
        if (has("Pr")) {
            material.roughness = {limited("Pr", mtl_.roughness)};
        } else if (has("Ns") && material.transmission.factor == 0) {
            material.roughness = {roughness_of_exponent(mtl_.shininess)};
        }
        if (mtl_.ior > 1) {
            material.ior = {limited("Ni", mtl_.ior, max_ior)};
        }
        material.clearcoat = {limited("Pc", mtl_.clearcoat_thickness)};
        material.clearcoat_roughness = {limited("Pcr", mtl_.clearcoat_roughness)};
    }

    void add_maps() {
        add_map(MapRole::color, "map_Kd", mtl_.diffuse_texname, mtl_.diffuse_texopt);
        add_map(MapRole::specular, "map_Ks", mtl_.specular_texname, mtl_.specular_texopt);
        add_map(MapRole::emission, "map_Ke", mtl_.emissive_texname, mtl_.emissive_texopt);
        add_map(MapRole::opacity, "map_d", mtl_.alpha_texname, mtl_.alpha_texopt);
        add_map(MapRole::roughness, "map_Pr", mtl_.roughness_texname, mtl_.roughness_texopt);
        add_map(MapRole::metallic, "map_Pm", mtl_.metallic_texname, mtl_.metallic_texopt);
        add_map(MapRole::bump, "bump", mtl_.bump_texname, mtl_.bump_texopt);
        add_map(MapRole::normal, "norm", mtl_.normal_texname, mtl_.normal_texopt);
        if (mtl_.sheen != 0) {
            warn_ignored("Ps");
        }
        if (mtl_.anisotropy != 0) {
            warn_ignored("aniso");
        }
    }

    void add_map(MapRole role, std::string_view keyword, std::string_view name,
                 const tinyobj::texture_option_t& options) {
        if (!has(keyword)) {
            return;
        }
        MaterialMap& map = result_.maps[role];
        map.source.name = locate(without_quotes(name));
        map.strength = limited("-bm", options.bump_multiplier, max_normal_scale, -max_normal_scale);
        map.texture.wrap_u = map.texture.wrap_v = options.clamp ? Wrap::clamp : Wrap::repeat;
        for (int i = 0; i < 2; ++i) {
            constexpr float most = 1e9F;
            map.texture.image_from_uv[i][i] = limited("-s", options.scale[i], most, -most);
            map.texture.image_from_uv[2][i] = limited("-o", options.origin_offset[i], most, -most);
        }
        if (const std::size_t channel = std::string_view("rgbm").find(options.imfchan);
            source_.with_channel.contains(keyword)) {
            map.has_channel = true;
            map.texture.channel =
                channel == std::string_view::npos ? Channel::green : static_cast<Channel>(channel);
        }
        if (!options.colorspace.empty()) {
            map.srgb = options.colorspace == "srgb";
        }
        if (options.turbulence[0] != 0 || options.turbulence[1] != 0) {
            warn_ignored("-t");
        }
        apply_gain(role, map, options);
    }

    void apply_gain(MapRole role, MaterialMap& map, const tinyobj::texture_option_t& options) {
        Material& material = result_.material;
        const bool is_bump = role == MapRole::bump;
        if (is_bump) {
            map.strength = std::clamp(map.strength * options.contrast, -max_normal_scale, max_normal_scale);
        } else if (role == MapRole::color || role == MapRole::emission) {
            (role == MapRole::color ? material.base_color : material.emission).factor *=
                limited("-mm", options.contrast);
        } else if (options.contrast != 1) {
            warn_ignored("-mm");
        }
        if (options.brightness != 0 && !is_bump) {
            warn_ignored("-mm");
        }
    }

    /// A `#` is part of the name if there is such a file, and otherwise starts a comment.
    [[nodiscard]] std::string locate(std::string_view name) const {
        const std::string whole = locate_texture(scene_path_, library_.folder, std::string(name));
        const std::string_view cut = without_outer_blanks(name.substr(0, name.find(" #")));
        return cut == name || find_named_file(scene_path_, whole)
                   ? whole
                   : locate_texture(scene_path_, library_.folder, std::string(without_quotes(cut)));
    }

    const LibraryMaterial& source_;
    const tinyobj::material_t& mtl_;
    Library& library_;
    const std::filesystem::path& scene_path_;
    MappedMaterial result_;
};

/// `mtllib` takes several names, but one name with blanks is more common.
std::vector<std::string> library_names(const Document& document, const std::filesystem::path& scene_path) {
    const auto exists = [&](const std::string& name) {
        return find_named_file(scene_path, name).has_value();
    };
    const auto located = [&](std::string_view name) {
        return locate_texture(scene_path, {}, std::string(without_quotes(name)));
    };
    std::vector<std::string> names;
    for (const std::string& arguments : document.libraries) {
        std::vector<std::string> words;
        std::string_view rest = arguments;
        for (std::string_view word = take_word(rest); !word.empty() && word[0] != '#';
             word = take_word(rest)) {
            words.push_back(located(word));
        }
        const std::string whole = located(arguments);
        if (!words.empty() && (exists(whole) || std::none_of(words.begin(), words.end(), exists))) {
            words = {whole};
        }
        names.insert(names.end(), words.begin(), words.end());
    }
    if (const std::string own = scene_path.stem().string() + ".mtl"; names.empty() && exists(own)) {
        names.push_back(own);
    }
    return names;
}

}  // namespace

void read_materials(const Document& document, Scene& scene, Report& report) {
    std::map<std::filesystem::path, Library> libraries;
    std::map<std::string_view, std::pair<const LibraryMaterial*, Library*>> definitions;
    bool lacks_a_library = false;
    for (const std::string& name : library_names(document, report.path())) {
        const std::optional<std::filesystem::path> path = find_named_file(report.path(), name);
        if (!path) {
            report.warn(
                fmt::format("the material library {} is missing, so its materials are grey", quote(name)));
            lacks_a_library = true;
        } else if (!libraries.contains(*path)) {
            Library& library =
                libraries
                    .emplace(*path, Library{std::filesystem::path(name).parent_path(), report.about(*path)})
                    .first->second;
            library.materials = parse_library(read_whole_file(library.report), library.report);
            for (const LibraryMaterial& material : library.materials) {
                definitions.try_emplace(material.name, &material, &library);
            }
        }
    }

    std::vector<MappedMaterial> materials;
    for (const std::string_view name : document.material_names) {
        auto found = definitions.find(name);
        if (found == definitions.end()) {
            found = definitions.find(without_outer_blanks(name.substr(0, name.find(" #"))));
        }
        if (found != definitions.end()) {
            materials.push_back(
                Translator(*found->second.first, *found->second.second, report.path()).translate());
        } else {
            materials.emplace_back();
            // Blender's names for no material.
            if (!lacks_a_library && !name.empty() && name != "(null)" && name != "None") {
                report.warn(fmt::format("the material {} is in no library, so it is grey", quote(name)));
            }
        }
        // Vertex colours multiply, so the default grey would darken them.
        const bool has_own_color =
            found != definitions.end() &&
            (found->second.first->given.contains("Kd") || materials.back().material.metallic.factor > 0);
        if (!document.colors.empty() && !has_own_color) {
            materials.back().material.base_color.factor = Rgb(1);
        }
    }
    add_mapped_materials(materials, scene, report);
}

}  // namespace raykiln::io::obj
