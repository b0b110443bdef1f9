#include "raykiln/io/internal/scene_search.h"

#include <algorithm>
#include <set>

#include "files/file_names.h"
#include "files/input_file.h"
#include "files/zip_archive.h"
#include "scene_formats.h"
#include "text/text_lines.h"

namespace raykiln::io {
namespace {

namespace fs = std::filesystem;

struct Candidate {
    fs::path path;
    /// From the folder that was searched.
    fs::path relative;
};

bool is_hidden(const fs::path& path) {
    const std::string name = path.filename();
    return name.starts_with('.') || name == "__MACOSX";
}

std::string model_extension(std::string_view name) { return extension_of(without_gzip_extension(name)); }

/// Some extensions of models more often mark a buffer, a picture or a program's notes.
bool is_doubtful(std::string_view extension) {
    return is_one_of(extension, {"xml", "raw", "prj", "scn", "mesh", "ask", "uc"});
}

/// An archive that cannot be read counts, so that it is reported.
bool is_model(const fs::path& file) {
    const std::string extension = model_extension(file.native());
    if (extension != "zip" && extension != "pbrt" && !is_doubtful(extension)) {
        return is_scene_extension(extension);
    }
    Warnings unused;
    const Report report(file, unused);
    try {
        if (extension == "pbrt") {
            // The others are parts that a scene includes.
            return read_whole_file(report).find("WorldBegin") != std::string::npos;
        }
        if (constexpr std::size_t signature_size = 1 << 14; extension != "zip") {
            return is_scene_content(read_file_part(report, 0, signature_size));
        }
        const std::string bytes = read_whole_file(report);
        return std::ranges::any_of(ZipArchive(bytes, report).entries(), [](const ZipArchive::Entry& entry) {
            const std::string inner = model_extension(entry.name);
            return inner == "zip" || (is_scene_extension(inner) && !is_doubtful(inner));
        });
    } catch (const Error&) {
        return !is_doubtful(extension);
    }
}

/// Links to folders are not followed, since they may loop.
std::vector<fs::path> models_below(const fs::path& top, Warnings& warnings) {
    std::vector<fs::path> models;
    for (std::vector<fs::path> folders{top}; !folders.empty();) {
        const fs::path folder = std::move(folders.back());
        folders.pop_back();
        std::error_code failure;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
            std::error_code broken;
            if (is_hidden(entry)) {
                continue;
            }
            if (entry.is_directory(broken) && !entry.is_symlink(broken)) {
                folders.push_back(entry);
            } else if ((entry.is_regular_file(broken) || broken) && is_model(entry)) {
                models.push_back(entry);
            }
        }
        warnings.add(folder.string(), "cannot be searched: " + failure.message(), failure ? 1 : 0);
    }
    std::ranges::sort(models);
    return models;
}

/// Each level says more: the stem, the folders before it, the extension too, and the whole path as given.
std::string name_at_level(const Candidate& scene, int level) {
    fs::path shown = level < 3 ? scene.relative : scene.path.relative_path();
    if (level < 2) {
        shown = fs::path(without_gzip_extension(shown.native())).replace_extension();
    }
    std::string name;
    for (const fs::path& part : level == 0 ? shown.filename() : shown) {
        // Dots alone would lead to another folder.
        if (part.native().find_first_not_of('.') != std::string::npos) {
            name += (name.empty() ? "" : "-") + part.string();
        }
    }
    return name.empty() ? "scene" : name;
}

/// Names that differ only in letter case are one on many disks. No scene keeps a contested name, since an
/// earlier job may have written another's picture to it.
std::vector<FoundScene> name_scenes(const std::vector<Candidate>& candidates) {
    constexpr int levels = 4;
    std::vector<FoundScene> scenes;
    scenes.reserve(candidates.size());
    for (const Candidate& candidate : candidates) {
        scenes.push_back({candidate.path, name_at_level(candidate, 0)});
    }
    std::set<std::string> contested;
    for (int level = 1; level < levels; ++level) {
        std::set<std::string> used;
        for (const FoundScene& scene : scenes) {
            if (!used.insert(folded_name(scene.name)).second) {
                contested.insert(folded_name(scene.name));
            }
        }
        for (std::size_t i = 0; i < scenes.size(); ++i) {
            if (contested.contains(folded_name(scenes[i].name))) {
                scenes[i].name = name_at_level(candidates[i], level);
            }
        }
    }
    return scenes;
}

}  // namespace
}  // namespace raykiln::io

namespace raykiln {

std::vector<FoundScene> find_scenes(std::span<const std::filesystem::path> paths, Warnings& warnings) {
    std::vector<io::Candidate> candidates;
    std::set<std::filesystem::path> seen;
    const auto add = [&](const std::filesystem::path& path, const std::filesystem::path& relative) {
        if (seen.insert(path.lexically_normal()).second) {
            candidates.push_back({path, relative});
        }
    };
    for (const std::filesystem::path& path : paths) {
        if (std::error_code absent; !std::filesystem::is_directory(path, absent)) {
            add(path, path.filename());
            continue;
        }
        const std::vector<std::filesystem::path> models = io::models_below(path, warnings);
        if (models.empty()) {
            io::fail_on_file(path, "the folder holds no scene in a supported format");
        }
        for (const std::filesystem::path& model : models) {
            add(model, model.lexically_relative(path));
        }
    }
    return io::name_scenes(candidates);
}

}  // namespace raykiln
