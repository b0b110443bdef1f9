#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <cmath>

#include "image/material_maps.h"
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

TEST_CASE("Embedded images of one name stay apart, and one that is used twice is decoded once", "[texture]") {
    const std::string first = "P5 1 1 255\na";
    const std::string second = "P5 1 1 255\nb";
    std::vector<io::MappedMaterial> materials;
    for (const std::string* bytes : {&first, &second, &first}) {
        materials.emplace_back().maps[io::MapRole::color].source = {"Image.png", *bytes};
    }
    Warnings warnings;
    io::Report report("a.fbx", warnings);
    Scene scene;
    io::add_mapped_materials(materials, scene, report);
    const auto image = [&](std::size_t material) {
        return std::get<ImageTexture>(scene.textures.at(scene.materials.at(material).base_color.texture))
            .image;
    };
    CHECK(std::get<std::vector<std::uint8_t>>(image(0)->texels).at(0) == 'a');
    CHECK(std::get<std::vector<std::uint8_t>>(image(1)->texels).at(0) == 'b');
    CHECK(image(2) == image(0));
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

TEST_CASE("A small file that declares a huge texture is refused", "[texture]") {
    const TempFolder folder;
    for (const std::string& header : image_headers(30'000)) {
        write_file(folder / "a", header);
        CAPTURE(header);
        CHECK(mentions(read_textured(folder, "a", "a").error,
                       "the texture 'a': 30000 x 30000 is more than the limit of 536870912 texels"));
    }
}

TEST_CASE("A file that is too small for the size that it declares is skipped", "[texture]") {
    const TempFolder folder;
    std::vector<std::string> files = image_headers(23'000);
    // A frame of one texel on a vast screen, bare and after a comment that makes the file large enough.
    const std::string screen =
        "GIF89a" + little_u16(23'000) + little_u16(23'000) + u8(0x80) + std::string(8, 0);
    const std::string frame =
        "," + u32(0) + little_u16(1) + little_u16(1) + u8(0) + u32(0x02024401) + u8(0) + ";";
    files.push_back(screen + frame);
    files.push_back(screen + "!\xFE" + std::string(256'000, '\xFF') + u8(0) + frame);
    // Stray bytes before the frame header.
    files.push_back(u16(0xFFD8) + "ab" + u16(0xFFFF) + u16(0xFFC2) + u16(17) + u8(8) + u16(23'000) +
                    u16(23'000));
    const auto patched = [](const char* name, std::string_view mark, std::size_t offset,
                            const std::string& bytes) {
        std::string file =
            file_contents(std::filesystem::path(RAYKILN_SOURCE_DIR) / "tests/data/alpha" / name);
        return file.replace(file.find(mark) + offset, bytes.size(), bytes);
    };
    const std::string big_sides = u32(23'000) + u32(23'000);
    files.push_back(patched("a.jp2", "\xFF\x4F\xFF\x51", 8, big_sides));
    files.push_back(patched("a.avif", "ispe", 8, big_sides));
    files.push_back(patched("a.webp", "VP8L", 9, u32(0xFEBFFF1F)));  // 16383 a side.
    files.push_back(patched("a.dds", "DDS ", 12, little_u16(23'000) + u16(0) + little_u16(23'000)));
    files.push_back(patched("a.tif", u32(0x00010400), 8, little_u16(60'000)));
    files.back().replace(files.back().find(u32(0x01010400)) + 8, 2, little_u16(8'000));
    for (const std::string& file : files) {
        write_file(folder / "a", file);
        const Outcome outcome = read_textured(folder, "a", "a");
        CAPTURE(file.substr(0, 16), outcome.error, outcome.warnings);
        CHECK(mentions(outcome.warnings, "texels, but holds far fewer"));
    }
}

TEST_CASE("An image of one colour loads, however well it is compressed", "[texture]") {
    const auto [name, compression] = GENERATE(table<std::string, std::string>({{"a.png", "zip:9"},
                                                                               {"a.jpg", "jpeg:1"},
                                                                               {"a.tga", "rle"},
                                                                               {"a.tif", "lzw"},
                                                                               {"a.tif", "packbits"},
                                                                               {"a.exr", "piz"},
                                                                               {"a.exr", "dwab"},
                                                                               {"a.hdr", "rle"}}));
    constexpr int side = 2048;
    const TempFolder folder;
    OIIO::ImageSpec spec(side, side, name == "a.hdr" ? 3 : 1, OIIO::TypeUInt8);
    spec.attribute("compression", compression);
    const std::vector<std::uint8_t> black(spec.image_bytes());
    const auto output = OIIO::ImageOutput::create(name);
    REQUIRE((output->open((folder / name).string(), spec) && output->write_image(spec.format, black.data()) &&
             output->close()));
    CAPTURE(name, compression);
    CHECK(io::measure_image(file_contents(folder / name)) == spec.image_pixels());
}

TEST_CASE("Textures that are too large together are refused before any is decoded", "[texture]") {
    std::string image = file_contents(RAYKILN_SOURCE_DIR "/tests/data/alpha/a.jp2");
    image.replace(image.find("\xFF\x4F\xFF\x51") + 8, 8, u32(8000) + u32(8000));
    const std::vector<std::string> copies(10, image);
    std::vector<io::TextureSource> sources(copies.size());
    std::ranges::transform(copies, sources.begin(), [](const std::string& copy) {
        return io::TextureSource{"a", copy};
    });
    Warnings warnings;
    io::Report report("a.glb", warnings);
    CHECK_THROWS_WITH(
        io::TextureFiles(report).load_all(sources),
        "a.glb: its textures have 640000000 texels, more than the limit of 536870912 plus 1000 for "
        "each byte of their files");
}

}  // namespace
}  // namespace raykiln::test
