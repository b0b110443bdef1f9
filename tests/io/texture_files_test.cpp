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

std::string little_u16(std::uint32_t value) { return u8(value) + u8(value >> 8); }

/// The start of a file in each format that can declare a square image of this size.
std::vector<std::string> image_headers(std::uint32_t side) {
    const std::string two_sides = little_u16(side) + little_u16(side);
    const std::string text = std::to_string(side);
    return {"\x89PNG\r\n\x1A\n" + u32(13) + "IHDR" + u32(side) + u32(side),
            u16(0xFFD8) + u16(0xFFFE) + u16(4) + "hi" + u16(0xFFC2) + u16(17) + u8(8) + u16(side) + u16(side),
            "GIF89a" + two_sides,
            "BM" + std::string(12, 0) + u8(40) + std::string(3, 0) + little_u16(side) + u16(0) +
                little_u16(side) + u16(0),
            u16(0) + u8(10) + std::string(9, 0) + two_sides + u8(32) + std::string(50, 0),
            "P6 " + text + " " + text + " 255\nabc",
            "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y " + text + " +X " + text + "\nabcd"};
}

TEST_CASE("A small file that declares a huge texture is refused, alone or with others", "[texture]") {
    const TempFolder folder;
    for (const std::string& header : image_headers(30'000)) {
        write_file(folder / "a", header);
        CAPTURE(header);
        CHECK(mentions(read_textured(folder, "a", "a").error,
                       "the texture 'a': 30000 x 30000 is more than the limit of 536870912 texels"));
    }
    for (const std::string& header : image_headers(20'000)) {
        const std::string copy = header;
        Warnings warnings;
        io::Report report("a.glb", warnings);
        CAPTURE(header);
        CHECK_THROWS_WITH(
            io::TextureFiles(report).load_all(std::vector<io::TextureSource>{{"a", header}, {"b", copy}}),
            "a.glb: its textures have 800000000 texels, more than the limit of 536870912 plus 1000 for each "
            "byte of their files");
    }
}

}  // namespace
}  // namespace raykiln::test
