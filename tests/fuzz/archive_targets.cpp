#include "fuzz/archive_targets.h"

#include "files/gzip.h"
#include "files/zip_archive.h"
#include "fuzz/scene_checks.h"
#include "support/archives.h"
#include "support/temp_folder.h"

namespace raykiln::test::fuzz {
namespace {

constexpr const char* packed_model =
    "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n";

bool run_packed(std::string_view input, const char* name) {
    static const TempFolder folder;
    return read_sound_scene(input, folder / name).has_value();
}

}  // namespace

bool run_gzip(std::string_view input) { return io::is_gzip(input) && run_packed(input, "input.obj.gz"); }

Inputs gzip_seeds() {
    return {gzipped(packed_model), gzipped(std::string(5000, '\n')) + gzipped(packed_model),
            gzipped(gzipped(packed_model))};
}

bool run_zip(std::string_view input) { return io::is_zip(input) && run_packed(input, "input.zip"); }

/// Names have no checksum, so these let a fuzzer explore paths, the choice of model and code pages.
Inputs zip_seeds() {
    const std::string library = "newmtl a\nmap_Kd C:\\x\\ch\xEAne.ppm\n";
    const std::string image = "P6 1 1 255\nabc";
    return {zipped({{"m/a.obj", packed_model, false},
                    {"m/A.MTL", library},
                    {"m/../tex/ch\x88ne.ppm", image, false},
                    {"__MACOSX/._a.obj", "x"},
                    {"b.obj.gz", gzipped(packed_model)}}),
            zipped({{"source/a.zip", zipped({{"a.obj", packed_model}, {"a.mtl", library}}), false},
                    {"textures.zip", zipped({{"ch\xC3\xAAne.ppm", image}})}})};
}

}  // namespace raykiln::test::fuzz
