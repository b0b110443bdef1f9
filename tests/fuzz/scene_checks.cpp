#include "fuzz/scene_checks.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "raykiln/scene/internal/bsp_faces.h"
#include "raykiln/scene/placement.h"

namespace raykiln::test::fuzz {
namespace {

Scene read_bytes(std::string_view bytes, const std::filesystem::path& path, Warnings& warnings,
                 const ReadOptions& options = {}) {
    return read_scene(std::as_bytes(std::span(bytes)), path, warnings, options);
}

/// The writer throws for any index or value out of range.
std::string checked_bmt(const Scene& scene) {
    std::ostringstream stream;
    write_bmt(scene, stream);
    return std::move(stream).str();
}

/// Reading repairs meshes, so this also shows that none needs it.
void check_round_trip(const Scene& scene) {
    const std::string bytes = checked_bmt(scene);
    Warnings warnings;
    require(checked_bmt(read_bytes(bytes, "copy.bmt", warnings)) == bytes, "a scene is the same after BMT");
}

void check_queries(const BspWorld& world) {
    constexpr std::size_t most_models = 4;
    const V3f point(1, 2, 3);
    for (std::uint32_t model = 0; model < std::min(world.models.size(), most_models); ++model) {
        const std::uint32_t leaf = leaf_at(world, point, model);
        require(contents_at(world, point, model) == world.leaves.at(leaf).contents, "a point is in its leaf");
        for (std::uint32_t hull = 0; hull <= world.models[model].hull_roots.size(); ++hull) {
            static_cast<void>(hull_contents_at(world, hull, point, model));
        }
        require(std::ranges::is_sorted(leaves_touching(world, {-point, point}, model)),
                "leaves are in order");
        const std::vector<std::uint32_t> seen = visible_leaves(world, leaf);
        require(seen.empty() || leaf_sees(world, leaf, seen.back()), "a visible leaf is seen");
    }
    for (const BspFace& face : world.faces) {
        require(std::isfinite(area_of(world, face)), "a face's area is finite");
    }
}

}  // namespace

void require(bool holds, std::string_view claim) {
    if (!holds) {
        throw std::logic_error("it is not true that " + std::string(claim));
    }
}

void check_message(std::string_view message, const std::filesystem::path& folder) {
    const bool is_plain = std::ranges::none_of(message, [](unsigned char c) { return c < ' '; });
    require(is_plain && message.starts_with(folder.native()),
            "this is one line that names a file: " + std::string(message));
}

std::optional<Scene> read_sound_scene(std::string_view bytes, const std::filesystem::path& path,
                                      const ReadOptions& options) {
    Warnings warnings;
    std::optional<Scene> scene;
    try {
        scene = read_bytes(bytes, path, warnings, options);
    } catch (const Error& error) {
        check_message(error.what(), path.parent_path());
        return std::nullopt;
    }
    for (const std::string& line : warnings.lines()) {
        check_message(line, path.parent_path());
    }
    check_round_trip(*scene);
    require(std::isfinite(placed_area(*scene)), "the area is finite");
    if (scene->bsp) {
        check_queries(*scene->bsp);
    }
    return scene;
}

void check_version_0_export(const Scene& scene) {
    std::ostringstream stream;
    Warnings warnings;
    write_bmt_version_0(scene, stream, warnings);
    const Scene copy = read_bytes(stream.view(), "copy.bmt", warnings);
    require(placed_triangle_count(copy) <= placed_triangle_count(scene), "version 0 adds no triangle");
}

}  // namespace raykiln::test::fuzz
