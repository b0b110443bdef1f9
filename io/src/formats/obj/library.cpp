#include "formats/obj/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/obj/blender.h"
#include "formats/obj/statements.h"
#include "raykiln/scene/internal/limits.h"
#include "text/syntax_errors.h"
#include "text/utf16.h"

namespace raykiln::io::obj {
namespace {

template <class Meaning>
struct Keyword {
    std::string_view name;
    Meaning meaning;
};

constexpr auto color_keywords = std::to_array<Keyword<std::optional<Rgb> LibraryMaterial::*>>({
    {"ka", &LibraryMaterial::ambient},
    {"kd", &LibraryMaterial::diffuse},
    {"ks", &LibraryMaterial::specular},
    {"ke", &LibraryMaterial::emission},
    {"tf", &LibraryMaterial::filter},
    {"kt", &LibraryMaterial::filter},
});

constexpr auto number_keywords = std::to_array<Keyword<std::optional<float> LibraryMaterial::*>>({
    {"illum", &LibraryMaterial::model},
    {"ns", &LibraryMaterial::exponent},
    {"ni", &LibraryMaterial::ior},
    {"d", &LibraryMaterial::dissolve},
    {"tr", &LibraryMaterial::transparency},
    {"pr", &LibraryMaterial::roughness},
    {"pm", &LibraryMaterial::metallic},
    {"pc", &LibraryMaterial::clearcoat},
    {"pcr", &LibraryMaterial::clearcoat_roughness},
    {"ps", &LibraryMaterial::sheen},
    {"aniso", &LibraryMaterial::anisotropy},
});

constexpr auto map_keywords = std::to_array<Keyword<MapRole>>({
    {"map_kd", MapRole::color},
    {"map_ks", MapRole::specular},
    {"map_ke", MapRole::emission},
    {"map_d", MapRole::opacity},
    {"map_opacity", MapRole::opacity},
    {"map_pr", MapRole::roughness},
    {"map_pm", MapRole::metallic},
    {"bump", MapRole::bump},
    {"map_bump", MapRole::bump},
    {"norm", MapRole::normal},
    {"map_kn", MapRole::normal},
});

template <class Meaning, std::size_t size>
std::optional<Meaning> meaning_of(std::string_view name, const std::array<Keyword<Meaning>, size>& keywords) {
    const auto found = std::find_if(keywords.begin(), keywords.end(),
                                    [&](const Keyword<Meaning>& keyword) { return keyword.name == name; });
    return found != keywords.end() ? std::optional(found->meaning) : std::nullopt;
}

/// These serve a rasteriser, or stand in for light that we trace.
bool is_needless(std::string_view keyword) {
    return is_one_of(keyword, {"map_ka", "anisor", "sharpness", "map_aat"});
}

std::optional<float> usable_number(std::string_view word) {
    const std::optional<double> number = word_as<double>(word);
    return number && std::abs(*number) <= max_strength ? std::optional(static_cast<float>(*number))
                                                       : std::nullopt;
}

/// An option may leave out its last numbers.
template <class... Floats>
void take_numbers(std::string_view& rest, Floats&... values) {
    for (float* const value : {&values...}) {
        std::string_view after = rest;
        if (const std::optional<float> number = usable_number(take_word(after))) {
            *value = *number;
            rest = after;
        }
    }
}

/// Takes an option's arguments from `rest`. False if `word` is no option.
bool read_map_option(std::string_view word, std::string_view& rest, LibraryMap& map) {
    const auto take_value = [&] { return lower_case(std::string(take_word(rest))); };
    if (is_one_of(word, {"-o", "-s", "-t"})) {
        V3f& vector = word == "-o" ? map.offset : word == "-s" ? map.scale : map.turbulence;
        take_numbers(rest, vector.x, vector.y, vector.z);
    } else if (word == "-mm") {
        take_numbers(rest, map.base, map.gain);
    } else if (word == "-bm") {
        take_numbers(rest, map.bump_multiplier);
    } else if (word == "-clamp") {
        map.clamps = take_value() != "off";
    } else if (word == "-imfchan") {
        map.channel = take_value();
    } else if (word == "-colorspace") {
        map.color_space = take_value();
    } else if (is_one_of(word, {"-boost", "-texres", "-blendu", "-blendv", "-cc", "-type"})) {
        take_word(rest);
    } else {
        return false;
    }
    return true;
}

/// Options may come before or after the file's name.
LibraryMap map_of_arguments(std::string_view rest) {
    LibraryMap map;
    std::string name;
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
        if (!read_map_option(word, rest, map)) {
            name.append(word).append(rest.substr(0, rest.find_first_not_of(" \t")));
        }
    }
    map.file = without_quotes(without_outer_blanks(name));
    return map;
}

class LibraryParser {
public:
    LibraryParser(std::string_view text, Report& report) : statements_(text), report_(report) {
        library_.blender_comment = blender_comment(text);
    }

    Library parse() {
        std::vector<LibraryMaterial>& materials = library_.materials;
        while (statements_.next()) {
            note_file(statements_.keyword());
            if (statements_.keyword() == "newmtl") {
                materials.push_back({std::string(statements_.name()), statements_.line()});
            } else if (materials.empty()) {
                report_.warn_on_line(statements_.line(),
                                     with_encoding_advice("skipped a line before any 'newmtl'"));
            } else {
                read_statement(statements_.keyword(), materials.back());
            }
        }
        return std::move(library_);
    }

private:
    void note_file(std::string_view keyword) {
        std::string_view rest = statements_.name();
        if (meaning_of(keyword, color_keywords)) {
            if (take_word(rest) == "spectral") {
                library_.files.emplace_back(take_word(rest));
            }
        } else if (keyword != "newmtl" && !meaning_of(keyword, number_keywords)) {
            library_.files.push_back(map_of_arguments(rest).file);
        }
    }

    void read_statement(std::string_view keyword, LibraryMaterial& material) {
        material.keywords.emplace_back(keyword);
        if (const auto color = meaning_of(keyword, color_keywords)) {
            if (const std::vector<float> values = read_numbers(material, 3); !values.empty()) {
                material.** color = Rgb(values[0], values[1], values[2]);
            }
        } else if (const auto number = meaning_of(keyword, number_keywords)) {
            if (const std::vector<float> values = read_numbers(material, 1); !values.empty()) {
                material.** number = values[0];
            }
        } else if (const std::optional<MapRole> role = meaning_of(keyword, map_keywords)) {
            if (std::optional<LibraryMap> map = read_map()) {
                material.maps[*role] = std::move(*map);
            }
        } else if (keyword == "map_ns") {
            material.exponent_map = read_map();
        } else if (keyword == "map_refl" || keyword == "refl") {
            material.reflection_map = read_map();
        } else if (!is_needless(keyword)) {
            material.unknown.emplace_back(keyword);
        }
    }

    void warn_skipped(std::string_view cause) {
        if (statements_.keyword() != "ka") {  // Nothing that we render is lost with an ambient colour.
            report_.warn_on_line(statements_.line(),
                                 fmt::format("skipped '{}': {}", statements_.keyword(), cause));
        }
    }

    /// One number stands for all. Empty, with a warning, for damage.
    std::vector<float> read_numbers(LibraryMaterial& material, std::size_t count) {
        std::vector<float> values;
        std::string_view rest = statements_.arguments();
        for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
            if (const std::optional<float> number = usable_number(word)) {
                values.push_back(*number);
            } else if (word == "-halo") {
                material.unknown.emplace_back(word);
            } else {
                warn_skipped(is_one_of(word, {"spectral", "xyz"}) ? "only RGB colours are supported"
                                                                  : not_a_number(word));
                return {};
            }
        }
        if (values.size() != 1 && values.size() < count) {
            warn_skipped("it has too few numbers");
            return {};
        }
        values.resize(count, float{values[0]});
        return values;
    }

    std::optional<LibraryMap> read_map() {
        LibraryMap map = map_of_arguments(statements_.name());
        if (map.file.empty()) {
            warn_skipped("it names no file");
            return std::nullopt;
        }
        return map;
    }

    Statements statements_;
    Report& report_;
    Library library_;
};

}  // namespace

Library parse_library(std::string_view bytes, Report& report) {
    const std::optional<std::string> converted = utf8_of_utf16(bytes, report);
    return LibraryParser(converted ? *converted : bytes, report).parse();
}

}  // namespace raykiln::io::obj
