#include "raykiln/io/internal/stored_work.h"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <string_view>

#include "image/file_header.h"
#include "raykiln/io/internal/any_image.h"
#include "raykiln/io/internal/checkpoint.h"

namespace raykiln {
namespace {

constexpr std::string_view preview_comment = "raykiln preview";
constexpr std::string_view samples_comment = "raykiln samples=";
constexpr std::string_view layer_mark = "raykiln layer=";

/// Enough for the comment of a picture, and for the first of our attributes in an EXR.
std::string start_of_file(const std::filesystem::path& path) {
    std::string bytes(std::size_t{1} << 14U, '\0');
    std::ifstream stream(path, std::ios::binary);
    bytes.resize(static_cast<std::size_t>(stream.read(bytes.data(), std::ssize(bytes)).gcount()));
    return bytes;
}

StoredWork work_in_picture(std::string_view start) {
    if (start.find(preview_comment) != std::string_view::npos) {
        return {StoredWork::Kind::preview};
    }
    StoredWork work{StoredWork::Kind::picture};
    if (const std::size_t comment = start.find(samples_comment); comment != std::string_view::npos) {
        const std::string_view digits = start.substr(comment + samples_comment.size());
        std::from_chars(digits.data(), digits.data() + digits.size(), work.samples.emplace());
    }
    return work;
}

StoredWork work_in_exr(const std::filesystem::path& path, bool has_our_attributes) {
    try {
        if (!has_our_attributes) {
            static_cast<void>(read_any_image(path));  // Damage may have taken the attributes.
            return {StoredWork::Kind::other};
        }
        const Rendering stored = read_render_header(path).rendering;
        return {
            stored.unfinished_at ? StoredWork::Kind::unfinished_render : StoredWork::Kind::finished_render,
            stored.shard};
    } catch (const Error&) {
        return {is_unfinished_render(path) ? StoredWork::Kind::unfinished_render
                                           : StoredWork::Kind::unreadable_render};
    }
}

std::string shard_phrase(const Shard& shard) {
    return shard == Shard{} ? "a whole render" : fmt::format("shard {}/{}", shard.index, shard.count);
}

}  // namespace

StoredWork work_stored_in(const std::filesystem::path& path) {
    if (std::error_code absent;
        !std::filesystem::is_regular_file(path, absent) || std::filesystem::is_empty(path, absent)) {
        return {};
    }
    const std::string start = start_of_file(path);
    if (start.starts_with("\x89PNG") || start.starts_with("\xFF\xD8\xFF")) {
        return work_in_picture(start);
    }
    // Either sign will do, since the other may be damaged or cut off.
    const bool has_our_attributes = start.find("raykiln/") != std::string::npos;
    if (!has_our_attributes && start.starts_with(io::exr_signature) &&
        start.find(layer_mark) != std::string::npos) {
        return work_in_picture(start);
    }
    // A power cut can leave a file of the right size with nothing but zeros in it.
    if (start.find_first_not_of('\0') == std::string::npos) {
        return {StoredWork::Kind::unreadable_render};
    }
    if (has_our_attributes || io::exr_signature.starts_with(start.substr(0, io::exr_signature.size()))) {
        return work_in_exr(path, has_our_attributes);
    }
    return {StoredWork::Kind::other};
}

std::string picture_comment(const Rendering& rendering) {
    // The full stop ends the number, whatever bytes follow it in the file.
    return is_preview(rendering) ? std::string(preview_comment)
                                 : fmt::format("{}{}.", samples_comment, rendering.samples);
}

std::string layer_comment(const Rendering& rendering, Aov aov) {
    return fmt::format("{} {}{}", picture_comment(rendering), layer_mark, layout_of(aov).name);
}

void refuse_to_lose(const StoredWork& work, const std::filesystem::path& path, const Shard& shard) {
    using Kind = StoredWork::Kind;
    const bool is_render = work.kind == Kind::unfinished_render || work.kind == Kind::finished_render;
    if (is_render && work.shard != shard) {
        throw WorkInTheWay(fmt::format("{}: holds {}{}, and this is {}", path.string(),
                                       work.is_finished() ? "" : "an unfinished render, ",
                                       shard_phrase(work.shard), shard_phrase(shard)),
                           false);
    }
    if (work.kind == Kind::unfinished_render) {
        throw WorkInTheWay(path.string() + ": holds an unfinished render", true);
    }
    if (work.kind == Kind::unreadable_render) {
        throw WorkInTheWay(path.string() + ": cannot be read, and may hold an unfinished render", false);
    }
}

}  // namespace raykiln
