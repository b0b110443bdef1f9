#include "fuzz/targets.h"

#include <algorithm>
#include <array>

#include "formats/bmt/reader.h"
#include "formats/dxf/reader.h"
#include "formats/fbx/reader.h"
#include "formats/gltf/reader.h"
#include "formats/mindrender/reader.h"
#include "formats/obj/reader.h"
#include "formats/off/reader.h"
#include "formats/ply/reader.h"
#include "formats/stl/reader.h"
#include "formats/viewbsp/reader.h"
#include "formats/x3d/reader.h"
#include "fuzz/archive_targets.h"
#include "fuzz/checkpoint_target.h"
#include "fuzz/quake_targets.h"
#include "fuzz/scene_checks.h"
#include "image/file_header.h"
#include "support/archives.h"
#include "support/temp_folder.h"

namespace raykiln::test::fuzz {
namespace {

/// In the order of their names. `folder` is within tests.
Inputs files_in(const std::filesystem::path& folder, std::string_view prefix, std::string_view suffix = "") {
    std::vector<std::filesystem::path> paths;
    for (const auto& entry : std::filesystem::directory_iterator(RAYKILN_SOURCE_DIR "/tests" / folder)) {
        const std::string name = entry.path().filename().string();
        if (name.starts_with(prefix) && name.ends_with(suffix)) {
            paths.push_back(entry.path());
        }
    }
    std::ranges::sort(paths);
    Inputs inputs(paths.size());
    std::ranges::transform(paths, inputs.begin(), file_contents);
    return inputs;
}

Inputs text_seeds(std::string_view prefix) { return files_in("fuzz/seeds", prefix); }

/// A folder with the files that the seeds name.
struct ModelFolder : TempFolder {
    ModelFolder() {
        write_file(*this / "a.pal", std::string(768, '\x20'));
        write_file(*this / "a.ppm", "P6 2 1 255\nabcdef");
        write_file(*this / "a.1001.ppm", "P6 1 1 255\nabc");
        write_file(*this / "a.1012.ppm", "P6 1 1 255\ndef");
    }
};

const ModelFolder& model_folder() {
    static const ModelFolder folder;
    return folder;
}

// Content chooses the reader, so each target turns away the others' formats, lest its fuzzer wander off.

bool run_bmt(std::string_view input) {
    if (!io::bmt::recognises(input)) {
        return false;
    }
    const std::optional<Scene> scene = read_sound_scene(input, model_folder() / "input.bmt");
    if (scene) {
        check_version_0_export(*scene);
    }
    return scene.has_value();
}

bool run_model(std::string_view input, const char* name) {
    return read_sound_scene(input, model_folder() / name).has_value();
}

/// Two files in one input, divided by a line of equals signs.
bool run_with_companion(std::string_view input, const char* name, const char* companion_name) {
    constexpr std::string_view divider = "====\n";
    const std::size_t end = std::min(input.find(divider), input.size());
    write_file(model_folder() / companion_name, input.substr(std::min(end + divider.size(), input.size())));
    const bool is_accepted = run_model(input.substr(0, end), name);
    std::filesystem::remove(model_folder() / companion_name);
    return is_accepted;
}

/// Only what we parse of an image, and not its decoder.
bool run_image_header(std::string_view input) {
    constexpr std::size_t targa_header_size = 18;
    try {
        return io::read_file_header(input).format != "targa" || input.size() > targa_header_size;
    } catch (const Error&) {
        return false;
    }
}

bool run_mindrender(std::string_view input) {
    const bool is_aod = input.find("#AOD") != std::string_view::npos;
    return io::mindrender::recognises(input) &&
           run_with_companion(input, "input.bsp", is_aod ? "input.aod" : "input.obj");
}

bool run_viewbsp(std::string_view input) {
    return (io::viewbsp::recognises_aod(input) || io::viewbsp::recognises_bsp(input)) &&
           run_model(input, "input.aod");
}

bool run_obj(std::string_view input) {
    return io::obj::recognises(input) && run_with_companion(input, "input.obj", "a.mtl");
}

bool run_gltf(std::string_view input) {
    return io::gltf::recognises(input) && run_model(input, "input.gltf");
}

bool run_fbx(std::string_view input) { return io::fbx::recognises(input) && run_model(input, "input.fbx"); }

bool run_ply(std::string_view input) { return io::ply::recognises(input) && run_model(input, "input.ply"); }

bool run_stl(std::string_view input) { return io::stl::recognises(input) && run_model(input, "input.stl"); }

/// The input holds the package's parts, divided by lines of equals signs.
bool run_3mf(std::string_view input) {
    constexpr std::string_view divider = "====\n";
    std::vector<ZippedFile> parts{{"a.ppm", "P6 2 1 255\nabcdef"}};
    for (const char* name :
         {"3D/3dmodel.model", "Metadata/model_settings.config", "Metadata/Slic3r_PE.config", "b.model",
          "_rels/.rels", "Metadata/project_settings.config"}) {
        if (!input.empty()) {
            const std::size_t end = std::min(input.find(divider), input.size());
            parts.push_back({name, std::string(input.substr(0, end)), false});
            input.remove_prefix(std::min(end + divider.size(), input.size()));
        }
    }
    return run_model(zipped(parts), "input.3mf");
}

bool run_dxf(std::string_view input) { return io::dxf::recognises(input) && run_model(input, "input.dxf"); }

bool run_off(std::string_view input) { return io::off::recognises(input) && run_model(input, "input.off"); }

bool run_x3d(std::string_view input) { return io::x3d::recognises(input) && run_model(input, "input.x3d"); }

constexpr std::array targets{
    Target{"bmt", run_bmt, [] { return files_in("data", "", ".bmt"); }},
    Target{"gzip", run_gzip, gzip_seeds},
    Target{"zip", run_zip, zip_seeds},
    Target{"bsp", run_bsp, bsp_seeds},
    Target{"wad", run_wad, wad_seeds},
    Target{"pak", run_pak, pak_seeds},
    Target{"lit", run_lit, lit_seeds},
    Target{"entities", run_entities, [] { return text_seeds("entities-"); }},
    Target{"viewbsp", run_viewbsp, [] { return text_seeds("viewbsp-"); }},
    Target{"mindrender", run_mindrender, [] { return text_seeds("mindrender-"); }},
    Target{"checkpoint", run_checkpoint, checkpoint_seeds},
    Target{"image", run_image_header, [] { return files_in("data/alpha", "a."); }},
    Target{"3mf", run_3mf, [] { return text_seeds("3mf-"); }},
    Target{"dxf", run_dxf, [] { return text_seeds("dxf-"); }},
    Target{"off", run_off, [] { return text_seeds("off-"); }},
    Target{"x3d", run_x3d, [] { return text_seeds("x3d-"); }},
    Target{"fbx", run_fbx, [] { return text_seeds("fbx-"); }},
    Target{"obj", run_obj, [] { return text_seeds("obj-"); }},
    Target{"gltf", run_gltf, [] { return text_seeds("gltf-"); }},
    Target{"ply", run_ply, [] { return text_seeds("ply-"); }},
    Target{"stl", run_stl, [] { return text_seeds("stl-"); }},
};

}  // namespace

std::span<const Target> all_targets() { return targets; }

Inputs findings_of(const Target& target) { return files_in("fuzz/findings", std::string(target.name) + '-'); }

}  // namespace raykiln::test::fuzz
