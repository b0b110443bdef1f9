#include <OpenImageIO/imageio.h>

#include <cmath>

#include "image/texture_files.h"
#include "io/scene_bytes.h"
#include "support/catch.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

/// One pixel wide.
template <class Texel>
void write_texture(const std::filesystem::path& path, int channels, const std::vector<Texel>& texels) {
    OIIO::ImageSpec spec(1, static_cast<int>(texels.size()) / channels, channels,
                         OIIO::BaseTypeFromC<Texel>::value);
    spec.attribute("oiio:UnassociatedAlpha", 1);
    const auto output = OIIO::ImageOutput::create(path.string());
    REQUIRE((output && output->open(path.string(), spec) && output->write_image(spec.format, texels.data())));
}

/// A material with one image as its albedo and another as its metallic.
Outcome read_textured(const TempFolder& folder, const std::string& color, const std::string& number) {
    return try_reading(
        bmt_file(material_record(0, u16(256) + "C" + u16(3) + sized(color) + "F" + u16(3) + sized(number))),
        folder / "a.bmt");
}

const ImageTexture& image_texture(const Outcome& outcome, std::size_t i) {
    return std::get<ImageTexture>(outcome.scene.textures.at(i));
}

TEST_CASE("A texture is found however it is spelled, and decoded once", "[texture]") {
    const TempFolder folder;
    const std::vector<std::uint8_t> texels{200, 100, 50, 64, 1, 2, 3, 0};
    std::filesystem::create_directory(folder / "My Maps");
    write_texture(folder / "My Maps/Holz-ä.png", 4, texels);
    const Outcome outcome = read_textured(folder, "my maps\\HOLZ-ä.PNG", "./My Maps/Holz-ä.png");
    require_clean(outcome);
    CHECK(image_texture(outcome, 0).image == image_texture(outcome, 1).image);
    CHECK(std::get<std::vector<std::uint8_t>>(image_texture(outcome, 0).image->texels) == texels);
    CHECK(image_texture(outcome, 0).srgb);
    CHECK(!image_texture(outcome, 1).srgb);
}

TEST_CASE("A texture keeps its bit depth, and loses values that are no colour", "[texture]") {
    const TempFolder folder;
    write_texture<float>(folder / "a.exr", 3, {2.5F, NAN, -1});
    write_texture<std::uint16_t>(folder / "b.png", 1, {12345, 65535});
    const Outcome outcome = read_textured(folder, "a.exr", "b.png");
    CHECK(std::get<std::vector<float>>(image_texture(outcome, 0).image->texels) ==
          std::vector<float>{2.5F, 0, 0});
    CHECK(!image_texture(outcome, 0).srgb);
    CHECK(mentions(outcome.warnings, "'a.exr' (2 times)"));
    CHECK(std::get<std::vector<std::uint16_t>>(image_texture(outcome, 1).image->texels) ==
          std::vector<std::uint16_t>{12345, 65535});
}

TEST_CASE("The content of a texture decides its format", "[texture]") {
    const TempFolder folder;
    const std::string name =
        GENERATE("a.png", "a.jpg", "a.tif", "a.bmp", "a.tga", "a.ppm", "a.hdr", "a.exr", "a.webp", "a.gif");
    write_texture(folder / name, 3, std::vector<std::uint8_t>(12, 128));
    std::filesystem::rename(folder / name, folder / "image");
    const Outcome outcome = read_textured(folder, "image", "image");
    CAPTURE(name);
    require_clean(outcome);
    CHECK(image_texture(outcome, 0).image->height == 4);

    const std::string bytes = file_contents(folder / "image");
    Warnings warnings;
    io::Report report("a.glb", warnings);
    const auto images = io::TextureFiles(report).load_all(std::vector<io::TextureSource>{
        {"whole", bytes}, {"stub", std::string_view(bytes).substr(0, 7)}, {"empty", ""}});
    CHECK((images[0] && images[0]->texels == image_texture(outcome, 0).image->texels));
    CHECK(warnings.lines().size() == 2);
}

TEST_CASE("A missing or damaged texture is a warning that names it", "[texture]") {
    const TempFolder folder;
    write_file(folder / "notes.png", "not an image, but long enough to be taken for a header");
    const Outcome outcome = read_textured(folder, "gone.png", "notes.png");
    CHECK(mentions(outcome.warnings, "'gone.png' is missing"));
    CHECK(mentions(outcome.warnings, "'notes.png' cannot be read"));
    CHECK((!image_texture(outcome, 0).image && !image_texture(outcome, 1).image));
}

TEST_CASE("A texture that is cut short is a warning", "[texture]") {
    const TempFolder folder;
    const std::string name = GENERATE("a.png", "a.jpg", "a.exr", "a.tif", "a.bmp", "a.tga", "a.ppm", "a.hdr");
    std::vector<std::uint8_t> texels(30'000);
    for (std::size_t i = 0; i < texels.size(); ++i) {
        texels[i] = static_cast<std::uint8_t>(i * i / 7);
    }
    write_texture(folder / name, 3, texels);
    std::filesystem::resize_file(folder / name, std::filesystem::file_size(folder / name) / 2);
    CAPTURE(name);
    CHECK(mentions(read_textured(folder, name, name).warnings, "cannot be read"));
}

}  // namespace
}  // namespace raykiln::test
