#include "image/exr_metadata.h"

#include <OpenImageIO/hash.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>
#include <sstream>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/internal/aov_names.h"
#include "report.h"

namespace raykiln::io {
namespace {

/// Rises only when an older reader would misread a newer file.
constexpr int exr_format_version = 1;
constexpr const char* format_version_attribute = "raykiln/formatVersion";
constexpr const char* unfinished_attribute = "raykiln/unfinishedAt";
constexpr const char* exposure_attribute = "raykiln/camera/exposureStops";
constexpr std::size_t hash_digits = 16;

/// In the order of `PixelFilter`.
constexpr std::array<std::string_view, 3> stored_filter_names{"box", "tent", "gaussian"};

/// Calls `field(name, member)` for the settings that decide pixels, on which a resume or a merge must agree.
template <class MaybeConstRendering, class Field>
void for_each_setting(MaybeConstRendering& rendering, Field& field) {
    auto& settings = rendering.settings;
    field("raykiln/seed", settings.seed);
    field("raykiln/maxDepth", settings.max_depth);
    field("raykiln/clamp", settings.clamp);
    field("raykiln/noise", settings.noise);
    field("raykiln/aovs", settings.aovs);
    field("raykiln/filter", settings.filter);
    field("raykiln/transparent", settings.transparent);
    field("raykiln/isa", settings.isa);
    field("raykiln/studioLights", rendering.studio_lights);
    field("raykiln/camera/eye", settings.camera.eye);
    field("raykiln/camera/lookAt", settings.camera.look_at);
    field("raykiln/camera/up", settings.camera.up);
    field("raykiln/camera/fovDegrees", settings.camera.fov_degrees);
    field("raykiln/camera/orthoHeight", settings.camera.ortho_height);
    field("raykiln/camera/lensRadius", settings.camera.lens_radius);
    field("raykiln/camera/focusDistance", settings.camera.focus_distance);
}

/// The same for all that is stored, so that writing and reading cannot disagree.
template <class MaybeConstRendering, class Field>
void for_each_field(MaybeConstRendering& rendering, Field field) {
    for_each_setting(rendering, field);
    field("raykiln/camera/name", rendering.settings.camera.name);
    field("raykiln/camera/aspect", rendering.settings.camera.aspect);
    field("raykiln/samples", rendering.samples);
    field("raykiln/renderSeconds", rendering.render_seconds);
    field(unfinished_attribute, rendering.unfinished_at);
    field("raykiln/shard", rendering.shard);
    field("raykiln/contentParts", rendering.content);
}

/// A line for each part: the hash in hexadecimal, a space and the name.
std::string content_text(const ContentHashes& content) {
    std::string text;
    for (const auto& [part, hash] : content) {
        text += fmt::format("{:0{}x} {}\n", hash, hash_digits, part);
    }
    return text;
}

/// OpenEXR has no unsigned attribute, and a double holds every `uint32_t`.
class FieldWriter {
public:
    explicit FieldWriter(OIIO::ImageSpec& spec) : spec_(spec) {}

    void operator()(const char* name, float value) { spec_.attribute(name, value); }
    void operator()(const char* name, double value) { spec_.attribute(name, OIIO::TypeDesc::DOUBLE, &value); }
    void operator()(const char* name, std::uint32_t value) { (*this)(name, static_cast<double>(value)); }
    void operator()(const char* name, bool value) { spec_.attribute(name, value ? 1 : 0); }
    void operator()(const char* name, const Shard& value) {
        if (value != Shard{}) {
            const std::array pair{static_cast<int>(value.index), static_cast<int>(value.count)};
            spec_.attribute(name, OIIO::TypeVector2i, pair.data());
        }
    }
    void operator()(const char* name, const ContentHashes& value) { (*this)(name, content_text(value)); }
    void operator()(const char* name, const V3f& value) {
        spec_.attribute(name, OIIO::TypeVector, value.getValue());
    }
    void operator()(const char* name, const std::string& value) {
        if (!value.empty()) {
            spec_.attribute(name, value);
        }
    }
    void operator()(const char* name, const AovSet& value) { (*this)(name, to_string(value)); }
    void operator()(const char* name, PixelFilter value) {
        (*this)(name, std::string(stored_filter_names.at(static_cast<std::size_t>(value))));
    }
    template <class T>
    void operator()(const char* name, const std::optional<T>& value) {
        if (value) {
            (*this)(name, *value);
        }
    }

private:
    OIIO::ImageSpec& spec_;
};

class FieldReader {
public:
    explicit FieldReader(const OIIO::ImageSpec& spec) : spec_(spec) {}

    void operator()(const char* name, float& value) const { value = numbers<float>(name)[0]; }
    void operator()(const char* name, double& value) const { value = numbers<double>(name)[0]; }
    void operator()(const char* name, std::uint32_t& value) const {
        const double number = numbers<double>(name)[0];
        check(name, number >= 0 && number <= std::numeric_limits<std::uint32_t>::max() &&
                        number == std::floor(number));
        value = static_cast<std::uint32_t>(number);
    }
    void operator()(const char* name, bool& value) const { value = spec_.get_int_attribute(name) != 0; }
    void operator()(const char* name, Shard& value) const {
        if (spec_.find_attribute(name) != nullptr) {
            const auto [index, count] = numbers<int, 2>(name);
            check(name, index >= 0 && index < count && count <= static_cast<int>(max_shards));
            value = {static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(count)};
        }
    }
    void operator()(const char* name, ContentHashes& value) const {
        std::istringstream lines(spec_.get_string_attribute(name));
        for (std::string line; std::getline(lines, line);) {
            check(name, line.size() > hash_digits);
            const char* const end = &line[hash_digits];
            check(name,
                  std::from_chars(line.data(), end, value[line.substr(hash_digits + 1)], 16).ptr == end);
        }
    }
    void operator()(const char* name, V3f& value) const {
        const auto [x, y, z] = numbers<float, 3>(name);
        value = {x, y, z};
    }
    void operator()(const char* name, std::string& value) const { value = spec_.get_string_attribute(name); }
    void operator()(const char* name, AovSet& value) const {
        const std::string list = spec_.get_string_attribute(name);
        const std::optional<AovSet> aovs = list.empty() ? AovSet() : parse_aovs(list);
        check(name, aovs.has_value());
        value = aovs.value_or(AovSet());
    }
    void operator()(const char* name, PixelFilter& value) const {
        const std::string text = spec_.get_string_attribute(name);
        const auto* found = std::find(stored_filter_names.begin(), stored_filter_names.end(), text);
        check(name, found != stored_filter_names.end());
        value = static_cast<PixelFilter>(found - stored_filter_names.begin());
    }
    template <class T>
    void operator()(const char* name, std::optional<T>& value) const {
        if (spec_.find_attribute(name) != nullptr) {
            (*this)(name, value.emplace());
        }
    }

private:
    static void check(const char* name, bool is_valid) {
        if (!is_valid) {
            throw Error(fmt::format("the attribute {} is missing or not valid", name));
        }
    }

    template <class T, std::size_t Count = 1>
    std::array<T, Count> numbers(const char* name) const {
        const OIIO::ParamValue* attribute = spec_.find_attribute(name);
        check(name, attribute != nullptr && attribute->type().basetype == OIIO::BaseTypeFromC<T>::value &&
                        attribute->type().basevalues() == Count);
        std::array<T, Count> values{};
        std::copy_n(static_cast<const T*>(attribute->data()), Count, values.begin());
        return values;
    }

    const OIIO::ImageSpec& spec_;
};

/// Puts fields into words: `raykiln/camera/lookAt` becomes "camera look at".
class FieldDescriber {
public:
    template <class T>
    void operator()(std::string_view attribute, const T& value) {
        std::string name;
        for (const char c : attribute.substr(attribute.find('/') + 1)) {
            const bool is_capital = c >= 'A' && c <= 'Z';
            name += is_capital ? std::string{' ', static_cast<char>(c - 'A' + 'a')}
                               : std::string{c == '/' ? ' ' : c};
        }
        settings.push_back({name, text(value)});
    }

    std::vector<Setting> settings;

private:
    /// The shortest text that reads back as the same number.
    template <class T>
    static std::string text(const T& value) {
        return fmt::to_string(value);
    }
    static std::string text(bool value) { return value ? "on" : "off"; }
    static std::string text(const std::string& value) { return quote(value); }
    static std::string text(const V3f& value) { return fmt::format("{},{},{}", value.x, value.y, value.z); }
    static std::string text(const AovSet& value) { return value.empty() ? "none" : to_string(value); }
    static std::string text(PixelFilter value) {
        return std::string(stored_filter_names.at(static_cast<std::size_t>(value)));
    }
    template <class T>
    static std::string text(const std::optional<T>& value) {
        return value ? text(*value) : "none";
    }
};

/// OpenEXR's camera space is left-handed: x to the right, y up and z forward.
M44d camera_from_world(const Camera& camera) {
    const V3d eye(camera.eye);
    const V3d forward = (V3d(camera.look_at) - eye).normalized();
    const V3d right = forward.cross(V3d(camera.up)).normalized();
    const std::array<V3d, 3> axes{right, right.cross(forward), forward};
    M44d matrix;
    for (int column = 0; column < 3; ++column) {
        const V3d& axis = axes[static_cast<std::size_t>(column)];
        for (int row = 0; row < 3; ++row) {
            matrix[row][column] = axis[row];
        }
        matrix[3][column] = -axis.dot(eye);
    }
    return matrix;
}

/// OpenEXR's device coordinates run from (0, 0) at the top left of the image to (1, 1) at the bottom right.
M44d ndc_from_camera(const Camera& camera, const V2i& size) {
    const double height = camera.ortho_height ? *camera.ortho_height
                                              : 2 * std::tan(camera.fov_degrees * std::numbers::pi / 360);
    M44d matrix;
    matrix[0][0] = size.y / (height * size.x);
    matrix[1][1] = -1 / height;
    const int divisor = camera.ortho_height ? 3 : 2;  // The row that gives w: 1 or z.
    matrix[divisor][0] = 0.5;
    matrix[divisor][1] = 0.5;
    if (!camera.ortho_height) {
        matrix[2][3] = 1;
        matrix[3][3] = 0;
        matrix[3][2] = -1;  // Depth becomes 1 - 1 / z, which keeps the matrix invertible.
    }
    return matrix;
}

void store_standard_attributes(const RenderSettings& settings, OIIO::ImageSpec& spec) {
    // Red, green, blue and white of ITU-R BT.709.
    constexpr std::array<float, 8> chromaticities{0.64F, 0.33F, 0.3F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F};
    spec.attribute("chromaticities", OIIO::TypeDesc(OIIO::TypeDesc::FLOAT, chromaticities.size()),
                   chromaticities.data());
    spec.attribute("software", std::string(this_software));
    const M44d view = camera_from_world(settings.camera);
    spec.attribute("worldToCamera", OIIO::TypeMatrix44, M44f(view).getValue());
    spec.attribute("worldToNDC", OIIO::TypeMatrix44,
                   M44f(view * ndc_from_camera(settings.camera, settings.size)).getValue());
}

}  // namespace

const std::string_view this_software = "raykiln " RAYKILN_VERSION;

void store_metadata(const Rendering& rendering, OIIO::ImageSpec& spec) {
    spec.full_width = rendering.settings.size.x;
    spec.full_height = rendering.settings.size.y;
    store_standard_attributes(rendering.settings, spec);
    spec.attribute(format_version_attribute, exr_format_version);
    for_each_field(rendering, FieldWriter(spec));
    if (const float stops = rendering.settings.camera.exposure_stops; stops != 0) {
        spec.attribute(exposure_attribute, stops);
    }
    if (const std::string parts = content_text(rendering.content); !parts.empty()) {
        spec.attribute(
            "raykiln/contentHash",
            fmt::format("{:0{}x}", OIIO::xxhash::XXH64(parts.data(), parts.size(), 0), hash_digits));
    }
}

Rendering load_metadata(const OIIO::ImageSpec& spec) {
    const int version = spec.get_int_attribute(format_version_attribute);
    if (version < 1) {
        throw Error("not a rendering by raykiln, so it holds no variance or settings");
    }
    if (version > exr_format_version) {
        throw Error(fmt::format("written by a newer raykiln, in format {}; this one reads up to {}", version,
                                exr_format_version));
    }
    Rendering rendering{.film = Film({}), .settings = {.size = {spec.full_width, spec.full_height}}};
    for_each_field(rendering, FieldReader(spec));
    rendering.settings.camera.exposure_stops = spec.get_float_attribute(exposure_attribute);
    if (!(std::abs(rendering.settings.camera.exposure_stops) <= max_exposure_stops)) {
        throw Error(fmt::format("the attribute {} is not valid", exposure_attribute));
    }
    if (rendering.samples > max_samples || rendering.unfinished_at > rendering.samples) {
        throw Error("its numbers of samples are not valid");
    }
    return rendering;
}

bool is_unfinished(const OIIO::ImageSpec& spec) {
    return spec.find_attribute(unfinished_attribute) != nullptr;
}

std::vector<Setting> describe_settings(const Rendering& rendering) {
    FieldDescriber describer;
    for_each_setting(rendering, describer);
    return describer.settings;
}

}  // namespace raykiln::io
