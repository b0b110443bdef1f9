#include "obj/library.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "obj/statements.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::obj {
namespace {

enum class Takes { color, number, map, nothing_of_use };

struct MtlKeyword {
    std::string_view lower;
    Takes takes;
    /// For tinyobjloader.
    std::string_view spelling{};
};

// Ambient terms and reflection maps stand in for light that we trace.
constexpr auto mtl_keywords = std::to_array<MtlKeyword>({
    {"kd", Takes::color, "Kd"},           {"ks", Takes::color, "Ks"},
    {"ke", Takes::color, "Ke"},           {"tf", Takes::color, "Tf"},
    {"kt", Takes::color, "Tf"},           {"ns", Takes::number, "Ns"},
    {"ni", Takes::number, "Ni"},          {"d", Takes::number, "d"},
    {"tr", Takes::number, "Tr"},          {"illum", Takes::number, "illum"},
    {"pr", Takes::number, "Pr"},          {"pm", Takes::number, "Pm"},
    {"pc", Takes::number, "Pc"},          {"pcr", Takes::number, "Pcr"},
    {"ps", Takes::number, "Ps"},          {"aniso", Takes::number, "aniso"},
    {"map_kd", Takes::map, "map_Kd"},     {"map_ks", Takes::map, "map_Ks"},
    {"map_ke", Takes::map, "map_Ke"},     {"map_d", Takes::map, "map_d"},
    {"map_opacity", Takes::map, "map_d"}, {"map_pr", Takes::map, "map_Pr"},
    {"map_pm", Takes::map, "map_Pm"},     {"bump", Takes::map, "bump"},
    {"map_bump", Takes::map, "bump"},     {"norm", Takes::map, "norm"},
    {"map_kn", Takes::map, "norm"},       {"ka", Takes::nothing_of_use},
    {"map_ka", Takes::nothing_of_use},    {"refl", Takes::nothing_of_use},
    {"anisor", Takes::nothing_of_use},    {"sharpness", Takes::nothing_of_use},
    {"map_aat", Takes::nothing_of_use},
});

struct MapOption {
    std::string_view name;
    /// What stands for each number that is left out. An option without numbers takes one word.
    std::vector<double> defaults{};
};

std::optional<double> usable_number(std::string_view word) {
    const std::optional<double> number = word_as<double>(word);
    return number && std::abs(*number) <= max_strength ? number : std::nullopt;
}

/// tinyobjloader reads a damaged number as 0 and `Kd 0.5` as red, knows its keywords in one letter case, and
/// takes the file name for a number that an option leaves out. So each statement is restated in full.
class LibraryChecker {
public:
    LibraryChecker(std::string_view bytes, Report& report) : statements_(bytes), report_(report) {}

    std::vector<LibraryMaterial> parse() {
        while (statements_.next()) {
            if (statements_.keyword() == "newmtl") {
                text_ += fmt::format("newmtl {}\n", materials_.size());
                materials_.push_back({std::string(statements_.name()), statements_.line()});
            } else if (!materials_.empty()) {
                restate(materials_.back());
            }
        }
        if (materials_.empty()) {
            return {};
        }
        std::map<std::string, int> index_of_name;
        std::vector<tinyobj::material_t> values;
        std::istringstream stream(text_);
        tinyobj::LoadMtl(&index_of_name, &values, &stream, nullptr, nullptr);
        if (values.size() != materials_.size()) {
            report_.fail("tinyobjloader did not return the materials that the file has");
        }
        for (std::size_t i = 0; i < values.size(); ++i) {
            materials_[i].values = std::move(values[i]);
        }
        return std::move(materials_);
    }

private:
    void restate(LibraryMaterial& material) {
        const auto* const keyword =
            std::find_if(mtl_keywords.begin(), mtl_keywords.end(),
                         [&](const MtlKeyword& k) { return k.lower == statements_.keyword(); });
        if (keyword == mtl_keywords.end()) {
            material.ignored.emplace_back(statements_.keyword());
        } else if (keyword->takes != Takes::nothing_of_use) {
            const std::optional<std::string> arguments =
                keyword->takes == Takes::map ? map_arguments(material, keyword->spelling)
                                             : numbers(material, keyword->takes == Takes::color ? 3 : 1);
            if (arguments) {
                text_ += fmt::format("{}{}\n", keyword->spelling, *arguments);
                material.given.insert(keyword->spelling);
            }
        }
    }

    std::nullopt_t skip(std::string_view cause) {
        report_.warn_on_line(statements_.line(),
                             fmt::format("skipped '{}': {}", statements_.keyword(), cause));
        return std::nullopt;
    }

    /// One number stands for all.
    std::optional<std::string> numbers(LibraryMaterial& material, std::size_t count) {
        std::vector<double> values;
        std::string_view rest = statements_.arguments();
        for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
            if (word == "-halo") {
                material.ignored.emplace_back(word);
            } else if (word == "spectral" || word == "xyz") {
                return skip("only RGB colours are supported");
            } else if (const std::optional<double> number = usable_number(word)) {
                values.push_back(*number);
            } else {
                return skip(not_a_number(word));
            }
        }
        if (values.size() != 1 && values.size() < count) {
            return skip("it has too few numbers");
        }
        values.resize(count, values[0]);
        std::string text;
        for (const double value : values) {
            text += fmt::format(" {}", value);
        }
        return text;
    }

    std::optional<std::string> map_arguments(LibraryMaterial& material, std::string_view keyword) {
        static const std::array<MapOption, 14> options{{{"-o", {0, 0, 0}},
                                                        {"-s", {1, 1, 1}},
                                                        {"-t", {0, 0, 0}},
                                                        {"-mm", {0, 1}},
                                                        {"-bm", {1}},
                                                        {"-boost", {1}},
                                                        {"-texres", {1}},
                                                        {"-clamp"},
                                                        {"-imfchan"},
                                                        {"-colorspace"},
                                                        {"-blendu"},
                                                        {"-blendv"},
                                                        {"-cc"},
                                                        {"-type"}}};
        std::string text;
        std::string name;
        std::string_view rest = statements_.name();
        while (!without_outer_blanks(rest).empty()) {
            const std::string_view word = take_word(rest);
            const auto* const option = std::find_if(options.begin(), options.end(),
                                                    [&](const MapOption& o) { return o.name == word; });
            if (option == options.end()) {
                // Options may follow the name, too.
                const std::string_view blanks = rest.substr(0, rest.find_first_not_of(" \t"));
                name.append(word).append(blanks);
            } else if (option->defaults.empty()) {
                const std::string value = lower_case(std::string(take_word(rest)));
                text += word == "-cc" || value.empty() ? "" : fmt::format(" {} {}", word, value);
                if (word == "-imfchan") {
                    material.with_channel.insert(keyword);
                }
            } else {
                text += fmt::format(" {}{}", word, option_numbers(*option, rest));
            }
        }
        if (name.empty()) {
            return skip("it names no file");
        }
        // The name is led by a quote, so that tinyobjloader cannot take it for an option.
        return fmt::format("{} \"{}\"", text, without_quotes(without_outer_blanks(name)));
    }

    static std::string option_numbers(const MapOption& option, std::string_view& rest) {
        std::string text;
        for (const double fallback : option.defaults) {
            std::string_view after = rest;
            const std::optional<double> number = usable_number(take_word(after));
            rest = number ? after : rest;
            text += fmt::format(" {}", number.value_or(fallback));
        }
        return text;
    }

    Statements statements_;
    Report& report_;
    std::string text_;
    std::vector<LibraryMaterial> materials_;
};

}  // namespace

std::vector<LibraryMaterial> parse_library(std::string_view bytes, Report& report) {
    if (bytes.find('\0') != std::string_view::npos) {
        report.warn("the material library is not UTF-8 text, so it is skipped");
        return {};
    }
    return LibraryChecker(bytes, report).parse();
}

}  // namespace raykiln::io::obj
