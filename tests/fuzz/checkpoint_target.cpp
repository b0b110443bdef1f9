#include "fuzz/checkpoint_target.h"

#include <algorithm>

#include "fuzz/scene_checks.h"
#include "image/exr.h"
#include "image/exr_metadata.h"
#include "raykiln/io/internal/checkpoint.h"
#include "support/temp_folder.h"

namespace raykiln::test::fuzz {
namespace {

const std::filesystem::path& checkpoint_path() {
    static const TempFolder folder;
    static const std::filesystem::path path = folder / "a.exr";
    return path;
}

void check_stored_again(const Rendering& rendering) {
    OIIO::ImageSpec spec;
    io::store_metadata(rendering, spec);
    const auto value = &io::Setting::value;
    require(std::ranges::equal(io::describe_settings(io::load_metadata(spec)),
                               io::describe_settings(rendering), {}, value, value),
            "settings are the same when they are stored again");
}

/// Returns whether the step went through.
template <class Step>
bool attempt(Step step) {
    try {
        step();
        return true;
    } catch (const Error&) {
        return false;
    }
}

std::string exr_of(const Rendering& rendering) {
    write_image(rendering, checkpoint_path());
    return file_contents(checkpoint_path());
}

}  // namespace

bool run_checkpoint(std::string_view input) {
    const std::filesystem::path& path = checkpoint_path();
    write_file(path, input);
    std::optional<io::ExrHeader> header;
    if (!attempt([&] { header = io::read_exr_header(path); })) {
        return false;
    }
    check_stored_again(header->rendering);
    // A larger film is allowed, but would take the fuzzer's time and memory.
    constexpr std::size_t most_pixels = 4096;
    if (header->window.area() > most_pixels) {
        return true;
    }
    Warnings warnings;
    if (header->rendering.shard != Shard{}) {
        attempt([&] { static_cast<void>(merge_shards({path, path}, warnings)); });
    }
    Rendering fresh = header->rendering;
    fresh.film = Film(header->window, fresh.settings.aovs);
    return attempt([&] { RenderFiles({path}).resume(fresh, warnings); });
}

Inputs checkpoint_seeds() {
    Rendering plain{.film = Film({0, 0, 2, 2}), .settings = {.size = {2, 2}}, .samples = 4};
    Rendering full = plain;
    full.settings.aovs = parse_aovs("albedo,depth").value();
    full.settings.clamp = 10;
    full.settings.noise = 0.01F;
    full.settings.isa = "avx2";
    full.settings.camera = {.name = "plan", .ortho_height = 2, .focus_distance = 3, .exposure_stops = 1};
    full.film = Film({1, 0, 2, 1}, full.settings.aovs);
    full.denoised = {Rgb(1)};
    full.unfinished_at = 2;
    full.content = {{"the geometry", 1}, {"the lights", 2}};
    Rendering shard = plain;
    shard.shard = {1, 2};
    return {exr_of(plain), exr_of(full), exr_of(shard)};
}

}  // namespace raykiln::test::fuzz
