#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "files/input_file.h"
#include "files/scene_files.h"
#include "formats/pbrt/description.h"
#include "formats/pbrt/source_files.h"
#include "formats/pbrt/transforms.h"
#include "text/text_lines.h"
#include "text/utf16.h"

namespace raykiln::io::pbrt {
namespace {

constexpr std::size_t max_include_depth = 64;
constexpr std::size_t max_block_depth = 4096;
constexpr std::size_t max_attributes = 64;

/// Files that include each other many times unfold to a text of any size. Each inclusion counts as at least
/// a line.
constexpr std::uint64_t base_included_bytes = 1U << 24U;
constexpr std::uint64_t included_bytes_ratio = 64;
constexpr std::uint64_t least_included_bytes = 64;

constexpr std::array<std::string_view, 5> attribute_targets{"shape", "light", "material", "medium",
                                                            "texture"};
constexpr std::array<std::string_view, 4> color_space_names{"srgb", "rec2020", "dci-p3", "aces2065-1"};

struct GraphicsState {
    M44d transform{};
    /// Only the transform at the start of the exposure is kept.
    bool moves_start = true;
    bool moves_end = true;
    Look look{};
    ColorSpace color_space = ColorSpace::srgb;
    std::array<std::shared_ptr<const SharedParameters>, attribute_targets.size()> attributes{};
    /// Null outside an object.
    std::deque<Shape>* object = nullptr;
};

class Parser {
public:
    using Handler = void (Parser::*)(const Token& directive, Tokens& tokens);

    Parser(Description& description, Report& report) : scene_(description), report_(report), files_(report) {
        for (Entity* entity : {&scene_.camera, &scene_.film, &scene_.sampler, &scene_.integrator}) {
            entity->place = {&report};
        }
    }

    static Handler handler_of(std::string_view word) {
        static const std::map<std::string_view, Handler> handlers{
            {"Accelerator", &Parser::setting},
            {"ActiveTransform", &Parser::active_transform},
            {"AreaLightSource", &Parser::area_light},
            {"Attribute", &Parser::attribute},
            {"AttributeBegin", &Parser::begin_block},
            {"AttributeEnd", &Parser::end_block},
            {"Camera", &Parser::setting},
            {"ColorSpace", &Parser::color_space},
            {"ConcatTransform", &Parser::transform},
            {"CoordinateSystem", &Parser::save_transform},
            {"CoordSysTransform", &Parser::load_transform},
            {"Film", &Parser::setting},
            {"Identity", &Parser::transform},
            {"Import", &Parser::include},
            {"Include", &Parser::include},
            {"Integrator", &Parser::setting},
            {"LightSource", &Parser::light},
            {"LookAt", &Parser::transform},
            {"MakeNamedMaterial", &Parser::define},
            {"MakeNamedMedium", &Parser::define},
            {"Material", &Parser::material},
            {"MediumInterface", &Parser::medium_interface},
            {"NamedMaterial", &Parser::material},
            {"ObjectBegin", &Parser::begin_object},
            {"ObjectEnd", &Parser::end_block},
            {"ObjectInstance", &Parser::instance},
            {"Option", &Parser::option},
            {"PixelFilter", &Parser::setting},
            {"ReverseOrientation", &Parser::reverse},
            {"Rotate", &Parser::transform},
            {"Sampler", &Parser::setting},
            {"Scale", &Parser::transform},
            {"Shape", &Parser::shape},
            {"Texture", &Parser::texture},
            {"Transform", &Parser::transform},
            {"TransformBegin", &Parser::begin_block},
            {"TransformEnd", &Parser::end_block},
            {"TransformTimes", &Parser::transform_times},
            {"Translate", &Parser::transform},
            {"WorldBegin", &Parser::begin_world},
            {"WorldEnd", &Parser::end_world}};
        const auto found = handlers.find(word);
        return found != handlers.end() ? found->second : nullptr;
    }

    void read_main_file(std::string_view text) {
        scene_.bytes = text.size();
        read_text(text, report_);
        if (!blocks_.empty()) {
            const Token& start = blocks_.back().start;
            const std::string cause = fmt::format("{} is never ended", start.text);
            // Without a WorldEnd, the file may have been cut off.
            has_world_end_ ? start.place.warn(cause) : start.place.fail(cause);
        }
    }

private:
    struct Block {
        Token start;
        GraphicsState saved;
    };

    void read_text(std::string_view text, Report& report) {
        for (Tokens tokens(text, report); tokens.peek().kind != Token::Kind::end;) {
            const Token directive = tokens.take();
            const Handler handler =
                directive.kind == Token::Kind::word ? handler_of(directive.text) : nullptr;
            if (handler == nullptr) {
                directive.place.fail("expected a directive, such as Shape, but found " +
                                     directive.description());
            }
            (this->*handler)(directive, tokens);
        }
    }

    SourceFile& source_at(const std::filesystem::path& path) {
        const auto [entry, is_new] = scene_.files.try_emplace(path, SourceFile{report_.about(path)});
        SourceFile& file = entry->second;
        if (is_new) {
            file.text = read_whole_file(file.report);
            if (std::optional<std::string> converted = utf8_of_utf16(file.text, file.report)) {
                file.text = std::move(*converted);
            }
            scene_.bytes += file.text.size();
        }
        return file;
    }

    void include(const Token& directive, Tokens& tokens) {
        const std::string name = unescaped(tokens.take_string());
        auto known = file_of_name_.find(name);
        if (known == file_of_name_.end()) {
            known =
                file_of_name_.emplace(name, &source_at(find_required(files_, name, directive.place))).first;
        }
        SourceFile* const file = known->second;
        if (std::ranges::find(open_files_, file) != open_files_.end() || file->report.path() == main_path_) {
            directive.place.fail(
                fmt::format("{} includes itself, directly or by way of others", quote(name)));
        }
        if (open_files_.size() == max_include_depth) {
            directive.place.fail(
                fmt::format("files are included over the limit of {} deep", max_include_depth));
        }
        included_bytes_ += std::max<std::uint64_t>(file->text.size(), least_included_bytes);
        if (included_bytes_ > base_included_bytes + included_bytes_ratio * scene_.bytes) {
            directive.place.fail(
                fmt::format("the included text passes the limit of {} MB plus {} times the size of the files",
                            base_included_bytes >> 20U, included_bytes_ratio));
        }
        const GraphicsState before = state_;
        open_files_.push_back(file);
        read_text(file->text, file->report);
        open_files_.pop_back();
        if (directive.text == "Import") {
            state_ = before;
        }
    }

    Entity read_entity(const Token& directive, Tokens& tokens, std::string_view target = {}) const {
        const std::string_view type = tokens.take_string();
        const auto* const found = std::ranges::find(attribute_targets, target);
        std::vector<Parameter> parameters = read_parameters(tokens);
        for (Parameter& parameter : parameters) {
            for (std::string_view& name : parameter.strings) {
                if (parameter.type == "texture") {
                    name = current_name(scene_.float_textures, current_name(scene_.spectrum_textures, name));
                } else if (parameter.name.starts_with("namedmaterial")) {
                    name = current_name(scene_.materials, name);
                }
            }
        }
        return {
            type,
            directive.place,
            std::move(parameters),
            found != attribute_targets.end() ? state_.attributes[found - attribute_targets.begin()] : nullptr,
            state_.color_space,
            state_.transform};
    }

    void setting(const Token& directive, Tokens& tokens) {
        if (is_in_world_) {
            directive.place.fail(fmt::format("{} must come before WorldBegin", directive.text));
        }
        Entity entity = read_entity(directive, tokens);
        if (directive.text == "Camera") {
            saved_transforms_["camera"] = inverse_of(state_.transform, directive.place);
            scene_.camera_medium = state_.look.outside;
            scene_.camera = std::move(entity);
        } else if (directive.text == "Film") {
            scene_.is_version_3 = entity.type == "image";
            scene_.film = std::move(entity);
        } else if (directive.text == "Sampler") {
            scene_.sampler = std::move(entity);
        } else if (directive.text == "Integrator") {
            scene_.integrator = std::move(entity);
        }
    }

    // NOLINTBEGIN(readability-convert-member-functions-to-static): they are handlers.
    void option(const Token& /*directive*/, Tokens& tokens) {
        tokens.take_string();
        if (tokens.take().kind == Token::Kind::open) {
            tokens.take();
            tokens.take();
        }
    }

    void transform_times(const Token& /*directive*/, Tokens& tokens) {
        tokens.take_number();
        tokens.take_number();
    }
    // NOLINTEND(readability-convert-member-functions-to-static)

    void begin_world(const Token& directive, Tokens& /*tokens*/) {
        if (std::exchange(is_in_world_, true)) {
            directive.place.fail("there is a second WorldBegin, but a file can hold only one scene");
        }
        state_.transform = M44d();
        state_.moves_start = state_.moves_end = true;
    }

    void end_world(const Token& /*directive*/, Tokens& /*tokens*/) {
        has_world_end_ = scene_.is_version_3 = true;
    }

    void transform(const Token& directive, Tokens& tokens) {
        const M44d matrix = read_transform(directive, tokens, state_.transform);
        if (state_.moves_start != state_.moves_end) {
            directive.place.warn("motion blur is not modelled, so things stand where their motion starts");
        }
        state_.transform = state_.moves_start ? matrix : state_.transform;
    }

    void active_transform(const Token& /*directive*/, Tokens& tokens) {
        const Token which = tokens.take();
        if (!is_one_of(which.text, {"StartTime", "EndTime", "All"})) {
            which.place.fail("expected StartTime, EndTime or All, but found " + which.description());
        }
        state_.moves_start = which.text != "EndTime";
        state_.moves_end = which.text != "StartTime";
    }

    void save_transform(const Token& /*directive*/, Tokens& tokens) {
        saved_transforms_[tokens.take_string()] = state_.transform;
    }

    void load_transform(const Token& directive, Tokens& tokens) {
        state_.transform =
            look_up(saved_transforms_, {tokens.take_string(), directive.place}, "coordinate system");
    }

    void begin_block(const Token& directive, Tokens& /*tokens*/) {
        if (blocks_.size() == max_block_depth) {
            directive.place.fail(fmt::format("blocks are nested over the limit of {} deep", max_block_depth));
        }
        blocks_.push_back({directive, state_});
    }

    void end_block(const Token& directive, Tokens& /*tokens*/) {
        if (blocks_.empty() ||
            (directive.text == "ObjectEnd") != (blocks_.back().start.text == "ObjectBegin")) {
            return directive.place.warn(
                fmt::format("ignored an {} that ends no block of its kind", directive.text));
        }
        if (directive.text == "TransformEnd" && scene_.is_version_3) {
            state_.transform = blocks_.back().saved.transform;
        } else {
            state_ = blocks_.back().saved;
        }
        blocks_.pop_back();
    }

    void refuse_nesting(const Token& directive) const {
        if (state_.object != nullptr) {
            directive.place.fail(
                fmt::format("{} is within an object, but objects do not nest", directive.text));
        }
    }

    template <class T>
    T& add_named(Named<T>& all, const Token& directive, std::string_view name) {
        const auto [entry, is_new] = all.try_emplace(name);
        if (!is_new && !scene_.is_version_3) {
            directive.place.fail(fmt::format("{} defines {} a second time", directive.text, quote(name)));
        }
        if (is_new) {
            return entry->second;
        }
        // Version 3 lets a name mean something else from here on. No string of a file holds a line end.
        const std::string& alias =
            scene_.aliases.emplace_back(fmt::format("{}\n{}", name, scene_.aliases.size()));
        aliases_[{&all, name}] = alias;
        return all[alias];
    }

    template <class T>
    std::string_view current_name(const Named<T>& all, std::string_view name) const {
        const auto found = aliases_.find({&all, name});
        return found != aliases_.end() ? found->second : name;
    }

    void begin_object(const Token& directive, Tokens& tokens) {
        refuse_nesting(directive);
        begin_block(directive, tokens);
        state_.object = &add_named(scene_.objects, directive, tokens.take_string());
    }

    void instance(const Token& directive, Tokens& tokens) {
        refuse_nesting(directive);
        scene_.instances.push_back(
            {{current_name(scene_.objects, tokens.take_string()), directive.place}, state_.transform});
    }

    void attribute(const Token& directive, Tokens& tokens) {
        const std::string_view target = tokens.take_string();
        const auto* const found = std::ranges::find(attribute_targets, target);
        if (found == attribute_targets.end()) {
            directive.place.fail(
                fmt::format("{} is none of {}", quote(target), fmt::join(attribute_targets, ", ")));
        }
        std::shared_ptr<const SharedParameters>& held = state_.attributes[found - attribute_targets.begin()];
        SharedParameters all = held ? *held : SharedParameters();
        for (Parameter& parameter : read_parameters(tokens)) {
            std::erase_if(all, [&](const auto& other) { return other->name == parameter.name; });
            all.push_back(std::make_shared<const Parameter>(std::move(parameter)));
            if (all.size() > max_attributes) {
                directive.place.fail(
                    fmt::format("there are over the limit of {} attributes", max_attributes));
            }
        }
        held = std::make_shared<const SharedParameters>(std::move(all));
    }

    void color_space(const Token& directive, Tokens& tokens) {
        const std::string_view name = tokens.take_string();
        const auto* const found = std::ranges::find(color_space_names, name);
        if (found == color_space_names.end()) {
            directive.place.fail(
                fmt::format("{} is none of {}", quote(name), fmt::join(color_space_names, ", ")));
        }
        state_.color_space = static_cast<ColorSpace>(found - color_space_names.begin());
    }

    void reverse(const Token& /*directive*/, Tokens& /*tokens*/) {
        state_.look.is_reversed = !state_.look.is_reversed;
    }

    void medium_interface(const Token& directive, Tokens& tokens) {
        const auto take_medium = [&] {
            return Reference{current_name(scene_.media, tokens.take_string()), directive.place};
        };
        Look& look = state_.look;
        look.inside = take_medium();
        look.outside = tokens.peek().kind == Token::Kind::string ? take_medium() : look.inside;
    }

    void material(const Token& directive, Tokens& tokens) {
        Look& look = state_.look;
        if (directive.text == "NamedMaterial") {
            look.material = nullptr;
            look.named_material = {current_name(scene_.materials, tokens.take_string()), directive.place};
        } else {
            look.material = &scene_.unnamed.emplace_back(read_entity(directive, tokens, "material"));
            look.named_material.reset();
        }
    }

    void define(const Token& directive, Tokens& tokens) {
        const bool is_medium = directive.text == "MakeNamedMedium";
        Entity entity = read_entity(directive, tokens, is_medium ? "medium" : "material");
        const Parameter* const type = entity.find("type");
        if (type == nullptr || type->strings.size() != 1) {
            directive.place.fail(fmt::format("{} needs one \"string type\"", directive.text));
        }
        entity.name = std::exchange(entity.type, type->strings[0]);
        Entity& named = add_named(is_medium ? scene_.media : scene_.materials, directive, entity.name);
        named = std::move(entity);
    }

    void texture(const Token& directive, Tokens& tokens) {
        const std::string_view name = tokens.take_string();
        const std::string_view kind = tokens.take_string();
        if (!is_one_of(kind, {"float", "spectrum", "color", "rgb"})) {
            directive.place.fail("a texture's kind must be float or spectrum, and not " + quote(kind));
        }
        Entity entity = read_entity(directive, tokens, "texture");
        entity.name = name;
        add_named(kind == "float" ? scene_.float_textures : scene_.spectrum_textures, directive, name) =
            std::move(entity);
    }

    void area_light(const Token& directive, Tokens& tokens) {
        state_.look.area_light = &scene_.unnamed.emplace_back(read_entity(directive, tokens, "light"));
    }

    void light(const Token& directive, Tokens& tokens) {
        scene_.lights.push_back(read_entity(directive, tokens, "light"));
    }

    /// In version 3 a shape may change the parameters of its material.
    void override_material(Shape& made) {
        Look& look = made.look;
        const auto overrides = [](const Parameter& parameter) {
            return is_one_of(parameter.name, {"Kd", "Ks", "Kr", "Kt", "roughness", "uroughness", "vroughness",
                                              "eta", "index", "k", "sigma", "opacity", "bumpmap"});
        };
        if (std::ranges::none_of(made.entity.parameters, overrides)) {
            return;
        }
        const Entity* const base = look.named_material
                                       ? &look_up(scene_.materials, *look.named_material, "material")
                                       : look.material;
        Entity& own =
            scene_.unnamed.emplace_back(base != nullptr ? *base : Entity{"matte", made.entity.place});
        std::ranges::copy_if(made.entity.parameters, std::back_inserter(own.parameters), overrides);
        std::erase_if(made.entity.parameters, overrides);
        look.material = &own;
        look.named_material.reset();
    }

    void shape(const Token& directive, Tokens& tokens) {
        Shape made{read_entity(directive, tokens, "shape"), state_.look};
        if (scene_.is_version_3) {
            override_material(made);
        }
        if (state_.object != nullptr && std::exchange(made.look.area_light, nullptr) != nullptr) {
            directive.place.warn("a shape within an object does not emit, as in pbrt");
        }
        (state_.object != nullptr ? *state_.object : scene_.shapes).push_back(std::move(made));
    }

    Description& scene_;
    Report& report_;
    NamedFiles files_;
    std::filesystem::path main_path_ = report_.files().tree().real_path(report_.path());
    std::map<std::string, SourceFile*> file_of_name_;
    std::vector<const SourceFile*> open_files_;
    std::uint64_t included_bytes_ = 0;

    GraphicsState state_;
    std::vector<Block> blocks_;
    Named<M44d> saved_transforms_{{"world", M44d()}, {"camera", M44d()}};
    bool is_in_world_ = false;
    bool has_world_end_ = false;
    /// For each list of names, what a name that was defined again stands for now.
    std::map<std::pair<const void*, std::string_view>, std::string_view> aliases_;
};

}  // namespace

Description parse(std::string_view text, Report& report) {
    Description description;
    Parser(description, report).read_main_file(text);
    return description;
}

bool is_directive(std::string_view word) { return Parser::handler_of(word) != nullptr; }

}  // namespace raykiln::io::pbrt
