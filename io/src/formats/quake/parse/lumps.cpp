#include "formats/quake/parse/lumps.h"

#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include "text/syntax_errors.h"

namespace raykiln::io::quake {
namespace {

constexpr std::array<std::string_view, 15> lump_names{
    "entities", "planes",    "textures", "vertices",   "visibility", "nodes",      "texinfo", "faces",
    "lighting", "clipnodes", "leaves",   "leaf faces", "edges",      "face edges", "models"};

/// The signature, and an offset and a size for each lump.
constexpr std::size_t header_size = 4 + 8 * lump_names.size();

std::optional<Variant> variant_of(std::string_view bytes) {
    constexpr std::array<std::string_view, 4> signatures{
        {{"\x1D\0\0\0", 4}, "2PSB", "BSP2", {"\x1E\0\0\0", 4}}};
    for (std::size_t i = 0; i < signatures.size(); ++i) {
        if (bytes.starts_with(signatures[i])) {
            return static_cast<Variant>(i);
        }
    }
    return std::nullopt;
}

/// Empty for a signature that is not known.
std::string_view foreign_game(std::string_view bytes) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 10> games{{
        {{"IBSP\x26\0", 6}, "Quake II"},
        {"QBSP", "Quake II"},
        {{"IBSP\x2E\0", 6}, "Quake III"},
        {{"IBSP\x2F\0", 6}, "Quake Live or Wolfenstein (Quake III engine)"},
        {"IBSP", "Quake II or Quake III engine"},
        {"VBSP", "Source engine"},
        {"PSBV", "Source engine"},
        {"rBSP", "Titanfall (Source engine)"},
        {"RBSP", "Raven (Quake III engine)"},
        {"FBSP", "Qfusion (Quake III engine)"},
    }};
    for (const auto& [signature, game] : games) {
        if (bytes.starts_with(signature)) {
            return game;
        }
    }
    return {};
}

[[noreturn]] void refuse_game(std::string_view game, const Report& report) {
    report.fail_at(0, fmt::format("{} maps are not supported, only those of Quake and Half-Life", game));
}

Variant supported_variant(std::string_view file, const Report& report) {
    if (const std::optional<Variant> variant = variant_of(file)) {
        return *variant;
    }
    if (const std::string_view game = foreign_game(file); !game.empty()) {
        refuse_game(game, report);
    }
    report.fail_at(
        0, with_encoding_advice("not a Quake, Half-Life, ViewBSP or MindRender file: it starts with " +
                                quote(file.substr(0, 4))));
}

bool is_entity_text(std::string_view lump) {
    const std::size_t start = lump.find_first_not_of(" \t\r\n");
    return start != std::string_view::npos && lump[start] == '{' &&
           lump.find("\"classname\"") != std::string_view::npos;
}

bool is_optional(Lump lump) {
    return lump == Lump::entities || lump == Lump::textures || lump == Lump::visibility ||
           lump == Lump::lighting;
}

}  // namespace

bool is_map(std::string_view bytes) { return variant_of(bytes) || !foreign_game(bytes).empty(); }

Lumps::Lumps(std::string_view file, Report& report)
    : report_(report), variant_(supported_variant(file, report)) {
    if (file.size() < header_size) {
        report.fail_at(file.size(), fmt::format("truncated: the header needs {} bytes", header_size));
    }
    ByteReader header = little_endian(file.substr(4));
    std::array<std::pair<std::size_t, std::size_t>, lump_names.size()> ranges{};
    std::size_t end_of_lumps = header_size;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        auto& [offset, size] = ranges[i];
        offset = header.read<std::uint32_t>();
        size = header.read<std::uint32_t>();
        lumps_[i] = bytes_at(file, offset, size);
        end_of_lumps = std::max(end_of_lumps, offset + size);
    }
    // Blue Shift exchanges the first two.
    if (variant_ == Variant::bsp30 && !is_entity_text(lumps_[0]) && is_entity_text(lumps_[1])) {
        std::swap(lumps_[0], lumps_[1]);
        std::swap(ranges[0], ranges[1]);
    }
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const auto [offset, size] = ranges[i];
        if (lumps_[i].size() == size) {
            continue;
        }
        const std::string cause = fmt::format("truncated: bytes {} to {} lie beyond the file's {}", offset,
                                              offset + size, file.size());
        if (!is_optional(static_cast<Lump>(i))) {
            fail(static_cast<Lump>(i), cause);
        }
        report.warn(fmt::format("lump {}: {}", lump_names[i], cause));
    }
    constexpr std::size_t hexen_model_size = 80;
    const std::size_t model_bytes = (*this)[Lump::models].size();
    if (variant_ != Variant::bsp30 && model_bytes % 64 != 0 && model_bytes % hexen_model_size == 0) {
        fail(Lump::models, "its size is that of a Hexen II map, and those are not supported");
    }
    read_extensions(file, end_of_lumps);
}

void Lumps::read_extensions(std::string_view file, std::size_t end_of_lumps) {
    const std::string_view rest = bytes_at(file, (end_of_lumps + 3) / 4 * 4);
    if (!rest.starts_with("BSPX")) {
        return;
    }
    try {
        ByteReader directory = little_endian(rest.substr(4));
        for (auto count = directory.read<std::uint32_t>(); count > 0; --count) {
            const std::string_view name = until_nul(directory.take(24));
            ByteReader lump = little_endian(bytes_at(file, directory.read<std::uint32_t>()));
            extensions_[name] = lump.take(directory.read<std::uint32_t>());
        }
    } catch (const FormatError&) {
        report_.warn("the BSPX lumps are truncated, so some are ignored");
    }
}

std::string_view Lumps::extension(std::string_view name) const {
    const auto found = extensions_.find(name);
    return found == extensions_.end() ? std::string_view() : found->second;
}

std::size_t Lumps::count(Lump lump, std::size_t record_size) const {
    const std::size_t size = (*this)[lump].size();
    if (size % record_size != 0) {
        fail(lump, fmt::format("{} bytes are not a whole number of {}-byte records", size, record_size));
    }
    return size / record_size;
}

void Lumps::fail(Lump lump, std::string_view cause) const {
    report_.fail(fmt::format("lump {}: {}", lump_names[static_cast<std::size_t>(lump)], cause));
}

}  // namespace raykiln::io::quake
