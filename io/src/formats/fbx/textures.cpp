#include "formats/fbx/textures.h"

#include <algorithm>
#include <numbers>

#include "image/udim/tile_names.h"
#include "raykiln/scene/internal/limits.h"
#include "text/base64.h"

namespace raykiln::io::fbx {
namespace {

/// The relative path first, then that on the author's machine. Empty ones are left out.
std::vector<std::string_view> file_names_of(const Object& object) {
    constexpr std::size_t longest_path = 4096;
    std::vector<std::string_view> names;
    for (const std::string_view key : {"RelativeFilename", "FileName", "Filename"}) {
        if (const std::string_view name = text_of(object[key]); !name.empty()) {
            names.push_back(name.substr(0, longest_path));
        }
    }
    return names;
}

M33f read_image_from_uv(const Properties& texture, bool is_blender, Report& report) {
    const V3d offset = texture.vector("Translation", V3d(0));
    V3d scale = texture.vector("Scaling", V3d(1));
    double radians = texture.vector("Rotation", V3d(0)).z * std::numbers::pi / 180;
    if (is_blender) {
        // It writes the inverses of its Mapping node's scale and rotation, the latter in radians.
        scale = {1 / scale.x, 1 / scale.y, 1};
        radians = -texture.vector("Rotation", V3d(0)).z;
    }
    if (!is_within_range(offset) || !is_within_range(scale) || !std::isfinite(radians)) {
        report.warn("ignored a texture's transform that is out of range");
        return {};
    }
    using Imath::M33d;
    const M33d swap = texture.flag("UVSwap", false) ? M33d(0, 1, 0, 1, 0, 0, 0, 0, 1) : M33d();
    return M33f(swap * M33d().setScale(Imath::V2d(scale.x, scale.y)) * M33d().setRotation(radians) *
                M33d().setTranslation(Imath::V2d(offset.x, offset.y)));
}

}  // namespace

Textures::Textures(Document& document) : document_(document), files_(document.report()) {
    for (const Object& object : document.objects()) {
        for (const std::string_view name : file_names_of(object)) {
            files_.note(locate_texture(files_, {}, std::string(name)));
            if (!text_of(object["Content"]).empty()) {
                video_of_file_.try_emplace(name, &object);
            }
        }
    }
}

const FileTexture* Textures::find(const Object& texture) {
    const auto [entry, is_new] = textures_.try_emplace(&texture);
    std::optional<FileTexture>& result = entry->second;
    if (const Object* const found = is_new ? first_with_image(texture) : nullptr) {
        const Properties& properties = found->properties;
        const auto wrap = [&](std::string_view name) {
            return properties.flag(name, false) ? Wrap::clamp : Wrap::repeat;
        };
        result.emplace().uv_set = properties.text("UVSet");
        result->map.source = source_of(*found);
        result->map.texture = {.wrap_u = wrap("WrapModeU"),
                               .wrap_v = wrap("WrapModeV"),
                               .image_from_uv = read_image_from_uv(
                                   properties, document_.blender().has_value(), document_.report())};
    } else if (is_new) {
        document_.report().warn("ignored the texture " + quote(texture.name) + ", which has no image");
    }
    return result ? &*result : nullptr;
}

const Object* Textures::first_with_image(const Object& texture) {
    constexpr int deepest = 8;  // Connections may form a loop.
    const Object* current = &texture;
    for (int depth = 0; depth < deepest; ++depth) {
        document_.budget().spend((*current)["RelativeFilename"].data.size() +
                                 (*current)["FileName"].data.size());
        if (!document_.attached(*current, "Video").empty() || !file_names_of(*current).empty()) {
            return current;
        }
        const auto leads_on = [](const Connection& connection) { return connection.source->is_texture(); };
        const auto next = std::ranges::find_if(current->connections, leads_on);
        if (next == current->connections.end()) {
            break;
        }
        if (std::ranges::count_if(current->connections, leads_on) > 1) {
            document_.report().warn("used only the first of a material's layered textures");
        }
        current = next->source;
    }
    return nullptr;
}

TextureSource Textures::source_of(const Object& texture) {
    std::vector<std::string_view> names = file_names_of(texture);
    const std::vector<const Object*> videos = document_.attached(texture, "Video");
    if (!videos.empty()) {
        const Object& video = *videos[0];
        document_.budget().spend(video["RelativeFilename"].data.size() + video["Filename"].data.size());
        std::ranges::copy(file_names_of(video), std::back_inserter(names));
    }
    const std::string shown(names.empty() ? std::string_view(texture.name) : names[0]);
    if (const std::string_view content = videos.empty() ? "" : content_of(*videos[0]); !content.empty()) {
        return {shown, content};
    }
    for (const std::string_view name : names) {
        if (const auto found = video_of_file_.find(name); found != video_of_file_.end()) {
            return {shown, content_of(*found->second)};
        }
    }
    for (const std::string_view name : names) {
        if (std::string located = locate_texture(files_, {}, std::string(name));
            has_texture(files_, located)) {
            return {std::move(located)};
        }
    }
    return {shown};
}

std::string_view Textures::content_of(const Object& video) {
    const Record& content = video["Content"];
    if (content.is_binary) {
        return text_of(content);
    }
    const auto [entry, is_new] = decoded_of_video_.try_emplace(&video);
    Values values(content);
    // A large image is cut into several texts.
    for (std::string_view text = is_new ? values.next_text() : ""; !text.empty(); text = values.next_text()) {
        entry->second += base64_decoded(text);
    }
    return entry->second;
}

}  // namespace raykiln::io::fbx
